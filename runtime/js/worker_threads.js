// Threads, each with an engine and a loop of its own. `internal/worker.js` is the other side.
'use strict';

const loop = binding('loop');
const native = binding('worker');
const EventEmitter = require('events');
const path = require('path');
const process = require('process');
const { detach } = require('internal/clone');
const { checkType, coded, defineMissing } = require('internal/errors');
const { MessageChannel, MessagePort, receive } = require('internal/port');

const environmentData = new Map();

function locate(source, isCode) {
  if (isCode) return { code: checkType(source, 'filename', 'string') };
  if (source?.protocol === 'data:') return { file: source.href };
  if (source?.href) return { file: require('url').fileURLToPath(source) };
  if (/^\.{0,2}\//.test(checkType(source, 'filename', 'string'))) return { file: path.resolve(source) };
  throw coded(TypeError, 'ERR_WORKER_PATH', `The worker script or module filename must be an absolute path or a relative path starting with './' or '../'. Received "${source}"`);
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
    const { workerData, transferList = [], env = process.env, argv = [], resourceLimits } = options;
    if (options.stdin || env === exports.SHARE_ENV) throw require('internal/errors').notImplemented("A worker's stdin, or SHARE_ENV,");
    const [place, own, shared] = [locate(source, options.eval), new MessageChannel(), new MessageChannel()];
    const captured = ['stdout', 'stderr'].filter((name) => options[name]);
    const start = { ...place, workerData, env: { ...env }, argv: argv.map(String), captured, environmentData, port: shared.port2 };
    own.port1.postMessage(start, [shared.port2, ...transferList]);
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
  parentPort: null,
  workerData: null,
  resourceLimits: {},
  receiveMessageOnPort: receive,
  getEnvironmentData: (key) => environmentData.get(key),
  setEnvironmentData: (key, value) => void (value === undefined ? environmentData.delete(key) : environmentData.set(key, value)),
});
defineMissing(exports, 'worker_threads', 'BroadcastChannel markAsUntransferable moveMessagePortToContext postMessageToThread');
defineMissing(Worker.prototype, 'Worker', 'cpuUsage getHeapSnapshot getHeapStatistics');
