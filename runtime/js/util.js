// Odds and ends.
'use strict';

const { nextTick } = binding('loop');
const system = binding('process');
const { checkObject, checkOneOf, checkOptions, checkType, coded, defineLazy, defineMissing, invalidType, invalidValue, outOfRange, notImplemented } = require('internal/errors');
const { formatList } = require('internal/format');
const { inspect } = require('internal/inspect');

const custom = Symbol.for('nodejs.util.promisify.custom');
// oxlint-disable-next-line no-control-regex
const TERMINAL_CODES = /\x1b\][^\x07\x1b\x9c]*(?:\x07|\x1b\\|\x9c)|(?:\x1b\[|\x9b)[0-?]*[ -/]*[@-~]|\x1b[()][A-Z0-9]/g;

function promisify(original) {
  if (checkType(original, 'original', 'function')[custom]) return checkType(original[custom], 'util.promisify.custom', 'function');
  function promised(...args) {
    return new Promise((resolve, reject) => {
      const done = (error, value) => (error ? reject(error) : resolve(value));
      // The usual counts need no list of arguments.
      if (args.length === 1) original.call(this, args[0], done);
      else if (args.length === 2) original.call(this, args[0], args[1], done);
      else original.call(this, ...args, done);
    });
  }
  const { name, length } = Object.getOwnPropertyDescriptors(original);
  return Object.defineProperties(Object.assign(promised, original), { ...(name && { name }), ...(length && { length }), [custom]: { value: promised } });
}
promisify.custom = custom;

function callbackify(original) {
  checkType(original, 'original', 'function');
  function callbackified(...args) {
    const callback = checkType(args.pop(), 'last argument', 'function').bind(this);
    const falsy = (reason) => Object.assign(coded(Error, 'ERR_FALSY_VALUE_REJECTION', 'Promise was rejected with falsy value'), { reason });
    original.apply(this, args).then((value) => nextTick(callback, null, value), (reason) => nextTick(callback, reason || falsy(reason)));
  }
  return Object.defineProperties(Object.assign(callbackified, original), {
    name: { value: `${original.name}Callbackified` },
    length: { value: original.length + 1 },
  });
}

/** Each code is warned of once. */
const warnedCodes = new Set();

function deprecate(original, message, code, options) {
  const { modifyPrototype = true } = checkOptions(options);
  if (code !== undefined) checkType(code, 'code', 'string');
  let hasWarned = false;
  function deprecated(...args) {
    if (!hasWarned && !warnedCodes.has(code)) require('process').emitWarning(message, 'DeprecationWarning', code, deprecated);
    hasWarned = true;
    if (code !== undefined) warnedCodes.add(code);
    return new.target ? Reflect.construct(original, args, new.target) : original.apply(this, args);
  }
  if (!modifyPrototype) return deprecated;
  if (original.prototype) deprecated.prototype = original.prototype;
  return Object.setPrototypeOf(deprecated, original);
}

function debuglog(section, onFirstUse) {
  const patterns = (system.getEnv('NODE_DEBUG') ?? '').split(',').map((word) => RegExp.escape(word).replaceAll('\\*', '.*'));
  const enabled = new RegExp(`^(${patterns.join('|')})$`, 'i').test(section);
  const log = (...values) => void (enabled && system.print(2, `${section.toUpperCase()} ${require('process').pid}: ${formatList(undefined, values)}\n`));
  Object.assign(log, { enabled });
  if (typeof onFirstUse !== 'function') return log;
  let isUsed = false;
  return Object.assign((...values) => {
    const isFirst = !isUsed;
    isUsed = true;
    if (isFirst) onFirstUse(log);
    log(...values);
  }, { enabled });
}

/** The codes that begin and end a style, which is a name or a colour such as `#f80`. */
function codesOf(style) {
  if (typeof style === 'string' && /^#([\da-f]{3}){1,2}$/i.test(style)) {
    const parts = style.length === 4 ? [...style.slice(1)].map((digit) => digit + digit) : style.match(/\w\w/g);
    return [`38;2;${parts.map((part) => parseInt(part, 16)).join(';')}`, 39];
  }
  if (typeof style !== 'string' || !inspect.colors[style]) throw invalidValue('format', style, `must be one of: ${Object.keys(inspect.colors).join(', ')}`);
  return inspect.colors[style];
}

/** Where a style inside the text ends this one too, it is begun again. */
function styled(text, codes) {
  const [open, close] = codes.map((code) => `\x1b[${code}m`);
  // Bold and dim end together, so the inner one must still be ended.
  const again = codes[1] === 22 ? close + open : open;
  return open + text.replaceAll(close, (_, at) => (at + close.length < text.length ? again : close)) + close;
}

function styleText(format, text, options) {
  const { validateStream = true, stream = require('process').stdout } = checkOptions(options, { validateStream: 'boolean' });
  if (validateStream && typeof stream?.write !== 'function' && typeof stream?.pipe !== 'function' && typeof stream?.locked !== 'boolean') {
    throw invalidType('stream', 'an instance of ReadableStream, WritableStream, or Stream', stream);
  }
  const codes = [format].flat().filter((name) => name !== 'none').map(codesOf);
  const suits = !validateStream || (stream.isTTY ? (stream.hasColors?.() ?? true) : !['0', 'false', undefined].includes(system.getEnv('FORCE_COLOR')));
  checkType(text, 'text', 'string');
  return suits ? codes.reduceRight(styled, text) : text;
}

function checkErrno(number) {
  if (checkType(number, 'err', 'number') >= 0 || !Number.isSafeInteger(number)) throw outOfRange('err', 'a negative integer', number);
  return number;
}

let abandoned;

/** It stops listening once nothing else holds the resource. */
async function aborted(signal, resource) {
  if (typeof signal?.aborted !== 'boolean') throw invalidType('signal', 'an instance of AbortSignal', signal);
  if (Object(resource) !== resource) checkObject(resource, 'resource');
  if (signal.aborted) return undefined;
  const { promise, resolve } = Promise.withResolvers();
  abandoned ??= new FinalizationRegistry((subscription) => subscription[Symbol.dispose]());
  abandoned.register(resource, require('events').addAbortListener(signal, whileAlive(new WeakRef(resource), resolve)));
  return promise;
}

const whileAlive = (reference, resolve) => () => reference.deref() && resolve();

Object.assign(exports, {
  inspect, promisify, callbackify, deprecate, debuglog, styleText,
  debug: debuglog,
  format: (...values) => formatList(undefined, values),
  formatWithOptions: (options, ...values) => formatList(checkType(options, 'inspectOptions', 'object'), values),
  inherits(Child, Parent) {
    if (Child == null) throw invalidType('ctor', 'of type function', Child);
    if (Parent == null) throw invalidType('superCtor', 'of type function', Parent);
    if (Parent.prototype === undefined) throw invalidType('superCtor.prototype', 'of type object', undefined);
    Object.defineProperty(Child, 'super_', { value: Parent, writable: true, configurable: true });
    Object.setPrototypeOf(Child.prototype, Parent.prototype);
  },
  isArray: Array.isArray,
  _extend: (target, source) => Object.assign(target, source),
  isDeepStrictEqual: (first, second, skipsPrototype) =>
    require('internal/deep-equal').isEqual(first, second, true, !(skipsPrototype?.skipPrototype ?? skipsPrototype)),
  stripVTControlCharacters: (text) => checkType(text, 'str', 'string').replace(TERMINAL_CODES, ''),
  toUSVString: (text) => `${text}`.toWellFormed(),
  getSystemErrorName: (number) => require('internal/system-errors').nameOf(checkErrno(number)),
  getSystemErrorMessage: (number) => require('internal/system-errors').meanings.get(checkErrno(number))?.[1] ?? `Unknown system error ${number}`,
  getSystemErrorMap: () => new Map(require('internal/system-errors').meanings),
  parseArgs: (config) => require('internal/parse-args')(config),
  parseEnv(text) {
    const words = system.parseEnv(checkType(text, 'content', 'string'));
    const pairs = words.flatMap((name, at) => (at % 2 === 0 ? [[name, words[at + 1]]] : []));
    return { __proto__: null, ...Object.fromEntries(pairs.sort(([a], [b]) => (a > b) - (a < b))) };
  },
  diff: (actual, expected) => require('internal/diff').diff(actual, expected),
  markPromiseAsHandled: (promise) => void Promise.prototype.then.call(promise, undefined, () => {}),
  convertProcessSignalToExitCode(name) {
    const { signals } = require('internal/system-errors');
    return 128 + signals[checkOneOf(name, 'signalCode', Object.keys(signals))];
  },
  aborted,
});
defineLazy(exports, {
  types: () => require('util/types'),
  MIMEType: () => require('internal/mime').MIMEType,
  MIMEParams: () => require('internal/mime').MIMEParams,
  TextEncoder: () => require('internal/encoding').TextEncoder,
  TextDecoder: () => require('internal/encoding').TextDecoder,
});
exports.getCallSites = function getCallSites(count, options = count) {
  if (options?.sourceMap) throw notImplemented('The option sourceMap of util.getCallSites');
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

exports.transferableAbortSignal = (signal) => {
  if (!(signal instanceof require('internal/abort').AbortSignal)) throw require('internal/errors').invalidType('signal', 'an instance of AbortSignal', signal);
  return require('internal/transfers').markSignal(signal);
};

exports.transferableAbortController = () => {
  const controller = new (require('internal/abort').AbortController)();
  exports.transferableAbortSignal(controller.signal);
  return controller;
};

defineMissing(exports, 'util', 'debounce setTraceSigInt throttle');
