// Deep equality, strict or loose.
'use strict';

const { brandOf, indexlessKeys, unwrap } = binding('values');
const bytes = binding('bytes');

const isObject = (value) => typeof value === 'object' && value !== null;
const isEnumerable = (object, key) => Object.prototype.propertyIsEnumerable.call(object, key);
const tagOf = (object) => Object.prototype.toString.call(object);

/** `open` has the pairs that are being compared, which a cycle takes to be equal. */
function isEqual(a, b, isStrict, open = new Map()) {
  // oxlint-disable-next-line eqeqeq
  if (!isObject(a) || !isObject(b)) return Object.is(a, b) || (!isStrict && !isObject(a) && !isObject(b) && a == b);
  if (a === b || open.get(a)?.has(b)) return true;
  if (tagOf(a) !== tagOf(b) || (isStrict && Object.getPrototypeOf(a) !== Object.getPrototypeOf(b))) return false;
  open.set(a, (open.get(a) ?? new Set()).add(b));
  const same = (x, y) => isEqual(x, y, isStrict, open);
  const keysOf = (object) => (ArrayBuffer.isView(object) ? indexlessKeys(object) : Reflect.ownKeys(object))
    .filter((key) => isEnumerable(object, key) && (isStrict || typeof key === 'string'));
  const keys = keysOf(a);
  const result = haveSameSlots(a, b, same) && keys.length === keysOf(b).length && keys.every((key) => isEnumerable(b, key) && same(a[key], b[key]));
  open.get(a).delete(b);
  return result;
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
  const brand = Array.isArray(a) ? 'Array' : brandOf(a);
  if (brand === 'Array') return a.length === b.length;
  if (brand !== brandOf(b)) return [brand, brandOf(b)].includes('Proxy');
  if (brand === 'Date') return Object.is(a.getTime(), b.getTime());
  if (brand === 'RegExp') return `${a}` === `${b}` && a.lastIndex === b.lastIndex;
  if (brand === 'Error') return ['name', 'message', 'cause', 'errors'].every((key) => same(a[key], b[key]));
  if (ArrayBuffer.isView(a) || brand.endsWith('ArrayBuffer')) return bytes.compare(a, b) === 0;
  if (brand === 'Set') return a.size === b.size && pairOff([...a.difference(b)], [...b.difference(a)], same);
  if (brand === 'Map') return a.size === b.size && haveSameEntries(a, b, same);
  if (a instanceof require('internal/url').URL) return a.href === b.href;
  return !['WeakMap', 'WeakSet', 'Promise'].includes(brand) && (isObject(unwrap(a)) || Object.is(unwrap(a), unwrap(b)));
}

exports.isEqual = isEqual;
