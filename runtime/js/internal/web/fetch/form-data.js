// `FormData`.
'use strict';

const { File, partsOf } = require('internal/web/blob');
const { checkCount, defineInterface, definePairIterators, isObject } = require('internal/web/idl');

/** The `[name, value]` pairs of a `FormData`, or `undefined` for any other value. */
let entriesOf;

const toName = (name) => `${name}`.toWellFormed();

function toEntry(args, method) {
  checkCount(args.length, 2, `FormData.${method}`);
  const [name, value, filename] = args;
  if (partsOf(value) === undefined) {
    if (args.length > 2) throw new TypeError(`FormData.${method}: with a file name, the value must be an instance of Blob.`);
    return [toName(name), toName(value)];
  }
  if (value instanceof File && filename === undefined) return [toName(name), value];
  return [toName(name), new File([value], filename === undefined ? 'blob' : filename, { type: value.type, lastModified: value.lastModified })];
}

class FormData {
  #entries = [];

  static {
    entriesOf = (value) => (isObject(value) && #entries in value ? value.#entries : undefined);
  }

  constructor(form = undefined) {
    if (form !== undefined) throw new TypeError('FormData constructor: there are no forms to read.');
  }

  append(_name, _value) {
    this.#entries.push(toEntry(arguments, 'append'));
  }

  delete(name) {
    checkCount(arguments.length, 1, 'FormData.delete');
    const key = toName(name);
    this.#entries = this.#entries.filter((entry) => entry[0] !== key);
  }

  get(name) {
    checkCount(arguments.length, 1, 'FormData.get');
    const key = toName(name);
    return this.#entries.find((entry) => entry[0] === key)?.[1] ?? null;
  }

  getAll(name) {
    checkCount(arguments.length, 1, 'FormData.getAll');
    const key = toName(name);
    return this.#entries.filter((entry) => entry[0] === key).map((entry) => entry[1]);
  }

  has(name) {
    checkCount(arguments.length, 1, 'FormData.has');
    const key = toName(name);
    return this.#entries.some((entry) => entry[0] === key);
  }

  set(_name, _value) {
    const entry = toEntry(arguments, 'set');
    const first = this.#entries.findIndex((each) => each[0] === entry[0]);
    if (first >= 0) this.#entries = this.#entries.filter((each) => each[0] !== entry[0]).toSpliced(first, 0, entry);
    else this.#entries.push(entry);
  }
}
definePairIterators(FormData, entriesOf);
defineInterface(FormData, (form) => {
  const groups = Map.groupBy(entriesOf(form) ?? [], (entry) => entry[0]);
  return Object.fromEntries(Array.from(groups, ([name, group]) => [name, group.length > 1 ? group.map((entry) => entry[1]) : group[0][1]]));
});

module.exports = { FormData, entriesOf };
