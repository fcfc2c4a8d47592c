// `util.inspect`: the text by which Node shows a value.
'use strict';

const { brandOf, copyIterator, indexlessKeys, promiseState, proxyParts, unwrap } = binding('values');
const format = require('internal/format');
const { arrange, widthOf } = require('internal/layout');

const { getOwnPropertyDescriptor, getPrototypeOf, hasOwn, keys: keysOf } = Object;
const custom = Symbol.for('nodejs.util.inspect.custom');

const defaults = {
  showHidden: false, depth: 2, colors: false, customInspect: true, showProxy: false, maxArrayLength: 100,
  maxStringLength: 10000, breakLength: 80, compact: 3, sorted: false, getters: false,
  get numericSeparator() {
    return format.groupsDigits;
  },
  set numericSeparator(value) {
    format.groupsDigits = value;
  },
};
const OPTIONS = Object.keys(defaults);
/** Once the texts of one level of nesting are this long in all, what is left is shown without its contents. */
const MOST_TEXT = 2 ** 27;

function inspect(value, options, depth, colors) {
  const given = typeof options === 'boolean' ? { showHidden: options, depth, colors } : options;
  return new Inspector(given ?? {}).value(value, 0);
}

inspect.custom = custom;
Object.defineProperty(inspect, 'defaultOptions', {
  get: () => defaults,
  set(given) {
    Object.assign(defaults, require('internal/errors').checkObject(given, 'options'));
  },
});
inspect.styles = {
  special: 'cyan', number: 'yellow', bigint: 'yellow', boolean: 'yellow', undefined: 'grey', null: 'bold',
  string: 'green', symbol: 'green', date: 'magenta', regexp: 'red', module: 'underline',
};
inspect.colors = {
  __proto__: null, reset: [0, 0], bold: [1, 22], dim: [2, 22], italic: [3, 23], underline: [4, 24], blink: [5, 25],
  inverse: [7, 27], hidden: [8, 28], strikethrough: [9, 29], gray: [90, 39], grey: [90, 39],
};
['black', 'red', 'green', 'yellow', 'blue', 'magenta', 'cyan', 'white'].forEach((name, code) => {
  const background = `bg${name[0].toUpperCase()}${name.slice(1)}`;
  Object.assign(inspect.colors, {
    [name]: [30 + code, 39], [`${name}Bright`]: [90 + code, 39],
    [background]: [40 + code, 49], [`${background}Bright`]: [100 + code, 49],
  });
});

const ESCAPES = { '\b': '\\b', '\t': '\\t', '\n': '\\n', '\f': '\\f', '\r': '\\r', '\\': '\\\\' };

function escape(text) {
  // oxlint-disable-next-line no-control-regex
  return text.replace(/[\0-\x1f\\\x7f-\x9f\ud800-\udfff]/gu, (char) => {
    const code = char.charCodeAt(0).toString(16);
    return ESCAPES[char] ?? (code.length > 2 ? `\\u${code}` : `\\x${code.toUpperCase().padStart(2, '0')}`);
  });
}

function quote(text) {
  if (!/[^ -&(-[\]-~]/.test(text)) return `'${text}'`;
  const mark = ["'", '"', '`'].find((each) => !text.includes(each) && !(each === '`' && text.includes('${')));
  return mark ? mark + escape(text) + mark : `'${escape(text).replaceAll("'", "\\'")}'`;
}

const plural = (count, noun) => `${count} ${noun}${count === 1 ? '' : 's'}`;
const moreItems = (count) => `... ${plural(count, 'more item')}`;
const isBuiltinName = (name) =>
  /^(Object|Function|(\w+\d+(Clamped)?)?Array|\w*Error|Date|RegExp|Number|String|Boolean|Symbol|BigInt)$/.test(name);

function groupDigits(text) {
  if (/[eIN]/.test(text)) return text;
  const point = text.includes('.') ? text.indexOf('.') : text.length;
  return text.slice(0, point).replace(/\B(?=(\d{3})+$)/g, '_') + text.slice(point).replace(/\d{3}(?=\d)/g, '$&_');
}

/** The nearest named class that `object` is an instance of, or `null` if it has no prototype. */
function className(object) {
  const Usual = Array.isArray(object) ? Array : Object;
  if (getPrototypeOf(object) === Usual.prototype && Usual.prototype.constructor === Usual && !hasOwn(object, 'constructor')) return Usual.name;
  for (let holder = object; holder !== null; holder = getPrototypeOf(holder)) {
    const constructor = getOwnPropertyDescriptor(holder, 'constructor')?.value;
    const prototype = typeof constructor === 'function' && constructor.name !== '' && constructor.prototype;
    if (prototype && Object.prototype.isPrototypeOf.call(prototype, object)) return String(constructor.name);
  }
  const prototype = getPrototypeOf(object);
  return prototype && `Object <${inspect(prototype, { depth: -1, customInspect: false })}>`;
}

function shownKeys(object, isIndexed, showsHidden) {
  if (showsHidden) return isIndexed ? indexlessKeys(object) : Reflect.ownKeys(object);
  const isShown = (key) => Object.prototype.propertyIsEnumerable.call(object, key);
  if (isIndexed) return indexlessKeys(object).filter(isShown);
  const symbols = Object.getOwnPropertySymbols(object);
  return symbols.length > 0 ? keysOf(object).concat(symbols.filter(isShown)) : keysOf(object);
}

/** What the nearest three prototypes of the program's own have, other than methods: each key, with its holder. */
function inheritedKeys(object) {
  const found = new Map();
  for (let holder = getPrototypeOf(object), left = 3; holder !== null && left > 0; holder = getPrototypeOf(holder), left--) {
    const Class = getOwnPropertyDescriptor(holder, 'constructor')?.value;
    if (typeof Class === 'function' && (globalThis[Class.name] === Class || isBuiltinName(Class.name))) break;
    for (const key of Reflect.ownKeys(holder)) {
      if (!hasOwn(object, key) && !found.has(key) && typeof getOwnPropertyDescriptor(holder, key).value !== 'function') found.set(key, holder);
    }
  }
  return found;
}

function functionSummary(value, name, suffix) {
  const source = Function.prototype.toString.call(value);
  if (/^class[\s{/]/.test(source) && getOwnPropertyDescriptor(value, 'prototype')?.writable === false) {
    const parent = getPrototypeOf(value)?.name;
    const ownName = (hasOwn(value, 'name') && value.name) || '(anonymous)';
    return `[class ${String(ownName)}${suffix}${parent ? ` extends ${parent}` : ''}]`;
  }
  const type = /^(Async)?(Generator)?Function$/.test(name) ? name : 'Function';
  const label = value.name === '' ? ' (anonymous)' : `: ${String(value.name)}`;
  const subclass = name === type || name === null ? '' : ` ${name}`;
  return `[${type}${name === null ? ' (null prototype)' : ''}${label}]${subclass}${suffix}`;
}

/** The stack, under the name of the error's class where the error's own `name` hides that. */
function errorSummary(error, name) {
  let text = typeof error.stack === 'string' && error.stack ? error.stack : Error.prototype.toString.call(error);
  const stated = String(error.name ?? 'Error');
  const isRegular = stated.endsWith('Error') && text.startsWith(stated) && /^$|[:\n]/.test(text.charAt(stated.length));
  if (isRegular && name !== null && name !== stated) {
    text = (name.includes(stated) ? name : `${name} [${stated}]`) + text.slice(stated.length);
  }
  const afterMessage = typeof error.message === 'string' ? text.indexOf(error.message) + error.message.length : 0;
  // A syntax error in the main file has no frames, but begins with its place and a caret.
  return text.includes('\n    at ', afterMessage) || /\^\n\n\w+Error: /.test(text) ? text : `[${text}]`;
}

class Inspector {
  indentation = 0;
  /** The level of the object whose entries were last begun. */
  latestLevel = 0;
  ancestors = [];
  /** The number of each object that was found inside itself. */
  cycles = new Map();
  /** By level, the length of all that has been shown. */
  lengths = [];

  constructor(options) {
    this.options = options;
    for (let index = 0; index < OPTIONS.length; index++) {
      const option = OPTIONS[index];
      this[option] = options[option] === undefined ? defaults[option] : (options[option] ?? Infinity);
    }
    this.stylize = options.stylize ?? ((text, style) => {
      const codes = this.colors && inspect.colors[inspect.styles[style]];
      return codes ? `\x1b[${codes[0]}m${text}\x1b[${codes[1]}m` : text;
    });
  }

  value(value, level) {
    if (value === null || (typeof value !== 'object' && typeof value !== 'function')) return this.primitive(value);
    const proxy = proxyParts(value);
    if (proxy?.[0] === null) return this.stylize('<Revoked Proxy>', 'special');
    if (proxy && this.showProxy) {
      if (level > this.depth) return this.stylize('Proxy [Array]', 'special');
      const parts = proxy.map((part) => this.nested(part, level + 1));
      return arrange(parts, { base: '', open: 'Proxy [', close: ']' }, this.latestLevel - level, this);
    }
    const target = proxy ? proxy[0] : value;
    const hook = this.customInspect && target[custom];
    if (typeof hook === 'function' && hook !== inspect && target.constructor?.prototype !== target) {
      const options = { ...this.options, stylize: this.stylize };
      OPTIONS.forEach((option) => (options[option] = this[option]));
      const shown = hook.call(value, this.depth - level, options, inspect);
      if (typeof shown === 'string') return shown.replaceAll('\n', `\n${' '.repeat(this.indentation)}`);
      if (shown !== value) return this.value(shown, level);
    }
    if (proxy) return this.stylize('Proxy(', 'special') + this.value(target, level) + this.stylize(')', 'special');
    if (!this.ancestors.includes(value)) return this.object(value, level);
    if (!this.cycles.has(value)) this.cycles.set(value, this.cycles.size + 1);
    return this.stylize(`[Circular *${this.cycles.get(value)}]`, 'special');
  }

  nested(value, level, indentation = 2) {
    this.indentation += indentation;
    const text = this.value(value, level);
    this.indentation -= indentation;
    return text;
  }

  primitive(value) {
    const type = typeof value;
    if (type === 'string') return this.string(value);
    let text = Object.is(value, -0) ? '-0' : String(value);
    if (this.numericSeparator && (type === 'number' || type === 'bigint')) text = groupDigits(text);
    return this.stylize(type === 'bigint' ? `${text}n` : text, value === null ? 'null' : type);
  }

  string(whole) {
    const text = whole.slice(0, this.maxStringLength);
    const rest = text.length < whole.length ? `... ${plural(whole.length - text.length, 'more character')}` : '';
    const isLong = this.compact !== true && text.length > 16 && text.length > this.breakLength - this.indentation - 4;
    if (!isLong) return this.stylize(quote(text), 'string') + rest;
    const lines = text.split(/(?<=\n)/).map((line) => this.stylize(quote(line), 'string'));
    return lines.join(` +\n${' '.repeat(this.indentation + 2)}`) + rest;
  }

  object(value, level) {
    const name = className(value);
    const form = this.form(value, name);
    const { base, open, close, keys, items } = form;
    const inherited = this.showHidden ? inheritedKeys(value) : undefined;
    if (keys.length === 0 && !items && !inherited?.size) return base || open + close;
    if (level > this.depth) return this.stylize(name === null ? form.label : `[${form.label}]`, 'special');

    this.ancestors.push(value);
    this.latestLevel = level;
    let entries = items ? items(level + 1) : [];
    const properties = keys.map((key) => this.property(value, key, level + 1));
    inherited?.forEach((holder, key) => {
      const text = this.property(holder, key, level + 1, value);
      properties.push(this.colors ? `\x1b[2m${text}\x1b[22m` : text);
    });
    this.ancestors.pop();
    const order = typeof this.sorted === 'function' ? this.sorted : undefined;
    if (this.sorted && !form.isList) entries = entries.concat(properties).sort(order);
    else if (properties.length > 0) entries = entries.concat(this.sorted ? properties.sort(order) : properties);

    if (this.cycles.has(value)) {
      const reference = this.stylize(`<ref *${this.cycles.get(value)}>`, 'special');
      if (this.compact === true) form.open = `${reference} ${open}`;
      else form.base = base ? `${reference} ${base}` : reference;
    }
    const text = arrange(entries, form, this.latestLevel - level, this);
    while (this.lengths.length <= level) this.lengths.push(0);
    if ((this.lengths[level] += text.length) > MOST_TEXT) this.depth = -1;
    return text;
  }

  /** What stands for a value apart from its properties: a `base` text, brackets, and a function that gives `items`. */
  form(value, name) {
    const brand = brandOf(value);
    const isIndexed = brand === 'Array' || brand === 'TypedArray' || brand === 'Arguments' || brand === 'String';
    const keys = brand === 'Module' && !this.showHidden ? Object.getOwnPropertyNames(value) : shownKeys(value, isIndexed, this.showHidden);
    const tag = value[Symbol.toStringTag];
    const showsTag = typeof tag === 'string' && tag !== '' && !keys.includes(Symbol.toStringTag);
    const fallback = brand === 'TypedArray' ? tag : brand;
    const suffix = showsTag && tag !== (name ?? fallback) && !name?.includes(tag) ? ` [${tag}]` : '';
    const prefix = (size = '') => (name === null ? `[${fallback}${size}: null prototype]` : name + size) + suffix;
    const label = prefix();
    const form = { base: '', open: `${label} {`, close: '}', keys, label, items: undefined, isList: false, isNumeric: undefined };
    const summarized = (base) => Object.assign(form, { base, open: '{' });
    const listed = (open, length) => Object.assign(form, {
      open, close: ']', isList: true,
      items: length > 0 ? (level) => this.elements(value, length, level) : undefined,
      isNumeric: (count) => {
        for (let index = 0; index < count; index++) if (typeof value[index] !== 'number' && typeof value[index] !== 'bigint') return false;
        return true;
      },
    });
    const containing = (items) => Object.assign(form, { items });

    switch (brand) {
      case 'Array':
      case 'TypedArray':
        return listed(name === 'Array' && !suffix ? '[' : `${prefix(`(${value.length})`)} [`, value.length);
      case 'Arguments':
        return listed('[Arguments] [', value.length);
      case 'Map':
      case 'Set': {
        const { prototype } = brand === 'Map' ? Map : Set;
        const size = Reflect.get(prototype, 'size', value);
        form.open = `${prefix(`(${size})`)} {`;
        return size === 0 ? form : containing((level) => this.collection(prototype, value, size, level));
      }
      case 'Map Iterator':
      case 'Set Iterator': {
        const { 0: copy, 1: yieldsEntries } = copyIterator(value) ?? [];
        if (!copy) return form;
        form.open = `[${yieldsEntries ? brand.replace('Iterator', 'Entries') : brand}] {`;
        return containing((level) => this.remaining([...copy], level));
      }
      case 'Function':
        return summarized(this.stylize(functionSummary(value, name, suffix), 'special'));
      case 'RegExp':
      case 'Date': {
        const text = brand === 'RegExp'
          ? RegExp.prototype.toString.call(value)
          : Number.isNaN(Date.prototype.getTime.call(value)) ? 'Invalid Date' : Date.prototype.toISOString.call(value);
        return summarized(this.stylize(prefix() === brand ? text : `${prefix()} ${text}`, brand.toLowerCase()));
      }
      case 'Number':
      case 'String':
      case 'Boolean':
      case 'Symbol':
      case 'BigInt': {
        const subclass = name === brand ? '' : ` (${name ?? 'null prototype'})`;
        return summarized(this.stylize(`[${brand}${subclass}: ${inspect(unwrap(value))}]`, brand.toLowerCase()));
      }
      case 'Promise':
        return containing((level) => {
          const { 0: state, 1: result } = promiseState(value);
          if (state === 'pending') return [this.stylize('<pending>', 'special')];
          return [(state === 'rejected' ? `${this.stylize('<rejected>', 'special')} ` : '') + this.nested(result, level)];
        });
      case 'ArrayBuffer':
      case 'SharedArrayBuffer':
        return containing((level) => [this.bytes(value)].concat(this.slots(value, ['byteLength'], level)));
      case 'DataView':
        return containing((level) => this.slots(value, ['byteLength', 'byteOffset', 'buffer'], level));
      case 'WeakMap':
      case 'WeakSet':
        return containing(() => [this.stylize('<items unknown>', 'special')]);
      case 'External':
        return summarized(this.stylize(`[External: ${binding('addons').addressOf(value)}]`, 'special'));
      case 'WeakRef':
        return containing((level) => [this.nested(value.deref(), level)]);
      default:
        if (brand === 'Error' || value instanceof Error) return summarized(this.error(value, name, form));
        if (name === 'Object' && !suffix) form.open = '{';
        return form;
    }
  }

  error(error, name, form) {
    const text = errorSummary(error, name);
    const isRepeated = (key) => (key === 'name' || key === 'message' || key === 'stack') && text.includes(error[key]);
    if (!this.showHidden) form.keys = form.keys.filter((key) => !isRepeated(key));
    const related = ['cause', 'errors', 'error', 'suppressed'];
    form.keys = form.keys.concat(related.filter((key) => hasOwn(error, key) && !form.keys.includes(key)));
    return text.replaceAll('\n', `\n${' '.repeat(this.indentation)}`);
  }

  remaining(values, level) {
    const shown = values.slice(0, this.maxArrayLength).map((value) => this.nested(value, level));
    return shown.length < values.length ? shown.concat(moreItems(values.length - shown.length)) : shown;
  }

  slots(value, names, level) {
    return names.map((name) => `[${name}]: ${this.nested(value[name], level)}`);
  }

  bytes(buffer) {
    if (buffer.detached) return this.stylize('(detached)', 'special');
    const shown = new Uint8Array(buffer, 0, Math.min(buffer.byteLength, this.maxArrayLength));
    const hex = Array.from(shown, (byte) => byte.toString(16).padStart(2, '0')).join(' ');
    const rest = buffer.byteLength > shown.length ? ` ... ${plural(buffer.byteLength - shown.length, 'more byte')}` : '';
    return `${this.stylize('[Uint8Contents]', 'special')}: <${hex}${rest}>`;
  }

  elements(list, length, level) {
    const entries = [];
    let present;
    let index = 0;
    while (index < length && entries.length < this.maxArrayLength) {
      if (hasOwn(list, index)) {
        entries.push(this.content(list, index, getOwnPropertyDescriptor(list, index++), level));
        continue;
      }
      present ??= keysOf(list);
      const end = Math.min(present.find((key) => key > index) ?? length, length);
      entries.push(this.stylize(`<${plural(end - index, 'empty item')}>`, 'undefined'));
      index = end;
    }
    return index < length ? entries.concat(moreItems(length - index)) : entries;
  }

  collection(prototype, collection, size, level) {
    const entries = [];
    for (const { 0: key, 1: value } of prototype.entries.call(collection)) {
      if (entries.length >= this.maxArrayLength) return entries.concat(moreItems(size - entries.length));
      entries.push(this.nested(key, level) + (prototype === Map.prototype ? ` => ${this.nested(value, level)}` : ''));
    }
    return entries;
  }

  property(object, key, level, receiver = object) {
    let descriptor;
    try {
      descriptor = getOwnPropertyDescriptor(object, key);
    } catch {
      // Only an export of a module that has not run yet does this.
      return `${key}: ${this.stylize('<uninitialized>', 'special')}`;
    }
    let name;
    if (typeof key === 'symbol') name = this.stylize(escape(key.toString()), 'symbol');
    else if (key === '__proto__') name = "['__proto__']";
    else name = /^[a-zA-Z_]\w*$/.test(key) ? key : this.stylize(quote(key), 'string');
    if (descriptor?.enumerable === false) name = `[${name}]`;
    const text = this.content(receiver, key, descriptor ?? {}, level, this.compact === true ? 3 : 2);
    const wraps = this.compact === true && widthOf(text) > this.breakLength;
    return `${name}:${wraps ? `\n${' '.repeat(this.indentation + 3)}` : ' '}${text}`;
  }

  content(object, key, { value, get, set }, level, indentation) {
    if (!get && !set) return this.nested(value, level, indentation);
    const label = get && set ? 'Getter/Setter' : get ? 'Getter' : 'Setter';
    if (!get || !(this.getters === true || this.getters === (set ? 'set' : 'get'))) {
      return this.stylize(`[${label}]`, 'special');
    }
    try {
      const result = object[key];
      const text = this.nested(result, level);
      return Object(result) === result ? `[${label}] ${text}` : `[${label}: ${text}]`;
    } catch (error) {
      return `[${label}: <Inspection threw (${error.message})>]`;
    }
  }
}

const inspectUncaught = (error) => (typeof error === 'string' ? error : inspect(error, { depth: 5, customInspect: false }));

module.exports = { inspect, inspectUncaught, isBuiltinName };
