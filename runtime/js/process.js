// The global `process`.
'use strict';

const system = binding('process');
const { nextTick } = binding('loop');
const EventEmitter = require('events');
const { assignOwn, checkInteger, checkMode, checkType, coded, defineLazy, invalidType, outOfRange } = require('internal/errors');

/** The releases whose behaviour is followed. Where other code does the work, the suffix names it. */
const FOLLOWED = { node: '26.0.0', v8: '14.6.0-upshift', openssl: '3.5.0+rustls', uv: '1.52.0+upshift' };

const Process = function process() {};
Object.setPrototypeOf(Process.prototype, EventEmitter.prototype);
const process = (module.exports = new Process());
EventEmitter.call(process);

const { execPath, argv, argv0, pid, platform, arch, version, isBrowser, hasAddons } = system.describe();
system.defineExecArgv(process);
let exitCode;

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

// A build may leave Intl out. The versions are those of the data in ICU4X.
const hasIntl = 'Intl' in globalThis;
const INTL_VERSIONS = { cldr: '48.2', icu: '78.1+icu4x' };

Object.assign(process, {
  title: system.option('title') ?? 'upshift',
  version: `v${FOLLOWED.node}`,
  versions: { ...FOLLOWED, ...(hasIntl && INTL_VERSIONS), unicode: '17.0', upshift: version },
  release: { name: 'node' },
  features: {
    inspector: false, debug: false, uv: true, ipv6: true, tls_alpn: true, tls_sni: true, tls_ocsp: false, tls: true,
    openssl_is_boringssl: false, cached_builtins: false, require_module: system.option('require-module'), quic: false, typescript: system.option('strip-types') && 'strip',
  },
  config: { target_defaults: { default_configuration: 'Release' }, variables: { asan: 0, host_arch: arch, target_arch: arch, node_shared: false, v8_enable_i18n_support: Number(hasIntl) } },
  arch, platform, pid, execPath,
  argv: [execPath, ...argv],
  argv0,
  _exiting: false,
  nextTick, hrtime, memoryUsage,
  emitWarning: (warning, type, code, ctor) => require('internal/process/warnings').emit(warning, type, code, ctor),
  abort() {
    checkMainThread('process.abort()');
    system.abort();
  },
  uptime: () => system.uptime(),
  cwd() {
    try {
      return system.cwd();
    } catch (error) {
      const hint = 'the current working directory was likely removed without changing the working directory';
      if (error.code === 'ENOENT') error.message = `ENOENT: process.cwd failed with error no such file or directory, ${hint}, uv_cwd`;
      throw error;
    }
  },
  _rawDebug: (...args) => void system.print(2, `${require('util').format(...args)}\n`),
  ref: (target) => (target?.[Symbol.for('nodejs.ref')] ?? target?.ref)?.call(target),
  unref: (target) => (target?.[Symbol.for('nodejs.unref')] ?? target?.unref)?.call(target),
  chdir(directory) {
    checkMainThread('process.chdir()');
    checkType(directory, 'directory', 'string');
    try {
      system.chdir(directory);
    } catch (error) {
      const path = require('internal/resolve').currentFolder();
      throw Object.assign(error, { message: error.message.replace("chdir '", () => `chdir '${path}' -> '`), path, dest: directory });
    }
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
  getgroups: () => [...new Set([...binding('credentials').groups(), process.getegid()])],
  exit(code) {
    if (code !== undefined) process.exitCode = code;
    const status = require('internal/lifecycle').exit(0);
    if (system.option('trace-exit')) require('internal/process/warnings').traceExit(status);
    process.reallyExit(status);
  },
  dlopen: (...args) => require('internal/addons').dlopen(...args),
  reallyExit: (code) => system.exit(code),
  openStdin: () => process.stdin.resume(),
  kill(id, signal) {
    // As a number, what is missing would be 0: the whole group.
    const target = typeof id === 'string' && id.trim() !== '' ? Number(id) : id;
    if (target !== (target | 0)) throw invalidType('pid', 'of type number', id);
    const { signalNumber, systemError } = require('internal/system-errors');
    const status = process._kill(target, signalNumber(signal ?? 'SIGTERM'));
    if (status < 0) throw systemError(status, 'kill');
    return true;
  },
  _kill: (id, signal) => binding('child').kill(id, signal),
  getBuiltinModule: (name) => require('internal/resolve').requireBuiltin(checkType(name, 'id', 'string')),
});

Object.defineProperties(process, {
  [Symbol.toStringTag]: { value: 'process', writable: true, configurable: true },
  ppid: {
    enumerable: true,
    configurable: true,
    get: system.parentId,
    set(value) {
      assignOwn(this, 'ppid', value);
    },
  },
  mainModule: {
    configurable: true,
    get: () => require('internal/resolve').mainModule,
    set(main) {
      require('internal/resolve').mainModule = main;
    },
  },
  sourceMapsEnabled: { enumerable: true, configurable: true, get: () => require('internal/loader/source-maps').getSourceMapsSupport().enabled },
  exitCode: {
    enumerable: true,
    get: () => exitCode,
    set(code) {
      const isNumeral = typeof code === 'string' && code !== '' && Number.isInteger(+code);
      exitCode = code == null ? undefined : checkInteger(isNumeral ? +code : code, 'code');
    },
  },
});

/** The other methods, by the module that has them. */
const ELSEWHERE = {
  'internal/lifecycle': 'hasUncaughtExceptionCaptureCallback setUncaughtExceptionCaptureCallback',
  'internal/loader/source-maps': 'setSourceMapsEnabled',
  'internal/process/binding': 'binding',
  'internal/process/credentials': 'execve initgroups setegid seteuid setgid setgroups setuid',
  'internal/process/env': 'loadEnvFile',
  'internal/process/usage': 'availableMemory constrainedMemory cpuUsage getActiveResourcesInfo resourceUsage threadCpuUsage',
};
for (const home in ELSEWHERE) {
  for (const name of ELSEWHERE[home].split(' ')) {
    process[name] = (first, second, third) => {
      if (home === 'internal/process/credentials') checkMainThread(`process.${name}()`);
      return require(home)[name](first, second, third);
    };
  }
}

defineLazy(process, {
  env: () => require('internal/process/env').env,
  allowedNodeEnvironmentFlags: () => require('internal/process/extras').allowedFlags(),
  finalization: () => require('internal/process/extras').finalization,
  stdin: () => require('internal/stdio').createInput(),
  stdout: () => require('internal/stdio').createOutput(1),
  stderr: () => require('internal/stdio').createOutput(2),
});

if (system.option('warnings') && system.getEnv('NODE_NO_WARNINGS') !== '1') process.on('warning', (warning) => require('internal/process/warnings').show(warning));

if (system.hasOptions()) {
  const switches = { throwDeprecation: 'throw-deprecation', traceDeprecation: 'trace-deprecation', traceProcessWarnings: 'trace-warnings' };
  for (const [property, name] of Object.entries(switches)) if (system.option(name)) process[property] = true;
  if (!system.option('deprecation')) process.noDeprecation = true;
}

const isSignal = (name) => typeof name === 'string' && name.startsWith('SIG');
process.on('removeListener', (name) => isSignal(name) && process.listenerCount(name) === 0 && require('internal/signals').setCaught(name, false));
process.on('newListener', (name) => isSignal(name) && require('internal/signals').setCaught(name, true));

if (hasAddons) process.versions.napi = process.config.variables.napi_build_version = '10';

if (isBrowser) delete process.nextTick;

const channel = binding('worker').threadId() === 0 ? system.getEnv('NODE_CHANNEL_FD') : undefined;
if (channel !== undefined) {
  system.setEnv('NODE_CHANNEL_FD', undefined);
  require('internal/channel').attachToParent(process, Number(channel), system.getEnv('NODE_CHANNEL_SERIALIZATION_MODE'));
  system.setEnv('NODE_CHANNEL_SERIALIZATION_MODE', undefined);
}
