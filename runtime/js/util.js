// Odds and ends.
'use strict';

const { nextTick } = binding('loop');
const system = binding('process');
const { checkType, coded, defineLazy, defineMissing, invalidValue } = require('internal/errors');
const { formatList } = require('internal/format');
const { inspect } = require('internal/inspect');

const custom = Symbol.for('nodejs.util.promisify.custom');
// oxlint-disable-next-line no-control-regex
const TERMINAL_CODES = /\x1b\][^\x07\x1b]*(?:\x07|\x1b\\)|(?:\x1b\[|\x9b)[0-?]*[ -/]*[@-~]|\x1b[()][A-Z0-9]/g;

function promisify(original) {
  if (checkType(original, 'original', 'function')[custom]) return checkType(original[custom], 'util.promisify.custom', 'function');
  function promised(...args) {
    return new Promise((resolve, reject) => void original.call(this, ...args, (error, value) => (error ? reject(error) : resolve(value))));
  }
  const { name, length } = Object.getOwnPropertyDescriptors(original);
  return Object.defineProperties(Object.assign(promised, original), { ...(name && { name }), ...(length && { length }), [custom]: { value: promised } });
}
promisify.custom = custom;

function callbackify(original) {
  checkType(original, 'original', 'function');
  return function (...args) {
    const callback = checkType(args.pop(), 'last argument', 'function').bind(this);
    const falsy = (reason) => Object.assign(coded(Error, 'ERR_FALSY_VALUE_REJECTION', 'Promise was rejected with falsy value'), { reason });
    original.apply(this, args).then((value) => nextTick(callback, null, value), (reason) => nextTick(callback, reason || falsy(reason)));
  };
}

function deprecate(original, message, code) {
  let hasWarned = false;
  function deprecated(...args) {
    if (!hasWarned) require('process').emitWarning(message, 'DeprecationWarning', code);
    hasWarned = true;
    return new.target ? Reflect.construct(original, args, new.target) : original.apply(this, args);
  }
  if (original.prototype) deprecated.prototype = original.prototype;
  return Object.setPrototypeOf(deprecated, original);
}

function debuglog(section) {
  const patterns = (system.getEnv('NODE_DEBUG') ?? '').split(',').map((word) => RegExp.escape(word).replaceAll('\\*', '.*'));
  const enabled = new RegExp(`^(${patterns.join('|')})$`, 'i').test(section);
  const log = (...values) => void (enabled && system.print(2, `${section.toUpperCase()} ${require('process').pid}: ${formatList(undefined, values)}\n`));
  return Object.assign(log, { enabled });
}

function styleText(format, text, { validateStream = true, stream = require('process').stdout } = {}) {
  const codes = [format].flat().filter((name) => name !== 'none').map((name) => inspect.colors[name]);
  if (codes.includes(undefined)) throw invalidValue('format', format, `must be one of: ${Object.keys(inspect.colors).join(', ')}`);
  const suits = !validateStream || (stream.isTTY ? stream.hasColors() : !['0', 'false', undefined].includes(system.getEnv('FORCE_COLOR')));
  return codes.reduceRight((inner, [open, close]) => (suits ? `\x1b[${open}m${inner}\x1b[${close}m` : inner), checkType(text, 'text', 'string'));
}

Object.assign(exports, {
  inspect, promisify, callbackify, deprecate, debuglog, styleText,
  debug: debuglog,
  format: (...values) => formatList(undefined, values),
  formatWithOptions: (options, ...values) => formatList(options, values),
  inherits(Child, Parent) {
    Object.defineProperty(checkType(Child, 'ctor', 'function'), 'super_', { value: Parent, writable: true, configurable: true });
    Object.setPrototypeOf(Child.prototype, checkType(Parent, 'superCtor', 'function').prototype);
  },
  isArray: Array.isArray,
  _extend: (target, source) => Object.assign(target, source),
  isDeepStrictEqual: (first, second) => require('internal/deep-equal').isEqual(first, second, true),
  stripVTControlCharacters: (text) => checkType(text, 'str', 'string').replace(TERMINAL_CODES, ''),
  toUSVString: (text) => `${text}`.toWellFormed(),
  getSystemErrorName: (number) => require('internal/system-errors').nameOf(number),
  getSystemErrorMap: () => new Map(require('internal/system-errors').meanings),
  parseArgs: (config) => require('internal/parse-args')(config),
  aborted: async (signal) => void (signal.aborted || (await require('events').once(signal, 'abort'))),
});
defineLazy(exports, {
  types: () => require('util/types'),
  TextEncoder: () => require('internal/encoding').TextEncoder,
  TextDecoder: () => require('internal/encoding').TextDecoder,
});
exports.getCallSites = function getCallSites(count) {
  const { prepareStackTrace, stackTraceLimit } = Error;
  const holder = {};
  try {
    Error.stackTraceLimit = typeof count === 'number' ? count : 10;
    Error.prepareStackTrace = (error, sites) => sites;
    Error.captureStackTrace(holder, getCallSites);
    return holder.stack.map((site) => ({
      functionName: site.getFunctionName() ?? '',
      scriptName: site.getFileName(),
      lineNumber: site.getLineNumber(),
      columnNumber: site.getColumnNumber(),
    }));
  } finally {
    Object.assign(Error, { prepareStackTrace, stackTraceLimit });
  }
};

defineMissing(exports, 'util', 'MIMEType MIMEParams diff parseEnv');
