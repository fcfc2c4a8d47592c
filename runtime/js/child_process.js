// Other processes.
'use strict';

const descriptors = binding('descriptors');
const loop = binding('loop');
const native = binding('child');
const { Buffer } = require('buffer');
const EventEmitter = require('events');
const process = require('process');
const timers = require('timers');
const { activeChannels } = require('internal/diagnostics/active');
const { checkObject, checkType, coded, invalidType, onAbort, outOfRange } = require('internal/errors');
const { launch, normalize } = require('internal/spawn');
const { AGAIN, errno, signalName, signalNumber, systemError } = require('internal/system-errors');

const MAX_BUFFER = 1024 * 1024;
/** How often a synchronous call with a timeout looks for the end of a child that has closed its pipes. */
const LOOK_MS = 2;

/** `spawn` takes no such option, and some packages give it one of their own. */
function maxBufferOf({ maxBuffer }) {
  if (maxBuffer == null) return MAX_BUFFER;
  if (!(checkType(maxBuffer, 'options.maxBuffer', 'number') >= 0)) throw outOfRange('options.maxBuffer', 'a positive number', maxBuffer);
  return maxBuffer;
}

const trace = (step, message) => activeChannels.get(`tracing:child_process.spawn:${step}`)?.publish(message);

const handedOver = new WeakSet();

/** A socket that a child reads is paused here, or each would get a part of the data. */
function handOver(socket) {
  handedOver.add(socket);
  socket.pause();
  socket._handle.setReading(false);
  socket._readableState.reading = false;
}

class ChildProcess extends EventEmitter {
  exitCode = null;
  signalCode = null;
  killed = false;
  connected = false;
  #token;
  /** The process, and each of its outputs. */
  #open = 1;

  constructor() {
    super();
    activeChannels.get('child_process')?.publish({ process: this });
  }

  spawn(options) {
    trace('start', { process: this, options });
    const { ends, pid, error } = launch(options);
    Object.assign(this, { pid, spawnfile: options.file, spawnargs: options.args });
    this.stdio = options.stdio.map((kind, fd) => {
      if (kind._readableState && kind._handle && kind.fd === undefined) handOver(kind);
      if (ends[fd] === undefined) return null;
      if (kind === 'ipc') return require('internal/channel').attach(this, ends[fd], options.serialization, this.#hold());
      const socket = new (require('internal/net/socket').Socket)({ ownFd: ends[fd], readable: fd > 0 });
      return fd > 0 ? socket.once('close', this.#hold()) : socket;
    });
    [this.stdin, this.stdout, this.stderr] = this.stdio;
    if (error) trace('error', { process: this, error });
    else trace('end', { process: this });
    if (error) return loop.nextTick(() => this.#ended(error.errno, null, error));
    this.#token = native.awaitExit(pid, () => {
      const [code, signal] = native.reap(pid, true);
      this.#ended(code, signal && signalName(signal));
    });
    return loop.nextTick(() => this.emit('spawn'));
  }

  #hold() {
    this.#open++;
    return () => this.#release();
  }

  #release() {
    if (--this.#open === 0) this.emit('close', this.exitCode, this.signalCode);
  }

  #ended(code, signal, error) {
    [this.exitCode, this.signalCode, this.#token] = [code, signal, undefined];
    this.stdin?.destroy();
    if (error) this.emit('error', error);
    else this.emit('exit', code, signal);
    // Output that nobody reads would keep `close` from coming.
    const isUnread = (stream) => stream?.readable && !stream._readableState.readableListening && !handedOver.has(stream);
    loop.nextTick(() => this.stdio.filter(isUnread).forEach((stream) => stream.resume()));
    this.#release();
  }

  kill(signal) {
    const number = signalNumber(signal ?? 'SIGTERM');
    if (this.#token === undefined) return false;
    const status = native.kill(this.pid, number);
    if (status === 0) this.killed = true;
    else if (status === -errno.EINVAL) throw systemError(status, 'kill');
    else if (status !== -errno.ESRCH) this.emit('error', systemError(status, 'kill'));
    return status === 0;
  }

  [Symbol.dispose]() {
    if (!this.killed) this.kill();
  }

  ref() {
    if (this.#token !== undefined) loop.setReferenced(this.#token, true);
  }

  unref() {
    if (this.#token !== undefined) loop.setReferenced(this.#token, false);
  }
}

function spawn(...args) {
  const [options, child] = [normalize(...args), new ChildProcess()];
  child.spawn(options);
  const timer = options.timeout > 0 ? timers.setTimeout(() => child.kill(options.killSignal), options.timeout) : undefined;
  const forget = onAbort(options.signal ?? undefined, (error) => loop.nextTick(() => child.kill(options.killSignal) && child.emit('error', error)));
  return child.once(child.pid ? 'exit' : 'close', () => (timer?.close(), forget()));
}

function fork(file, args, options) {
  if (!file?.href) checkType(file, 'modulePath', 'string');
  if (args != null && typeof args !== 'object') throw invalidType('args', 'an instance of Array', args);
  if (!Array.isArray(args)) [args, options] = [[], args ?? options];
  if (options != null) checkObject(options, 'options');
  const inherited = require('internal/exec-argv').forChild(process.execArgv);
  const { execPath = process.execPath, execArgv = inherited, silent, stdio = silent ? 'pipe' : 'inherit' } = { __proto__: null, ...options };
  const kinds = typeof stdio === 'string' ? [stdio, stdio, stdio, 'ipc'] : stdio;
  if (!kinds.includes('ipc')) throw coded(Error, 'ERR_CHILD_PROCESS_IPC_REQUIRED', "Forked processes must have an IPC channel, missing value 'ipc' in options.stdio");
  return spawn(execPath, [...execArgv, file?.href ? require('url').fileURLToPath(file) : file, ...args], { ...options, stdio: kinds, shell: false });
}

const decoded = (chunks, encoding) => (Buffer.isEncoding(encoding) ? Buffer.concat(chunks).toString(encoding) : Buffer.concat(chunks));

function split(rest) {
  const options = rest.find((part) => typeof part === 'object' && part !== null && !Array.isArray(part));
  return [rest.find(Array.isArray) ?? [], options ?? {}, rest.find((part) => typeof part === 'function')];
}

function execFile(file, ...rest) {
  const [args, options, callback] = split(rest);
  const { encoding = 'utf8', timeout } = options;
  const maxBuffer = maxBufferOf(options);
  const child = spawn(file, args, { ...options, stdio: 'pipe' });
  const output = { stdout: [], stderr: [] };
  const cmd = [file, ...args].join(' ');
  let problem;
  // What a killed shell has started may keep the pipes open.
  const stopReading = () => Object.keys(output).forEach((name) => child[name]?.destroy());
  const timer = timeout > 0 ? timers.setTimeout(stopReading, timeout) : undefined;
  const stop = (error) => {
    if (problem) return;
    problem = Object.assign(error, { cmd });
    stopReading();
    child.kill(options.killSignal);
  };
  for (const name of Object.keys(output)) {
    let room = maxBuffer;
    if (Buffer.isEncoding(encoding)) child[name]?.setEncoding(encoding);
    child[name]?.on('data', (chunk) => {
      output[name].push(chunk.slice(0, Math.max(0, room)));
      if ((room -= Buffer.byteLength(chunk, encoding)) < 0) stop(coded(RangeError, 'ERR_CHILD_PROCESS_STDIO_MAXBUFFER', `${name} maxBuffer length exceeded`));
    });
  }
  return child.on('error', stop).on('close', (code, signal) => {
    timer?.close();
    const [stdout, stderr] = Object.values(output).map((chunks) => (Buffer.isEncoding(encoding) || typeof chunks[0] === 'string' ? chunks.join('') : Buffer.concat(chunks)));
    if (code !== 0) problem ??= Object.assign(new Error(`Command failed: ${cmd}\n${stderr}`), { code, killed: child.killed, signal, cmd });
    callback?.(problem ?? null, stdout, stderr);
  });
}

function exec(command, ...rest) {
  const [, options, callback] = split(rest);
  return execFile(command, { ...options, shell: options.shell || true }, callback);
}

for (const run of [exec, execFile]) {
  run[Symbol.for('nodejs.util.promisify.custom')] = (...args) => {
    const { promise, resolve, reject } = Promise.withResolvers();
    promise.child = run(...args, (error, stdout, stderr) => (error ? reject(Object.assign(error, { stdout, stderr })) : resolve({ stdout, stderr })));
    return promise;
  };
  Object.defineProperty(run[Symbol.for('nodejs.util.promisify.custom')], 'name', { value: run.name });
}

/** Feeds and reads a child's pipes until they close. Returns an `errno` if the child has to be killed. */
function exchange(ends, input, output, maxBuffer, timeLeft) {
  const readers = new Set(output.keys().filter((fd) => output[fd]));
  let [size, isFeeding] = [0, ends[0] !== undefined];
  while (readers.size > 0 || isFeeding) {
    if (timeLeft() <= 0) return errno.ETIMEDOUT;
    descriptors.wait([...readers].map((fd) => ends[fd]), isFeeding ? [ends[0]] : [], Math.min(timeLeft(), 2 ** 31 - 1));
    const written = isFeeding ? descriptors.write(ends[0], [input, 0]) : undefined;
    if (Array.isArray(written)) input = input.subarray(written[0]);
    if (typeof written === 'number') binding('net').shutdown(ends[0]);
    isFeeding = Array.isArray(written);
    for (const fd of readers) {
      const bytes = descriptors.read(ends[fd]);
      if (bytes.length > 0) output[fd].push(bytes);
      else if (bytes !== AGAIN) readers.delete(fd);
      if ((size += bytes.length ?? 0) > maxBuffer) return errno.ENOBUFS;
    }
  }
  return undefined;
}

function spawnSync(...args) {
  const options = normalize(...args);
  const { input, timeout, encoding } = options;
  const maxBuffer = maxBufferOf(options);
  const killSignal = options.killSignal ?? 'SIGTERM';
  if (options.stdio.includes('ipc')) throw coded(Error, 'ERR_IPC_SYNC_FORK', 'IPC cannot be used with synchronous forks');
  if (input != null) options.stdio[0] = 'pipe';
  const bytes = require('internal/streams/base').toBuffer(input ?? '', encoding);
  if (!bytes) throw invalidType('options.input', 'of type string or an instance of Buffer, TypedArray, or DataView', input);
  const deadline = timeout > 0 ? loop.now() + timeout : Infinity;
  const [{ ends, pid = 0, error }, timeLeft] = [launch(options), () => deadline - loop.now()];
  const chunks = options.stdio.map((_, fd) => (fd > 0 && ends[fd] !== undefined ? [] : null));
  let [trouble, ending] = [error ? -error.errno : exchange(ends, bytes, chunks, maxBuffer, timeLeft)];
  while (!trouble && !(ending = native.reap(pid, deadline === Infinity))) {
    if (timeLeft() > 0) descriptors.wait([], [], LOOK_MS);
    else trouble = errno.ETIMEDOUT;
  }
  if (trouble && !error) native.kill(pid, signalNumber(killSignal));
  ends.forEach((fd) => descriptors.close(fd));
  const [status, signal] = error ? [null, null] : (ending ?? native.reap(pid, true));
  const output = error ? null : chunks.map((list) => list && decoded(list, encoding));
  const problem = trouble && { error: Object.assign(systemError(-trouble, `spawnSync ${options.file}`), { path: options.file, spawnargs: options.args.slice(1) }) };
  return { ...problem, status, signal: signal && signalName(signal), output, pid, stdout: output?.[1] ?? null, stderr: output?.[2] ?? null };
}

function execFileSync(file, ...rest) {
  const [args, options] = split(rest);
  const result = spawnSync(file, args, options);
  if (!options.stdio && result.stderr?.length > 0) process.stderr.write(result.stderr);
  if (!result.error && result.status === 0) return result.stdout;
  const { error = new Error(`Command failed: ${[file, ...args].join(' ')}${result.stderr?.length ? `\n${result.stderr}` : ''}`), ...details } = result;
  throw Object.assign(error, details);
}

const execSync = (command, options) => execFileSync(command, { ...options, shell: options?.shell || true });

module.exports = { ChildProcess, exec, execFile, execFileSync, execSync, fork, spawn, spawnSync };
