// Sending what was thrown to another thread. The clone of an error lacks its own properties, so they go beside it.
'use strict';

const { serialize } = require('internal/clone');

function attempt(compute) {
  try {
    return [compute()];
  } catch {
    return [];
  }
}

const canClone = (value) => attempt(() => serialize(value)).length > 0;

/** `within` has the errors that this one is the cause of. */
exports.packError = (error, within = []) => {
  if (!Error.isError(error)) return { value: canClone(error) ? error : require('internal/inspect').inspect(error) };
  const keys = new Set(['name', 'message', ...Object.getOwnPropertyNames(error)]);
  const fields = [...keys].flatMap((key) => attempt(() => [key, error[key], Object.prototype.propertyIsEnumerable.call(error, key)]));
  const kind = ['EvalError', 'RangeError', 'ReferenceError', 'SyntaxError', 'TypeError', 'URIError'].find((name) => error instanceof globalThis[name]);
  const chain = [...within, error];
  const packCause = ([key, value, enumerable]) => {
    const isPacked = key === 'cause' && Error.isError(value) && !chain.includes(value);
    return [key, isPacked ? exports.packError(value, chain) : value, enumerable, isPacked];
  };
  return { kind: kind ?? 'Error', fields: fields.map(packCause).filter(canClone) };
};

exports.unpackError = ({ value, kind, fields }) => {
  if (kind === undefined) return value;
  const error = new globalThis[kind]();
  error.stack = undefined;
  for (const [key, sent, enumerable, isPacked] of fields) {
    const field = isPacked ? exports.unpackError(sent) : sent;
    if (enumerable || error[key] !== field) Object.defineProperty(error, key, { value: field, enumerable, writable: true, configurable: true });
  }
  return error;
};
