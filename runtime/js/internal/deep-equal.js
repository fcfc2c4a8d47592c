// Deep equality, strict or loose.
'use strict';

const { brandOf, comparePlain, indexlessKeys, isPlainArray, unwrap } = binding('values');
const bytes = binding('bytes');
const { isLoaded } = binding('process');

const isObject = (value) => typeof value === 'object' && value !== null;
const isEnumerable = (object, key) => Object.prototype.propertyIsEnumerable.call(object, key);
const tagOf = (object) => Object.prototype.toString.call(object);

/** The library's classes that keep their state private: each one's module, its name, and what tells two apart. */
const PRIVATE_STATE = [
  ['internal/url', 'URL', (url) => url.href],
  ['internal/key-object', 'KeyObject', (key) => require('internal/key-object').describe(key)],
  ['internal/webcrypto/key', 'CryptoKey', (key) => require('internal/key-object').describe(key)],
  ['internal/event-target', 'Event', (event) => [event.type, event.bubbles, event.cancelable, event.composed, event.defaultPrevented, event.detail]],
  ['internal/abort', 'AbortSignal', (signal) => [signal.aborted, signal.reason]],
  ['internal/encoding', 'TextDecoder', (decoder) => [decoder.encoding, decoder.fatal, decoder.ignoreBOM]],
];

function privateStateOf(object) {
  if (Object.getPrototypeOf(object) === Object.prototype) return undefined;
  return PRIVATE_STATE.find(([module, name]) => isLoaded(module) && object instanceof require(module)[name])?.[2](object);
}

/** A proxy has none of its target's slots, but those of an error are properties. */
function kindOf(object) {
  if (Array.isArray(object)) return 'Array';
  const brand = brandOf(object);
  if (brand !== 'Proxy') return brand;
  return object instanceof Error ? 'Error' : 'Object';
}

/** `open` has the objects that are being compared: the left with their partners, and the right. Cycles must close together. */
function isEqual(a, b, isStrict, comparesPrototypes = isStrict, open = undefined) {
  // oxlint-disable-next-line eqeqeq
  if (!isObject(a) || !isObject(b)) return Object.is(a, b) || (!isStrict && !isObject(a) && !isObject(b) && a == b);
  if (a === b) return true;
  if (open !== undefined && (open.left.has(a) || open.right.has(b))) return open.left.get(a) === b;
  // What is strictly equal is loosely so too.
  const plain = comparePlain(a, b);
  if (plain === true || (plain === false && isStrict)) return plain;
  return areObjectsEqual(a, b, isStrict, comparesPrototypes, open ?? { left: new Map(), right: new Set() });
}

function areObjectsEqual(a, b, isStrict, comparesPrototypes, open) {
  if (tagOf(a) !== tagOf(b) || (comparesPrototypes && Object.getPrototypeOf(a) !== Object.getPrototypeOf(b))) return false;
  open.left.set(a, b);
  open.right.add(b);
  const same = (x, y) => isEqual(x, y, isStrict, comparesPrototypes, open);
  const areLists = isPlainArray(a) && isPlainArray(b);
  const result = areLists ? haveSameElements(a, b, same) : haveSameSlots(a, b, same) && haveSameProperties(a, b, same, isStrict);
  open.left.delete(a);
  open.right.delete(b);
  return result;
}

function haveSameElements(a, b, same) {
  let index = 0;
  while (a.length === b.length && index < a.length && same(a[index], b[index])) index++;
  return index === a.length && index === b.length;
}

function keysOf(object, isStrict) {
  if (ArrayBuffer.isView(object)) return indexlessKeys(object).filter((key) => isEnumerable(object, key) && (isStrict || typeof key === 'string'));
  const symbols = isStrict ? Object.getOwnPropertySymbols(object) : [];
  return symbols.length > 0 ? Object.keys(object).concat(symbols.filter((key) => isEnumerable(object, key))) : Object.keys(object);
}

function haveSameProperties(a, b, same, isStrict) {
  const keys = keysOf(a, isStrict);
  const others = keysOf(b, isStrict);
  return keys.length === others.length && keys.every((key, index) => (key === others[index] || isEnumerable(b, key)) && same(a[key], b[key]));
}

/** Whether each item has a partner of its own among the others. */
function pairOff(items, others, same) {
  return items.every((item) => {
    const index = others.findIndex((other) => same(item, other));
    return index >= 0 && others.splice(index, 1);
  });
}

/** No two values are compared twice, or nested maps would take exponential time. */
function haveSameEntries(a, b, same) {
  const differing = new Set(a.keys().filter((key) => !b.has(key) || !same(a.get(key), b.get(key))));
  const unmatched = (map) => [...map].filter(([key]) => differing.has(key) || !a.has(key));
  return pairOff(unmatched(a), unmatched(b), (x, y) => !Object.is(x[0], y[0]) && same(x[0], y[0]) && same(x[1], y[1]));
}

function haveSameSlots(a, b, same) {
  const brand = kindOf(a);
  if (brand !== kindOf(b)) return false;
  if (brand === 'Array') return a.length === b.length;
  if (brand === 'Date') return Object.is(Date.prototype.getTime.call(a), Date.prototype.getTime.call(b));
  if (brand === 'RegExp') return a.source === b.source && a.flags === b.flags && a.lastIndex === b.lastIndex;
  if (brand === 'Error') {
    return Object.hasOwn(a, 'cause') === Object.hasOwn(b, 'cause') && ['name', 'message', 'cause', 'errors'].every((key) => same(a[key], b[key]));
  }
  if (brand === 'TypedArray' && tagOf(a).includes('Float')) return a.length === b.length && a.every((number, index) => same(number, b[index]));
  if (ArrayBuffer.isView(a) || brand.endsWith('ArrayBuffer')) return bytes.compare(a, b) === 0;
  if (brand === 'Set') return a.size === b.size && pairOff([...a.difference(b)], [...b.difference(a)], same);
  if (brand === 'Map') return a.size === b.size && haveSameEntries(a, b, same);
  if (brand === 'Object') return same(privateStateOf(a), privateStateOf(b));
  return !['WeakMap', 'WeakSet', 'Promise'].includes(brand) && (isObject(unwrap(a)) || Object.is(unwrap(a), unwrap(b)));
}

/** Whether the items of `part` all have partners in `whole`, in order. */
function isSubsequence(whole, part, same) {
  let next = 0;
  for (let index = 0; index < whole.length && next < part.length; index++) if (same(whole[index], part[next])) next++;
  return next === part.length;
}

const elementsOf = (list) => (isPlainArray(list) ? list : Object.keys(list).filter((key) => `${key >>> 0}` === key).map((key) => list[key]));
const bytesOf = (view) => (ArrayBuffer.isView(view) ? new Uint8Array(view.buffer, view.byteOffset, view.byteLength) : new Uint8Array(view));

function includesSlots(a, b, same) {
  const brand = kindOf(a);
  if (brand !== kindOf(b)) return false;
  if (brand === 'Array') return a.length >= b.length && isSubsequence(elementsOf(a), elementsOf(b), same);
  if (brand === 'TypedArray') return isSubsequence(a, b, same);
  if (brand === 'DataView' || brand.endsWith('ArrayBuffer')) return isSubsequence(bytesOf(a), bytesOf(b), same);
  if (brand === 'Set') return pairOff([...b.difference(a)], [...a.difference(b)], (part, whole) => same(whole, part));
  if (brand === 'Map') {
    const isMatched = ([key]) => a.has(key) && b.has(key) && same(a.get(key), b.get(key));
    const [wholes, parts] = [a, b].map((map) => [...map].filter((entry) => !isMatched(entry)));
    return pairOff(parts, wholes, (part, whole) => same(whole[0], part[0]) && same(whole[1], part[1]));
  }
  if (brand !== 'Error') return haveSameSlots(a, b, (x, y) => isEqual(x, y, true));
  const isAsked = (key) => b[key] !== undefined && (key !== 'message' || b[key] !== '');
  return (Object.hasOwn(a, 'cause') || !Object.hasOwn(b, 'cause')) && ['name', 'message', 'cause', 'errors'].filter(isAsked).every((key) => same(a[key], b[key]));
}

/** Whether `a` has all that `b` has. `open` has the partners of each object of `b` that is being compared. */
function includes(a, b, open = new Map()) {
  if (!isObject(a) || !isObject(b) || a === b) return Object.is(a, b);
  const partners = open.getOrInsertComputed(b, () => new Set());
  if (partners.has(a)) return true;
  partners.add(a);
  const same = (x, y) => includes(x, y, open);
  const keys = Array.isArray(b) ? indexlessKeys(b).filter((key) => isEnumerable(b, key)) : keysOf(b, true);
  const result = tagOf(a) === tagOf(b) && includesSlots(a, b, same) && keys.every((key) => isEnumerable(a, key) && same(a[key], b[key]));
  partners.delete(a);
  return result;
}

module.exports = { includes, isEqual };
