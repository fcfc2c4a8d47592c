// A proxy is marked as one, and an iterator of a collection shows what is left of it without being used up.
const { inspect } = require('node:util');

const proxy = new Proxy({ a: 1 }, {});
console.log(proxy, [new Proxy(proxy, {})], { a: { b: { c: proxy } } });

const map = new Map([[1, 2], [3, 4], [5, 6]]);
const keys = map.keys();
keys.next();
map.delete(3);
console.log(keys);
console.log(keys.next().value, keys);
console.log(map.values(), map.entries(), new Set('a').values(), new Set('a').entries());
console.log(inspect(map.keys(), { maxArrayLength: 1 }), { a: { b: { c: map.keys() } } });
