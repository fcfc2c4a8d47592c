// `util.MIMEType`, as the WHATWG's standard of MIME sniffing parses and writes one.
'use strict';

const { coded } = require('internal/errors');

const NOT_TOKEN = /[^\w!#$%&'*+.^`|~-]/;
const NOT_QUOTABLE = /[^\t -~\x80-\xff]/;
const PARAMETER = /;[\t\n\r ]*([^;=]*)(?:=(?:"((?:[^"\\]|\\[^]?)*)"?[^;]*|([^;]*)))?/gy;
const lowered = (text) => text.replace(/[A-Z]+/g, (letters) => letters.toLowerCase());

function trimmed(text) {
  let end = text.length;
  while (end > 0 && '\t\n\r '.includes(text[end - 1])) end--;
  return text.slice(0, end);
}

function check(text, part, misfit = NOT_TOKEN, whole = text) {
  const at = text.search(misfit);
  if (at < 0 && (text !== '' || misfit === NOT_QUOTABLE)) return text;
  throw coded(TypeError, 'ERR_INVALID_MIME_SYNTAX', `The MIME syntax for a ${part} in "${whole}" is invalid${at < 0 ? '' : ` at ${at}`}`);
}

class MIMEParams {
  #values = new Map();

  delete(name) {
    this.#values.delete(lowered(`${name}`));
  }

  get(name) {
    return this.#values.get(lowered(`${name}`)) ?? null;
  }

  has(name) {
    return this.#values.has(lowered(`${name}`));
  }

  set(name, value) {
    this.#values.set(lowered(check(`${name}`, 'parameter name')), check(`${value}`, 'parameter value', NOT_QUOTABLE));
  }

  entries() {
    return this.#values.entries();
  }

  keys() {
    return this.#values.keys();
  }

  values() {
    return this.#values.values();
  }

  toString() {
    const quoted = (value) => (value === '' || NOT_TOKEN.test(value) ? `"${value.replace(/["\\]/g, '\\$&')}"` : value);
    return Array.from(this.#values, ([name, value]) => `${name}=${quoted(value)}`).join(';');
  }
}

class MIMEType {
  #type;
  #subtype;
  #params = new MIMEParams();

  constructor(given) {
    const whole = `${given}`;
    const [, type, subtype = '', rest = ''] = /^[\t\n\r ]*([^/]*)(?:\/([^;]*)([^]*))?/.exec(trimmed(whole));
    this.#type = lowered(check(whole.includes('/') ? type : '', 'type', NOT_TOKEN, whole));
    this.#subtype = lowered(check(trimmed(subtype), 'subtype', NOT_TOKEN, whole));
    for (const [, name, quoted, plain = ''] of rest.matchAll(PARAMETER)) {
      const value = quoted?.replace(/\\([^])/g, '$1') ?? trimmed(plain);
      const isValid = name !== '' && !NOT_TOKEN.test(name) && (value !== '' || quoted !== undefined) && !NOT_QUOTABLE.test(value);
      if (isValid && !this.#params.has(name)) this.#params.set(name, value);
    }
  }

  get type() {
    return this.#type;
  }

  set type(value) {
    this.#type = lowered(check(`${value}`, 'type'));
  }

  get subtype() {
    return this.#subtype;
  }

  set subtype(value) {
    this.#subtype = lowered(check(`${value}`, 'subtype'));
  }

  get essence() {
    return `${this.#type}/${this.#subtype}`;
  }

  get params() {
    return this.#params;
  }

  toString() {
    const parameters = `${this.#params}`;
    return parameters === '' ? this.essence : `${this.essence};${parameters}`;
  }
}

MIMEParams.prototype[Symbol.iterator] = MIMEParams.prototype.entries;
for (const { prototype } of [MIMEParams, MIMEType]) Object.defineProperty(prototype, 'toJSON', { value: prototype.toString, writable: true, configurable: true });

module.exports = { MIMEParams, MIMEType };
