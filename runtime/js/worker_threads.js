// Threads, each with an engine and a loop of its own. `internal/worker.js` is the other side.
'use strict';

const loop = binding('loop');
const native = binding('worker');
const EventEmitter = require('events');
const path = require('path');
const process = require('process');
const { detach, uncloneable, untransferable } = require('internal/clone');
const { activeChannels } = require('internal/diagnostics/active');
const { checkArray, checkNumber, checkObject, checkType, coded, defineLazy, defineMissing, invalidType, invalidValue, notImplemented } = require('internal/errors');
const { MessageChannel, MessagePort, portOf, receive } = require('internal/port');
const { createInbox, openMainInbox, postMessageToThread } = require('internal/thread-messages');

/** The flag for each of the `resourceLimits`, and its value for one megabyte. V8's young generation has three parts. */
const LIMITS = {
  maxYoungGenerationSizeMb: { flag: 'max-semi-space-size', scale: 1 / 3, least: 1, most: 2 ** 12 },
  maxOldGenerationSizeMb: { flag: 'max-old-space-size', scale: 1, least: 1, most: 2 ** 20 },
  codeRangeSizeMb: { flag: 'max-code-space-size', scale: 1, least: 1, most: 2047 },
  stackSizeMb: { flag: 'stack-size', scale: 1024, least: 64, most: 2 ** 20 },
};
const SHARE_ENV = Symbol.for('nodejs.worker_threads.SHARE_ENV');
/** With this option, the source is a module of the library, whose `main` is given the `workerData`. */
const internalEntry = Symbol('internalEntry');

const environmentData = new Map();

function locate(source, options) {
  if (options[internalEntry]) return { entry: source };
  if (options.eval && typeof source !== 'string') throw invalidValue('options.eval', options.eval, "must be false when 'filename' is not a string");
  if (options.eval) return { code: source };
  if (source?.protocol === 'data:') return { file: source.href };
  if (source?.href) return { file: require('url').fileURLToPath(source) };
  if (typeof source !== 'string') throw invalidType('filename', 'of type string or an instance of URL', source);
  if (/^\.{0,2}\//.test(source)) return { file: path.resolve(source) };
  const hint = /^(file:\/\/|data:)/.exec(source)?.[0];
  const rule = "The worker script or module filename must be an absolute path or a relative path starting with './' or '../'.";
  throw coded(TypeError, 'ERR_WORKER_PATH', `${rule}${hint ? ` Wrap ${hint} URLs with \`new URL\`.` : ''} Received "${source}"`);
}

const invalidOptions = (origin, problem) => coded(Error, 'ERR_WORKER_INVALID_EXEC_ARGV', `Initiated Worker with invalid ${origin}: ${problem}`);

function checkWords(words, origin) {
  const problem = native.checkOptions(words);
  if (problem !== undefined) throw invalidOptions(origin, problem);
  return words;
}

/** The options of a worker that has its own `execArgv` or `env`. It keeps the engine's flags that these do not change. */
function ownOptions({ env, execArgv }) {
  const variables = env === SHARE_ENV || env == null ? process.env : env;
  const variable = variables.NODE_OPTIONS;
  const switches = native.switchesOf(Object.keys(variables).filter((name) => `${variables[name]}` === '1'));
  const words = require('internal/exec-argv').withoutCode(Array.from(execArgv ?? process.execArgv, String));
  return [...checkWords(native.splitOptions(variable ?? ''), 'NODE_OPTIONS env variable'), ...switches, ...checkWords(words, 'execArgv flags')];
}

/** Gives the flags for those that are given, and the value of each. */
function limitsOf(given) {
  const [semi, old] = binding('heap').usage().slice(-2).map((bytes) => bytes / 2 ** 20);
  const limits = { maxYoungGenerationSizeMb: 3 * semi, maxOldGenerationSizeMb: old, codeRangeSizeMb: 0, stackSizeMb: 4 };
  const words = [];
  for (const [name, { flag, scale, least, most }] of Object.entries(LIMITS)) {
    if (typeof given?.[name] !== 'number' || !(given[name] > 0)) continue;
    limits[name] = given[name];
    words.push(`--${flag}=${Math.min(most, Math.max(least, Math.round(given[name] * scale)))}`);
  }
  return { limits, words };
}

function checkSettings({ argv, env, execArgv, name }) {
  if (env != null && env !== SHARE_ENV && typeof env !== 'object') throw invalidType('options.env', 'of type object or one of undefined, null, or worker_threads.SHARE_ENV', env);
  if (name) checkType(name, 'options.name', 'string');
  if (argv) checkArray(argv, 'options.argv');
  if (execArgv) checkArray(execArgv, 'options.execArgv');
  // It is the whole process's.
  if (execArgv?.some((word) => /^--title(=|$)/.test(word))) throw invalidOptions('execArgv flags', '--title');
}

const variablesOf = (env) => (env === SHARE_ENV ? {} : Object.fromEntries(Object.entries(env ?? process.env).map(([name, value]) => [name, `${value}`])));
const notRunning = () => coded(Error, 'ERR_WORKER_NOT_RUNNING', 'Worker instance not running');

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

  /** For each question that has no answer yet, the functions that settle its promise. */
  #questions = [];

  constructor(source, options = {}) {
    super();
    checkSettings(options);
    const { workerData, transferList, env, argv, execArgv } = options;
    const place = locate(source, options);
    const { limits, words } = limitsOf(options.resourceLimits);
    const inheritsOptions = !execArgv && (env == null || env === SHARE_ENV);
    if (!inheritsOptions) words.unshift(...ownOptions(options));
    openMainInbox();
    const input = options.stdin ? createInput() : undefined;
    const own = new MessageChannel();
    const shared = new MessageChannel();
    this.stdin = input?.stream ?? null;
    this.threadName = options.name?.trim() || 'WorkerThread';
    this.resourceLimits = limits;
    const start = {
      ...place, workerData, environmentData,
      captured: ['stdout', 'stderr'].filter((name) => options[name]),
      env: variablesOf(env),
      argv: Array.from(argv || [], String),
      execArgv: Array.from(execArgv || process.execArgv, String).filter((word) => word !== '--'),
      resourceLimits: limits,
      threadName: this.threadName,
      tracksFiles: options.trackUnmanagedFds ?? true,
      port: shared.port2,
      input: input?.port,
    };
    own.port1.postMessage(start, [shared.port2, ...(input ? [input.port] : []), ...(transferList ?? [])]);
    this.#own = own.port1;
    this.#port = shared.port1;
    for (const name of ['stdout', 'stderr']) this[name] = new (require('stream').Readable)({ read() {} });
    const onExit = (error, ending) => this.#exited(error, ...(ending ?? []));
    [this.#control, this.threadId, this.#token] = native.start(own.port2[detach](), onExit, words, inheritsOptions, env === SHARE_ENV);
    const inbox = createInbox(this.threadId);
    this.#own.postMessage(inbox, [inbox]);
    this.#own.on('message', (message) => this.#hear(message)).unref();
    this.#port.on('message', (message) => {
      if (!this.#isOnline) this.#hear(receive(this.#own).message);
      this.emit('message', message);
    }).unref();
    if (place.entry !== undefined) return;
    loop.nextTick(() => process.emit('worker', this));
    activeChannels.get('worker_threads')?.publish({ worker: this });
  }

  #drain(port, handle) {
    for (let next; (next = receive(port)); ) handle(next.message);
  }

  #hear([kind, value]) {
    if (kind === 'online') {
      this.#isOnline = true;
      return this.emit('online');
    }
    if (kind === 'answer') return this.#questions.shift().resolve(value);
    if (kind !== 'error') return this[kind].push(value);
    this.#drain(this.#port, (message) => this.emit('message', message));
    return this.emit('error', require('internal/thread-errors').unpackError(value));
  }

  #exited(error, code = 1, isOutOfMemory = false) {
    this.#token = undefined;
    this.#drain(this.#own, (message) => this.#hear(message));
    this.#drain(this.#port, (message) => this.emit('message', message));
    for (const stream of [this.stdout, this.stderr]) stream.push(null);
    this.threadId = -1;
    this.threadName = null;
    this.resourceLimits = {};
    for (const { reject } of this.#questions) reject(notRunning());
    if (isOutOfMemory) this.emit('error', coded(Error, 'ERR_WORKER_OUT_OF_MEMORY', 'Worker terminated due to reaching memory limit: JS heap out of memory'));
    if (error) this.emit('error', error);
    this.emit('exit', code);
  }

  /** The worker answers between two of its callbacks. */
  #ask(question) {
    if (this.#token === undefined) return Promise.reject(notRunning());
    this.#own.postMessage(question);
    return new Promise((resolve, reject) => this.#questions.push({ resolve, reject }));
  }

  cpuUsage(since) {
    if (since) for (const name of ['user', 'system']) checkNumber(checkObject(since, 'prev')[name], `prev.${name}`, 0);
    return this.#ask('cpuUsage').then(({ user, system }) => ({ user: user - (since?.user ?? 0), system: system - (since?.system ?? 0) }));
  }

  getHeapStatistics() {
    return this.#ask('heapStatistics');
  }

  get performance() {
    return {
      eventLoopUtilization() {
        throw notImplemented('worker.performance.eventLoopUtilization');
      },
    };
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
  MessageChannel, MessagePort, SHARE_ENV, Worker, postMessageToThread,
  threadId: native.threadId(),
  isMainThread: native.threadId() === 0,
  isInternalThread: false,
  threadName: '',
  parentPort: null,
  workerData: null,
  resourceLimits: {},
  receiveMessageOnPort(port) {
    if (port?.[portOf] === undefined) throw coded(TypeError, 'ERR_INVALID_ARG_TYPE', 'The "port" argument must be a MessagePort instance');
    return receive(port[portOf]());
  },
  markAsUncloneable: (value) => void (Object(value) === value && uncloneable.add(value)),
  markAsUntransferable: (value) => void (Object(value) === value && untransferable.add(value)),
  isMarkedAsUntransferable: (value) => untransferable.has(value),
  getEnvironmentData: (key) => environmentData.get(key),
  setEnvironmentData: (key, value) => void (value === undefined ? environmentData.delete(key) : environmentData.set(key, value)),
});
Object.defineProperty(exports, 'internalEntry', { value: internalEntry });
defineLazy(exports, { BroadcastChannel: () => require('internal/broadcast').BroadcastChannel });
defineMissing(exports, 'worker_threads', 'moveMessagePortToContext');
defineMissing(Worker.prototype, 'Worker', 'getHeapSnapshot startCpuProfile startHeapProfile');
