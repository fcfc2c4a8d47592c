// A test file that runs in a process of its own. The tests in it are reported as the root's own.
'use strict';

const { spawn } = require('child_process');
const path = require('path');
const process = require('process');
const { failure } = require('internal/test/failure');
const { MARK_VARIABLE } = require('internal/test/settings');
const { Test } = require('internal/test/test');
const { decode } = require('internal/test/wire');

/** These keep the order in which they happen. The others keep that of the files. */
const PROMPT_EVENTS = ['test:enqueue', 'test:dequeue', 'test:complete'];

function readLines(stream, onLine) {
  let rest = '';
  stream.setEncoding('utf8').on('data', (text) => {
    const lines = text.split('\n');
    lines[0] = rest + lines[0];
    rest = lines.pop();
    lines.forEach((line) => onLine(line));
  });
  stream.on('end', () => rest && onLine(rest));
}

/** `launch` has the `cwd`, `env`, `execArgv`, `argv` and `mark` of the processes, and their `freeIds`. */
exports.FileTest = class FileTest extends Test {
  isFile = true;
  #launch;
  #child;
  #events = [];
  #hasTests = false;
  #hasFailures = false;
  /** A test's end is told at once, but its result waits for its turn, which an early exit may cut off. */
  #hasFailedEnd = false;
  #hasSummary = false;

  constructor(root, name, launch) {
    super(root, { name, location: { line: 1, column: 1, file: path.resolve(launch.cwd, name) }, tags: [] });
    this.#launch = launch;
  }

  cancel(error) {
    super.cancel(error);
    this.#child?.kill();
  }

  async perform() {
    if (this.error !== undefined) return;
    const { argv, cwd, env, execArgv, freeIds, mark } = this.#launch;
    const id = freeIds.shift();
    const variables = { ...env, NODE_TEST_CONTEXT: 'child', NODE_TEST_WORKER_ID: id, [MARK_VARIABLE]: mark };
    const child = spawn(process.execPath, [...execArgv, this.location.file, ...argv], { cwd, env: variables, stdio: ['ignore', 'pipe', 'pipe'] });
    this.#child = child;
    this.hasBegun = true;
    readLines(child.stdout, (line) => this.#readOutput(decode(mark, line)));
    readLines(child.stderr, (line) => this.#keep('test:stderr', { file: this.name, message: `${line}\n` }));
    const [exitCode, signal] = await new Promise((resolve) => {
      child.on('error', (error) => this.fail(failure(error, 'testCodeFailure'))).on('close', (...status) => resolve(status));
    });
    freeIds.push(id);
    if (exitCode !== 0) this.fail(Object.assign(failure('test failed', this.#hasFailures ? 'subtestsFailed' : 'testCodeFailure'), { exitCode, signal }));
    else if (this.#hasFailedEnd && !this.#hasFailures && !this.#hasSummary) this.fail(failure('a test failed, and the process exited before reporting it', 'testCodeFailure'));
  }

  #readOutput({ text, event }) {
    if (text) this.#keep('test:stdout', { file: this.name, message: text });
    if (event === undefined) return;
    const { type, data } = event;
    const isOfItsSummary = data.nesting === 0 && data.file === undefined && (type === 'test:plan' || type === 'test:diagnostic');
    if (type === 'test:fail' && !data.todo && !data.skip) this.#hasFailures = true;
    if (type === 'test:complete' && !data.details.passed && !data.todo && !data.skip) this.#hasFailedEnd = true;
    if (type === 'test:summary') this.#hasSummary = true;
    if (PROMPT_EVENTS.includes(type)) this.root.emit(type, { ...data, entryFile: this.location.file });
    else if (!isOfItsSummary) this.#keep(type, type === 'test:summary' ? { ...data, file: this.location.file } : data);
  }

  #keep(type, data) {
    this.#events.push({ type, data: { ...data, entryFile: this.location.file } });
    this.root.flush();
  }

  flush() {
    for (const { type, data } of this.#events.splice(0)) {
      const isResult = type === 'test:pass' || type === 'test:fail';
      if (isResult && data.nesting === 0) data.testNumber = ++this.root.reportedCount;
      this.#hasTests ||= isResult || type === 'test:summary';
      this.root.emit(type, data);
    }
  }

  /** The file itself counts as a test only if it has none, or has failed in another way than they say. */
  report() {
    if (!this.#hasTests || (this.error !== undefined && this.error.failureType !== 'subtestsFailed')) super.report();
  }
};
