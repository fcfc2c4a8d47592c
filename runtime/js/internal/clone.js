// The structured clone: from any value to a flat list that another engine can be given, and back.
'use strict';

const { brandOf, unwrap } = binding('values');
const { DOMException } = require('internal/dom-exception');

const ERRORS = { __proto__: null, Error, EvalError, RangeError, ReferenceError, SyntaxError, TypeError, URIError };
const BOXES = ['Number', 'String', 'Boolean', 'BigInt'];
/** A port has this method, which gives up its handle. */
const detach = Symbol('detach');
const refusal = (message) => new DOMException(message, 'DataCloneError');

/** Each value is a tag and its parts. An object is numbered when it is first met, and is that number from then on. */
function serialize(root, transfer = []) {
  const [list, numbers, moved, places] = [[], new Map(), new Set(transfer), new Map()];
  const all = (values) => list.push(values.length) && values.forEach(put);
  const properties = (object) => all(Object.keys(object).flatMap((key) => [key, object[key]]));
  function put(value) {
    if (typeof value === 'symbol' || typeof value === 'function') throw refusal(`${String(value)} could not be cloned.`);
    if (typeof value === 'bigint') return list.push('bigint', `${value}`);
    if (typeof value !== 'object' || value === null) return list.push('primitive', value);
    if (numbers.has(value)) return list.push('again', numbers.get(value));
    numbers.set(value, numbers.size);
    const brand = brandOf(value);
    if (brand !== 'Proxy' && (moved.has(value) || value[detach])) {
      if (!moved.has(value)) throw refusal('Object that needs transfer was found in message but not listed in transferList');
      return places.set(value, list.push(value[detach] ? 'port' : 'primitive-object', undefined) - 1);
    }
    if (value.detached === true && brand === 'ArrayBuffer') throw refusal('An ArrayBuffer is detached and could not be cloned.');
    if (brand.endsWith('ArrayBuffer')) return list.push('primitive-object', brand === 'ArrayBuffer' ? value.slice() : value);
    if (ArrayBuffer.isView(value)) return list.push('view', value[Symbol.toStringTag], value.byteOffset, value.length ?? value.byteLength) && put(value.buffer);
    if (brand === 'Object' && value[Symbol.toStringTag] !== undefined) {
      // Their state is private, and would be lost.
      if (value instanceof require('internal/key-object').KeyObject) return list.push('key', value.export().toString('latin1'));
      if (['URL', 'URLSearchParams'].some((name) => value instanceof require('internal/url')[name])) throw refusal('Cannot clone object of unsupported type.');
    }
    if (BOXES.includes(brand)) return list.push('box') && put(unwrap(value));
    if (value instanceof DOMException) return list.push('DOMException', value.message, value.name, `${value.stack}`);
    list.push(brand);
    if (brand === 'Date') return list.push(value.getTime());
    if (brand === 'RegExp') return list.push(value.source, value.flags);
    if (brand === 'Map' || brand === 'Set') return all(brand === 'Map' ? [...value].flat() : [...value]);
    if (brand === 'Error') return list.push(`${value.name}`, `${value.message}`, `${value.stack}`) && all(Object.hasOwn(value, 'cause') ? [value.cause] : []);
    if (brand === 'Array') return list.push(value.length) && properties(value);
    if (brand === 'Object' || brand === 'Arguments') return properties(value);
    throw refusal(`#<${brand}> could not be cloned.`);
  }
  for (const each of moved) if (!each?.[detach] && (brandOf(each) !== 'ArrayBuffer' || each.detached)) throw refusal('Found invalid object in transferList.');
  put(root);
  all([...moved].filter((each) => each[detach]));
  for (const each of moved) {
    const contents = each[detach] ? each[detach]() : each.transfer();
    if (places.has(each)) list[places.get(each)] = contents;
  }
  return list;
}

/** Every port that was transferred is added to `ports`, whether the value holds it or not. */
function deserialize(list, ports = []) {
  const objects = [];
  let at = 0;
  const next = () => list[at++];
  const made = (object) => (objects.push(object), object);
  /** For an object that can be made only after its part. */
  const after = (make, number = objects.push(undefined) - 1) => (objects[number] = make());
  const each = (target, step, visit) => {
    for (let left = next(); left > 0; left -= step) visit(take(), step > 1 ? take() : undefined);
    return target;
  };
  const define = (object, key, value, enumerable) => Object.defineProperty(object, key, { value, enumerable, writable: true, configurable: true });
  const filled = (object) => each(object, 2, (key, value) => (key in object ? define(object, key, value, true) : (object[key] = value)));
  const readers = {
    primitive: next,
    bigint: () => BigInt(next()),
    again: () => objects[next()],
    'primitive-object': () => made(next()),
    port: () => made(require('internal/port').wrap(next())),
    view: (Type = globalThis[next()], offset = next(), length = next()) => after(() => new Type(take(), offset, length)),
    key: () => made(new (require('internal/key-object').KeyObject)(require('buffer').Buffer.from(next(), 'latin1'))),
    box: () => after(() => Object(take())),
    DOMException: () => made(Object.assign(new DOMException(next(), next()), { stack: next() })),
    Date: () => made(new Date(next())),
    RegExp: () => made(new RegExp(next(), next())),
    Map: (map = made(new Map())) => each(map, 2, (key, value) => map.set(key, value)),
    Set: (set = made(new Set())) => each(set, 1, (value) => set.add(value)),
    Error: (error = made(Object.assign(new (ERRORS[next()] ?? Error)(next()), { stack: next() }))) => each(error, 1, (cause) => define(error, 'cause', cause, false)),
    Array: () => filled(made(Object.assign([], { length: next() }))),
    Object: () => filled(made({})),
    Arguments: () => readers.Object(),
  };
  const take = () => readers[next()]();
  const root = take();
  each(ports, 1, (port) => ports.push(port));
  return root;
}

const structuredClone = (value, options) => deserialize(serialize(value, options?.transfer));

module.exports = { deserialize, detach, serialize, structuredClone };
