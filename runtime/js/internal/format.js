// `util.format`. Printing primitives needs neither `inspect` nor any builtin that a program could have replaced.
'use strict';

const inspect = (value, options) => require('internal/inspect').inspect(value, options);
const { slice } = String.prototype;
const { apply } = Reflect;

function show(value, options) {
  if (options?.colors || options?.numericSeparator || exports.groupsDigits) return inspect(value, options);
  if (typeof value === 'number') return value === 0 && 1 / value < 0 ? '-0' : `${value}`;
  if (typeof value === 'bigint') return `${value}n`;
  return typeof value === 'boolean' || value == null ? `${value}` : inspect(value, options);
}

/** A placeholder's number has no colour. */
const showNumber = (value, options) => show(value, options?.numericSeparator ?? exports.groupsDigits ? { numericSeparator: true, colors: false } : undefined);

function hasOwnConversion(object) {
  for (let holder = object; holder !== null; holder = Object.getPrototypeOf(holder)) {
    if (['toString', Symbol.toPrimitive].some((key) => Object.hasOwn(holder, key) && typeof object[key] === 'function')) {
      return !Object.hasOwn(holder, 'constructor') || !require('internal/inspect').isBuiltinName(holder.constructor?.name);
    }
  }
  return false;
}

function asString(value, options) {
  if (typeof value === 'number' || typeof value === 'bigint') return showNumber(value, options);
  if (typeof value !== 'object' || value === null || hasOwnConversion(value)) return String(value);
  return inspect(value, { ...options, depth: 0, colors: false, compact: 3 });
}

function asJson(value) {
  try {
    return JSON.stringify(value);
  } catch (error) {
    if (error instanceof TypeError && error.message.includes('circular')) return '[Circular]';
    throw error;
  }
}

const numeric = (convert) => (value, options) => (typeof value === 'symbol' ? 'NaN' : showNumber(convert(value), options));
const PLACEHOLDERS = {
  __proto__: null,
  s: asString,
  d: numeric((value) => (typeof value === 'bigint' ? value : Number(value))),
  i: numeric((value) => (typeof value === 'bigint' ? value : parseInt(value))),
  f: numeric((value) => parseFloat(value)),
  j: asJson,
  o: (value, options) => inspect(value, { ...options, showHidden: true, showProxy: true, depth: 4 }),
  O: inspect,
  c: () => '',
};

function formatList(options, values) {
  const template = values[0];
  let text = '';
  let next = 0;
  if (typeof template === 'string' && values.length > 1) {
    let copied = 0;
    next = 1;
    for (let at = 0; at + 1 < template.length; at++) {
      if (template[at] !== '%') continue;
      const letter = template[++at];
      if (letter !== '%' && !(letter in PLACEHOLDERS && next < values.length)) continue;
      text += apply(slice, template, [copied, at - 1]);
      text += letter === '%' ? '%' : PLACEHOLDERS[letter](values[next++], options);
      copied = at + 1;
    }
    text += copied === 0 ? template : apply(slice, template, [copied]);
  }
  for (; next < values.length; next++) {
    text += (next > 0 ? ' ' : '') + (typeof values[next] === 'string' ? values[next] : show(values[next], options));
  }
  return text;
}

exports.formatList = formatList;
/** `inspect.defaultOptions.numericSeparator`, which `inspect` keeps here so that it need not be loaded to be asked. */
exports.groupsDigits = false;
