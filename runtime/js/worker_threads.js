// Threads, each with an engine and a loop of its own. `internal/worker.js` is the other side.
'use strict';

const loop = binding('loop');
const native = binding('worker');
const EventEmitter = require('events');
const path = require('path');
const process = require('process');
const { detach } = require('internal/clone');
const { checkType, coded, defineMissing, invalidType, notImplemented } = require('internal/errors');
const { MessageChannel, MessagePort, receive } = require('internal/port');

/** Node's defaults. A worker that fills its heap ends the process, so none can be given a limit of its own. */
const USUAL_LIMITS = { maxYoungGenerationSizeMb: 96, maxOldGenerationSizeMb: 4096, codeRangeSizeMb: 0, stackSizeMb: 4 };

const environmentData = new Map();

function locate(source, isCode) {
  if (isCode) return { code: checkType(source, 'filename', 'string') };
  if (source?.protocol === 'data:') return { file: source.href };
  if (source?.href) return { file: require('url').fileURLToPath(source) };
  if (/^\.{0,2}\//.test(checkType(source, 'filename', 'string'))) return { file: path.resolve(source) };
  throw coded(TypeError, 'ERR_WORKER_PATH', `The worker script or module filename must be an absolute path or a relative path starting with './' or '../'. Received "${source}"`);
}

function checkSettings({ argv = [], env, execArgv, name, resourceLimits }) {
  if (env === exports.SHARE_ENV) throw notImplemented('SHARE_ENV');
  if (env != null) checkType(env, 'options.env', 'object');
  if (name) checkType(name, 'options.name', 'string');
  if (!Array.isArray(argv)) throw invalidType('options.argv', 'an instance of Array', argv);
  if (execArgv && !Array.isArray(execArgv)) throw invalidType('options.execArgv', 'an instance of Array', execArgv);
  const ownFlag = (execArgv || []).find((flag) => !process.execArgv.includes(flag));
  if (ownFlag !== undefined) throw notImplemented(`A worker's own flag (${ownFlag} in execArgv)`);
  for (const [limit, usual] of Object.entries(USUAL_LIMITS)) {
    if ((resourceLimits?.[limit] ?? usual) !== usual) throw notImplemented(`resourceLimits.${limit} of a worker`);
  }
}

/** A stream, and the port at which the worker gets its chunks and then `null`. */
function createInput() {
  const { port1, port2 } = new MessageChannel();
  const send = (chunk, callback) => callback(port1.postMessage(chunk));
  const stream = new (require('stream').Writable)({ write: (chunk, _, callback) => send(new Uint8Array(chunk), callback), final: (callback) => send(null, callback) });
  return { stream, port: port2 };
}

class Worker extends EventEmitter {
  stdin = null;
  #control;
  #token;
  #isOnline = false;
  /** For the library's own messages, and for the program's. */
  #own;
  #port;

  constructor(source, options = {}) {
    super();
    checkSettings(options);
    const { workerData, transferList, env, argv = [], resourceLimits } = options;
    const input = options.stdin ? createInput() : undefined;
    this.stdin = input?.stream ?? null;
    this.threadName = options.name?.trim() || 'WorkerThread';
    const [place, own, shared] = [locate(source, options.eval), new MessageChannel(), new MessageChannel()];
    const captured = ['stdout', 'stderr'].filter((name) => options[name]);
    const start = {
      ...place, workerData, captured, environmentData,
      env: { ...(env ?? process.env) },
      argv: argv.map(String),
      execArgv: options.execArgv || process.execArgv,
      threadName: this.threadName,
      tracksFiles: options.trackUnmanagedFds ?? true,
      port: shared.port2,
      input: input?.port,
    };
    own.port1.postMessage(start, [shared.port2, ...(input ? [input.port] : []), ...(transferList ?? [])]);
    [this.#own, this.#port, this.resourceLimits] = [own.port1, shared.port1, { ...resourceLimits }];
    for (const name of ['stdout', 'stderr']) this[name] = new (require('stream').Readable)({ read() {} });
    [this.#control, this.threadId, this.#token] = native.start(own.port2[detach](), (error, code) => this.#exited(error, code));
    this.#own.on('message', (message) => this.#hear(message)).unref();
    this.#port.on('message', (message) => {
      if (!this.#isOnline) this.#hear(receive(this.#own).message);
      this.emit('message', message);
    }).unref();
  }

  #drain(port, handle) {
    for (let next; (next = receive(port)); ) handle(next.message);
  }

  #hear([kind, value, details]) {
    if (kind === 'online') {
      this.#isOnline = true;
      return this.emit('online');
    }
    if (kind !== 'error') return this[kind].push(value);
    this.#drain(this.#port, (message) => this.emit('message', message));
    return this.emit('error', details ? Object.assign(value, details) : value);
  }

  #exited(error, code = 1) {
    this.#token = undefined;
    this.#drain(this.#own, (message) => this.#hear(message));
    this.#drain(this.#port, (message) => this.emit('message', message));
    for (const stream of [this.stdout, this.stderr]) stream.push(null);
    this.threadId = -1;
    this.threadName = null;
    if (error) this.emit('error', error);
    this.emit('exit', code);
  }

  postMessage(value, transfer) {
    this.#port.postMessage(value, transfer);
  }

  terminate() {
    if (this.#token === undefined) return Promise.resolve();
    this.ref();
    native.terminate(this.#control);
    return new Promise((resolve) => this.once('exit', resolve));
  }

  async [Symbol.asyncDispose]() {
    await this.terminate();
  }

  ref() {
    if (this.#token !== undefined) loop.setReferenced(this.#token, true);
  }

  unref() {
    if (this.#token !== undefined) loop.setReferenced(this.#token, false);
  }
}

Object.assign(exports, {
  MessageChannel, MessagePort, Worker,
  SHARE_ENV: Symbol.for('nodejs.worker_threads.SHARE_ENV'),
  threadId: native.threadId(),
  isMainThread: native.threadId() === 0,
  isInternalThread: false,
  threadName: '',
  parentPort: null,
  workerData: null,
  resourceLimits: {},
  receiveMessageOnPort: (port) => receive(port),
  getEnvironmentData: (key) => environmentData.get(key),
  setEnvironmentData: (key, value) => void (value === undefined ? environmentData.delete(key) : environmentData.set(key, value)),
});
defineMissing(exports, 'worker_threads', 'BroadcastChannel isMarkedAsUntransferable markAsUncloneable markAsUntransferable moveMessagePortToContext postMessageToThread');
defineMissing(Worker.prototype, 'Worker', 'cpuUsage getHeapSnapshot getHeapStatistics startCpuProfile startHeapProfile');
