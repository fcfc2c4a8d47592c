// `--watch`: runs the program in a child, and starts it again when one of its files changes.
//
// The child names each file that it loads, on a descriptor of its own. A file is watched through its folder, since an editor
// may save it by putting another in its place.
'use strict';

const { option } = binding('process');
const { spawn } = require('child_process');
const fs = require('fs');
const path = require('path');
const process = require('process');
const { createInterface } = require('readline');
const { signalNumber } = require('internal/system-errors');
const { setTimeout } = require('timers');

/** Changes that come this close together, in milliseconds, cause one start. */
const QUIET_TIME = 200;
const REPORTS_FD = 3;
const WITH_VALUE = /^--watch.(path|kill.signal)$/;

/** Calls `onChange` for the files that it has been given. */
class Files {
  #onChange;
  /** By folder, the names in it that count. */
  #names = new Map();

  constructor(onChange) {
    this.#onChange = onChange;
  }

  add(file) {
    const folder = path.dirname(file);
    if (!this.#names.has(folder)) {
      if (!fs.existsSync(folder)) return;
      this.#names.set(folder, new Set());
      fs.watch(folder, (_, name) => this.#names.get(folder).has(name) && this.#onChange());
    }
    this.#names.get(folder).add(path.basename(file));
  }
}

class Supervisor {
  #title = `'${process.argv.slice(1).join(' ')}'`;
  #signal = signalNumber(option('watch-kill-signal') ?? 'SIGTERM');
  #files = new Files(() => this.#noticeChange());
  #child;
  #timer;
  /** What is to be done once the child has ended, if that was asked of it. */
  #afterExit;

  constructor() {
    for (const place of option('watch-path')) {
      if (fs.statSync(place).isDirectory()) fs.watch(place, { recursive: true }, () => this.#noticeChange());
      else this.#files.add(path.resolve(place));
    }
    this.#addLoaded(path.resolve(process.argv[1]));
    for (const file of [...option('env-file'), ...option('env-file-if-exists')]) this.#addLoaded(path.resolve(file));
    for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => this.#stop(signal, () => process.exit()));
    if (process.connected) process.on('message', (message) => this.#child?.connected && this.#child.send(message));
    this.#run();
  }

  #addLoaded(file) {
    if (option('watch-path').length === 0) this.#files.add(file);
  }

  #run() {
    const options = process.execArgv.filter((word, index, all) => !word.startsWith('--watch') && !WITH_VALUE.test(all[index - 1]));
    const stdio = ['inherit', 'inherit', 'inherit', 'pipe', ...(process.connected ? ['ipc'] : [])];
    const env = { ...process.env, UPSHIFT_WATCH_FD: REPORTS_FD };
    this.#child = spawn(process.execPath, [...options, '--', ...process.argv.slice(1)], { stdio, env });
    createInterface({ input: this.#child.stdio[REPORTS_FD] }).on('line', (line) => this.#addLoaded(JSON.parse(line)));
    this.#child.on('message', (message) => process.send(message)).on('exit', (code) => this.#exited(code));
  }

  #exited(code) {
    const then = this.#afterExit;
    this.#child = this.#afterExit = undefined;
    if (then) then();
    else process.stdout.write(`${code === 0 ? 'Completed' : 'Failed'} running ${this.#title}. Waiting for file changes before restarting...\n`);
  }

  #stop(signal, then) {
    if (this.#child === undefined) return then();
    this.#afterExit = then;
    return this.#child.kill(signal);
  }

  #noticeChange() {
    this.#timer?.close();
    this.#timer = setTimeout(() => {
      if (this.#afterExit !== undefined) return;
      if (process.stdout.isTTY && !option('watch-preserve-output')) process.stdout.write('\x1bc');
      process.stdout.write(`Restarting ${this.#title}\n`);
      this.#stop(this.#signal, () => this.#run());
    }, QUIET_TIME);
  }
}

exports.start = () => new Supervisor();
