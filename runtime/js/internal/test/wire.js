// How the process of a test file sends its events: each is a line of JSON on its standard output, after a mark that the runner chose.
'use strict';

const { inspect } = require('internal/inspect');

const DEEPEST = 8;
const ERRORS = { __proto__: null, Error, EvalError, RangeError, ReferenceError, SyntaxError, TypeError, URIError };

const isPlain = (value) => [Object.prototype, null].includes(Object.getPrototypeOf(value));
const packFields = (object, ancestors) => Object.entries(object).map(([key, value]) => [key, pack(value, ancestors)]);

/** What JSON lacks becomes an array that starts with its kind. What cannot be made again travels as the way it looks. */
function pack(value, ancestors) {
  if (value === null || typeof value === 'string' || typeof value === 'boolean' || Number.isFinite(value)) return value;
  if (value === undefined) return ['undefined'];
  if (typeof value !== 'object' || ancestors.length === DEEPEST || ancestors.includes(value)) return ['shown', inspect(value)];
  const path = [...ancestors, value];
  if (Array.isArray(value)) return ['array', Array.from(value, (item) => pack(item, path))];
  if (value instanceof Error) {
    const cause = Object.hasOwn(value, 'cause') ? [pack(value.cause, path)] : [];
    return ['error', `${value.name}`, `${value.message}`, `${value.stack}`, packFields(value, path), ...cause];
  }
  return isPlain(value) ? ['object', packFields(value, path)] : ['shown', inspect(value)];
}

const unpackFields = (fields) => Object.fromEntries(fields.map(([key, value]) => [key, unpack(value)]));

function unpackError([name, message, stack, fields, ...cause]) {
  const error = new (ERRORS[name] ?? Error)(message, cause.length > 0 ? { cause: unpack(cause[0]) } : undefined);
  if (!(name in ERRORS)) Object.defineProperty(error, 'name', { value: name, writable: true, configurable: true });
  error.stack = stack;
  return Object.defineProperties(error, Object.getOwnPropertyDescriptors(unpackFields(fields)));
}

function unpack(packed) {
  if (!Array.isArray(packed)) return packed;
  const [kind, ...parts] = packed;
  if (kind === 'array') return parts[0].map(unpack);
  if (kind === 'object') return unpackFields(parts[0]);
  if (kind === 'error') return unpackError(parts);
  return kind === 'shown' ? { [inspect.custom]: () => parts[0], toString: () => parts[0] } : undefined;
}

exports.encode = (mark, event) => `${mark}${JSON.stringify(pack(event, []))}\n`;

/** Gives the `text` of a line that the program wrote, and the `event` that follows it, if any does. */
exports.decode = (mark, line) => {
  const at = line.indexOf(mark);
  try {
    return at < 0 ? { text: `${line}\n` } : { text: line.slice(0, at), event: unpack(JSON.parse(line.slice(at + mark.length))) };
  } catch {
    // Another process has written into the middle of it. The exit status still tells of any failure.
    return { text: `${line}\n` };
  }
};
