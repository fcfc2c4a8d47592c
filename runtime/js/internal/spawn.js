// Starting a process: its arguments, its environment and its descriptors.
'use strict';

const descriptors = binding('descriptors');
const native = binding('child');
const { Buffer } = require('buffer');
const process = require('process');
const { checkInteger, checkOneOf, checkSignal, checkType, coded, invalidType, invalidValue } = require('internal/errors');
const { signalName, signalNumber, systemError } = require('internal/system-errors');

function checkText(text, name) {
  if (checkType(text, name, 'string').includes('\0')) throw invalidValue(name, text, 'must be a string without null bytes');
  return text;
}

/** A mistake here must not start the child as another user, or without its limits. */
function checkSettings({ argv0, detached, gid, killSignal, serialization, shell, signal, timeout, uid, windowsHide, windowsVerbatimArguments }) {
  if (uid != null) checkInteger(uid, 'options.uid', 0, 2 ** 31 - 1);
  if (gid != null) checkInteger(gid, 'options.gid', 0, 2 ** 31 - 1);
  if (timeout != null) checkInteger(timeout, 'timeout', 0);
  if (killSignal != null && typeof killSignal !== 'string' && typeof killSignal !== 'number') throw invalidType('options.killSignal', 'one of type string or number', killSignal);
  if (killSignal != null && signalName(signalNumber(killSignal)) === null) throw coded(TypeError, 'ERR_UNKNOWN_SIGNAL', `Unknown signal: ${killSignal}`);
  checkType(windowsHide ?? false, 'options.windowsHide', 'boolean');
  checkType(windowsVerbatimArguments ?? false, 'options.windowsVerbatimArguments', 'boolean');
  if (argv0 != null) checkText(argv0, 'options.argv0');
  if (shell != null && typeof shell !== 'boolean') checkText(shell, 'options.shell');
  checkType(detached ?? false, 'options.detached', 'boolean');
  checkOneOf(serialization, 'options.serialization', [undefined, 'json', 'advanced']);
  checkSignal(signal ?? undefined);
}

/** `(file[, args][, options])`, as one object. */
exports.normalize = (file, args, options) => {
  if (checkType(file, 'file', 'string') === '') throw invalidValue('file', file, 'cannot be empty');
  if (args != null && typeof args !== 'object') throw invalidType('args', 'of type object', args);
  if (!Array.isArray(args) && args != null) [args, options] = [[], args];
  if (options != null && typeof options !== 'object') throw invalidType('options', 'of type object', options);
  // What a polluted prototype says must not decide what is run.
  options = { __proto__: null, ...options };
  checkSettings(options);
  let argv = [file, ...(args ?? [])].map(String);
  if (options?.shell) argv = [options.shell === true ? '/bin/sh' : options.shell, '-c', argv.join(' ')];
  if (argv.some((word) => word.includes('\0'))) throw invalidValue('args', argv, 'must be strings without null bytes');
  const given = options?.stdio ?? 'pipe';
  const stdio = typeof given === 'string' ? [given, given, given] : Array.from({ length: Math.max(3, given.length) }, (_, fd) => given[fd]);
  if (stdio.filter((kind) => kind === 'ipc').length > 1) throw coded(Error, 'ERR_IPC_ONE_PIPE', 'Child process can have only one IPC pipe');
  return { __proto__: null, ...options, file: argv[0], args: argv.with(0, options?.argv0 ?? argv[0]), stdio: stdio.map((kind, fd) => kind ?? (fd < 3 ? 'pipe' : 'ignore')) };
};

/** Gives the `pid` or an `error`, and in `ends` our end of each pipe. */
exports.launch = ({ file, args, stdio, env, cwd, detached, uid, gid, serialization = 'json' }) => {
  const variables = [];
  for (const name in env ?? process.env) {
    const value = (env ?? process.env)[name];
    if (value !== undefined) variables.push(checkText(name, `options.env['${name}']`), checkText(`${value}`, `options.env['${name}']`));
  }
  if (stdio.includes('ipc')) variables.push('NODE_CHANNEL_FD', `${stdio.indexOf('ipc')}`, 'NODE_CHANNEL_SERIALIZATION_MODE', serialization);
  const folder = cwd == null ? undefined : require('internal/fs/operations').toPath(cwd, 'options.cwd');
  // All that can throw comes before the first pipe is made, so that none is left open.
  const given = stdio.map((kind, fd) => {
    const own = kind === 'inherit' ? fd : typeof kind === 'number' ? kind : (kind.fd ?? kind._handle?.fd);
    if (typeof own === 'number') return checkInteger(own, 'stdio', 0, 2 ** 31 - 1);
    if (!['ignore', 'pipe', 'overlapped', 'ipc'].includes(kind)) throw invalidValue('stdio', kind);
    return kind === 'ignore' ? null : undefined;
  });
  const ends = [];
  const lent = [];
  let status = 0;
  const theirs = given.map((own, fd) => {
    if (own !== undefined) return own;
    const pair = native.socketPair();
    if (typeof pair === 'number') return (status = pair);
    ends[fd] = pair[0];
    lent.push(pair[1]);
    return pair[1];
  });
  const pid = status || native.spawn(file, args, variables, folder?.length ? `${Buffer.from(folder)}` : undefined, theirs, detached, uid, gid);
  for (const fd of lent) descriptors.close(fd);
  return pid < 0 ? { ends, error: Object.assign(systemError(pid, `spawn ${file}`), { path: file, spawnargs: args.slice(1) }) } : { ends, pid };
};
