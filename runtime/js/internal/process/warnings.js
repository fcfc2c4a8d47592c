// `process.emitWarning`, and the listener that prints warnings.
'use strict';

const { option, print } = binding('process');
const process = require('process');
const { checkType, invalidType } = require('internal/errors');

function createWarning(message, { type, code, detail, ctor }) {
  const warning = new Error(message);
  warning.name = type || 'Warning';
  if (code !== undefined) warning.code = code;
  if (typeof detail === 'string') warning.detail = detail;
  Error.captureStackTrace(warning, ctor ?? process.emitWarning);
  return warning;
}

/** The arguments after the warning are an object, or any of a type, a code and a function in that order. */
function settingsOf(type, code, ctor) {
  if (typeof type === 'object' && type !== null && !Array.isArray(type)) return { ...type, type: type.type || undefined };
  if (typeof type === 'function') return { ctor: type };
  return typeof code === 'function' ? { type, ctor: code } : { type, code, ctor };
}

exports.emit = (given, ...rest) => {
  const settings = settingsOf(...rest);
  if (settings.type !== undefined) checkType(settings.type, 'type', 'string');
  if (settings.code !== undefined) checkType(settings.code, 'code', 'string');
  if (typeof given !== 'string' && !(given instanceof Error)) throw invalidType('warning', 'of type string or an instance of Error', given);
  const warning = typeof given === 'string' ? createWarning(given, settings) : given;
  const isDeprecation = warning.name === 'DeprecationWarning';
  if (isDeprecation && process.noDeprecation) return;
  const isThrown = isDeprecation && process.throwDeprecation;
  binding('loop').nextTick(() => {
    if (isThrown) throw warning;
    process.emit('warning', warning);
  });
};

let hasShownHint = false;

function describe(warning) {
  const isDeprecation = warning.name === 'DeprecationWarning';
  const isTraced = process.traceProcessWarnings || (isDeprecation && process.traceDeprecation);
  const text = isTraced && warning.stack ? warning.stack : (typeof warning.toString === 'function' ? warning : Error.prototype).toString.call(warning);
  const lines = [`(node:${process.pid}) ${warning.code ? `[${warning.code}] ` : ''}${text}`];
  if (typeof warning.detail === 'string') lines.push(warning.detail);
  if (!isTraced && !hasShownHint) {
    hasShownHint = true;
    const flag = isDeprecation ? '--trace-deprecation' : '--trace-warnings';
    lines.push(`(Use \`${require('path').basename(process.argv0)} ${flag} ...\` to show where the warning was created)`);
  }
  return `${lines.join('\n')}\n`;
}

function write(text) {
  const file = option('redirect-warnings') ?? process.env.NODE_REDIRECT_WARNINGS;
  if (!file) return process.stderr.write(text);
  try {
    return require('fs').appendFileSync(file, text);
  } catch {
    return print(2, text);
  }
}

exports.show = (warning) => {
  if (!(warning instanceof Error) || (warning.name === 'DeprecationWarning' && process.noDeprecation)) return;
  if (!option('disable-warning').some((name) => name === warning.code || name === warning.name)) write(describe(warning));
};

/** `--trace-exit`. The call of `process.exit` is the first of the stack's frames. */
exports.traceExit = (status) => {
  const thread = binding('worker').threadId();
  const frames = `${new Error().stack}`.split('\n').slice(1, Error.stackTraceLimit);
  const head = `(node:${process.pid}${thread === 0 ? '' : `, thread:${thread}`}) WARNING: Exited the environment with code ${status}`;
  print(2, `${[head, '    at process.exit (node:process)', ...frames].join('\n')}\n`);
};
