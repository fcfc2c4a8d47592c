// Starting a process: its arguments, its environment and its descriptors.
'use strict';

const descriptors = binding('descriptors');
const native = binding('child');
const process = require('process');
const { checkType, invalidType, invalidValue } = require('internal/errors');
const { systemError } = require('internal/system-errors');

/** `(file[, args][, options])`, as one object. */
exports.normalize = (file, args, options) => {
  if (checkType(file, 'file', 'string') === '') throw invalidValue('file', file, 'cannot be empty');
  if (!Array.isArray(args) && args != null) [args, options] = [[], args];
  if (options != null && typeof options !== 'object') throw invalidType('options', 'of type object', options);
  let argv = [file, ...(args ?? [])].map(String);
  if (options?.shell) argv = [options.shell === true ? '/bin/sh' : options.shell, '-c', argv.join(' ')];
  if (argv.some((word) => word.includes('\0'))) throw invalidValue('args', argv, 'must be strings without null bytes');
  const given = options?.stdio ?? 'pipe';
  const stdio = typeof given === 'string' ? [given, given, given] : Array.from({ length: Math.max(3, given.length) }, (_, fd) => given[fd]);
  return { ...options, file: argv[0], args: argv.with(0, options?.argv0 ?? argv[0]), stdio: stdio.map((kind, fd) => kind ?? (fd < 3 ? 'pipe' : 'ignore')) };
};

/** Gives the `pid` or an `error`, and in `ends` our end of each pipe. */
exports.launch = ({ file, args, stdio, env = process.env, cwd, detached, uid, gid }) => {
  const [ends, lent] = [[], []];
  let status = 0;
  const theirs = stdio.map((kind, fd) => {
    if (kind === 'ignore') return null;
    const own = kind === 'inherit' ? fd : typeof kind === 'number' ? kind : (kind.fd ?? kind._handle?.fd);
    if (typeof own === 'number') return own;
    if (!['pipe', 'overlapped', 'ipc'].includes(kind)) throw invalidValue('stdio', kind);
    const pair = native.socketPair();
    if (typeof pair === 'number') return (status = pair);
    ends[fd] = pair[0];
    lent.push(pair[1]);
    return pair[1];
  });
  const variables = stdio.includes('ipc') ? ['NODE_CHANNEL_FD', `${stdio.indexOf('ipc')}`] : [];
  for (const name in env) if (env[name] !== undefined) variables.push(name, `${env[name]}`);
  const folder = cwd?.href ? require('url').fileURLToPath(cwd) : cwd || undefined;
  const pid = status || native.spawn(file, args, variables, folder, theirs, detached, uid, gid);
  for (const fd of lent) descriptors.close(fd);
  return pid < 0 ? { ends, error: Object.assign(systemError(pid, `spawn ${file}`), { path: file, spawnargs: args.slice(1) }) } : { ends, pid };
};
