// The global `process`.
'use strict';

const system = binding('process');
const { nextTick } = binding('loop');
const EventEmitter = require('events');
const { checkInteger, checkMode, checkType, coded, defineLazy, defineMissing, invalidType, outOfRange } = require('internal/errors');

/** The release of Node whose behaviour the library follows. */
const NODE_VERSION = '26.0.0';

const Process = function process() {};
Object.setPrototypeOf(Process.prototype, EventEmitter.prototype);
const process = (module.exports = new Process());
EventEmitter.call(process);

const { execPath, execArgv, argv, pid, ppid, platform, arch, version, isBrowser } = system.describe();
let exitCode;

function createEnv() {
  const isSet = (name) => typeof name === 'string' && system.getEnv(name) !== undefined;
  // As for the system, a zero ends the text, and a name cannot be empty or hold an equals sign.
  const assign = (key, value) => {
    const [name] = `${key}`.split('\0');
    if (name !== '' && !name.includes('=')) system.setEnv(name, `${value}`.split('\0')[0]);
    return true;
  };
  const snapshot = () => Object.fromEntries(system.envNames().map((name) => [name, system.getEnv(name)]));
  return new Proxy({ __proto__: { [Symbol.for('nodejs.util.inspect.custom')]: snapshot } }, {
    get: (target, name) => (isSet(name) ? system.getEnv(name) : target[name]),
    has: (target, name) => isSet(name) || name in target,
    set: (_, name, value) => assign(name, value),
    defineProperty: (_, name, { value }) => assign(name, value),
    deleteProperty: (_, name) => typeof name !== 'string' || (system.setEnv(name, undefined) ?? true),
    ownKeys: () => system.envNames(),
    getOwnPropertyDescriptor: (_, name) =>
      isSet(name) ? { value: system.getEnv(name), writable: true, enumerable: true, configurable: true } : undefined,
  });
}

function hrtime(since) {
  const time = system.hrtime();
  if (since === undefined) return time;
  if (!Array.isArray(since)) throw invalidType('time', 'an instance of Array', since);
  if (since.length !== 2) throw outOfRange('time', 2, since.length);
  const borrow = time[1] < since[1] ? 1 : 0;
  return [time[0] - since[0] - borrow, time[1] - since[1] + borrow * 1e9];
}
hrtime.bigint = () => system.nanoseconds();

/** What all threads share, only the main one may change. */
function checkMainThread(operation) {
  if (binding('worker').threadId() !== 0) throw coded(TypeError, 'ERR_WORKER_UNSUPPORTED_OPERATION', `${operation} is not supported in workers`);
}

const memoryUsage = () => system.memoryUsage();
memoryUsage.rss = () => system.memoryUsage().rss;

function emitWarning(warning, type, code, ctor) {
  const options = typeof type === 'object' && type !== null ? type : { type, code, ctor: [type, code, ctor].find((each) => typeof each === 'function') };
  if (!(warning instanceof Error)) {
    warning = new Error(checkType(warning, 'warning', 'string'));
    warning.name = typeof options.type === 'string' ? options.type : 'Warning';
    if (typeof options.code === 'string') warning.code = options.code;
    if (typeof options.detail === 'string') warning.detail = options.detail;
    Error.captureStackTrace(warning, options.ctor ?? emitWarning);
  }
  if (warning.name === 'DeprecationWarning' && process.noDeprecation) return;
  nextTick(() => {
    if (warning.name === 'DeprecationWarning' && process.throwDeprecation) throw warning;
    process.emit('warning', warning);
  });
}

Object.assign(process, {
  title: 'upshift',
  version: `v${NODE_VERSION}`,
  versions: { node: NODE_VERSION, upshift: version },
  release: { name: 'node' },
  features: { tls: true, ipv6: true, require_module: true },
  allowedNodeEnvironmentFlags: new Set(),
  config: { variables: {} },
  arch, platform, pid, ppid, execPath, execArgv,
  argv: [execPath, ...argv],
  argv0: execPath,
  env: createEnv(),
  nextTick, hrtime, memoryUsage, emitWarning,
  uptime: () => system.uptime(),
  cwd: () => system.cwd(),
  chdir(directory) {
    checkMainThread('process.chdir()');
    system.chdir(checkType(directory, 'directory', 'string'));
  },
  umask(mask) {
    if (mask === undefined) return system.umask();
    checkMainThread('Setting process.umask()');
    return system.umask(checkMode(mask, 'mask'));
  },
  getuid: () => system.describe().uid,
  geteuid: () => system.describe().euid,
  getgid: () => system.describe().gid,
  getegid: () => system.describe().egid,
  cpuUsage(since = { user: 0, system: 0 }) {
    const now = system.cpuUsage();
    return { user: now.user - since.user, system: now.system - since.system };
  },
  exit(code) {
    if (code !== undefined) process.exitCode = code;
    process.reallyExit(require('internal/lifecycle').exit(0));
  },
  reallyExit: (code) => system.exit(code),
  hasUncaughtExceptionCaptureCallback: () => false,
  openStdin: () => process.stdin.resume(),
  kill(id, signal) {
    // As a number, what is missing would be 0: the whole group.
    const target = typeof id === 'string' && id.trim() !== '' ? Number(id) : id;
    const { signalNumber, systemError } = require('internal/system-errors');
    const status = binding('child').kill(checkInteger(target, 'pid', -(2 ** 31), 2 ** 31 - 1), signalNumber(signal ?? 'SIGTERM'));
    if (status < 0) throw systemError(status, 'kill');
    return true;
  },
  getBuiltinModule: (name) => require('internal/resolve').requireBuiltin(name),
});

Object.defineProperties(process, {
  [Symbol.toStringTag]: { value: 'process', writable: true, configurable: true },
  exitCode: {
    enumerable: true,
    get: () => exitCode,
    set(code) {
      const isNumeral = typeof code === 'string' && code !== '' && Number.isInteger(+code);
      exitCode = code == null ? undefined : checkInteger(isNumeral ? +code : code, 'code');
    },
  },
});

defineLazy(process, {
  stdin: () => require('internal/stdio').createInput(),
  stdout: () => require('internal/stdio').createOutput(1),
  stderr: () => require('internal/stdio').createOutput(2),
});
defineMissing(process, 'process', `abort availableMemory binding constrainedMemory dlopen execve getActiveResourcesInfo getgroups initgroups
  loadEnvFile resourceUsage setegid seteuid setgid setgroups setuid setSourceMapsEnabled setUncaughtExceptionCaptureCallback threadCpuUsage`);

process.on('warning', (warning) => {
  const { name, message, code, detail } = warning;
  const isTraced = process.traceProcessWarnings || (name === 'DeprecationWarning' && process.traceDeprecation);
  system.print(2, `(upshift:${pid}) ${code ? `[${code}] ` : ''}${isTraced ? warning.stack : `${name}: ${message}`}\n${detail ? `${detail}\n` : ''}`);
});

const isSignal = (name) => typeof name === 'string' && name.startsWith('SIG');
process.on('removeListener', (name) => isSignal(name) && process.listenerCount(name) === 0 && require('internal/signals').setCaught(name, false));
process.on('newListener', (name) => isSignal(name) && require('internal/signals').setCaught(name, true));

if (isBrowser) delete process.nextTick;

const channel = binding('worker').threadId() === 0 ? system.getEnv('NODE_CHANNEL_FD') : undefined;
if (channel !== undefined) {
  system.setEnv('NODE_CHANNEL_FD', undefined);
  require('internal/channel').attachToParent(process, Number(channel));
}
