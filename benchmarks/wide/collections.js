// Map, Set and their weak kin.
'use strict';

const { names, numbers, on, sized, users } = require('../inputs.js');

const map = (size) => new Map(names(size).map((name, index) => [name, index]));
const sets = (size) => [new Set(numbers(size)), new Set(numbers(size * 2).slice(size / 2))];

module.exports = {
  ...sized({
    'map-count': on(names, (words) => {
      const counts = new Map();
      for (const word of words) counts.set(word, (counts.get(word) ?? 0) + 1);
      return counts.size;
    }),
    'map-object-keys': on(users, (all) => new Map(all.map((user) => [user, user.id])).get(all[3])),
    'map-copy': on(map, (source) => new Map(source).size),
    'map-for-each': on(map, (source) => {
      let sum = 0;
      source.forEach((value) => (sum += value));
      return sum;
    }),
    'map-spread-values': on(map, (source) => [...source.values()].length),
    'map-to-object': on(map, (source) => Object.fromEntries(source).ash4),
    'map-group-by': on(users, (all) => Map.groupBy(all, (user) => user.home.floor).size),
    'set-unique': on(numbers, (list) => [...new Set(list)].length),
    'set-churn': on(sets, ([set], i) => set.add(-i).has(-i) + set.delete(-i)),
    'set-algebra': on(sets, ([a, b]) => a.union(b).size + a.intersection(b).size + a.isSubsetOf(b)),
    'weak-set-visit': on(users, (all) => {
      const seen = new WeakSet();
      for (const user of all) if (!seen.has(user)) seen.add(user);
      return +seen.has(all[0]);
    }),
  }),
  'weak-map-fresh-keys': on(() => new WeakMap(), (cache, i) => {
    const key = {};
    return cache.set(key, i).get(key);
  }),
  'weak-ref': on(() => new WeakRef(module), (reference) => +(reference.deref() === module)),
};
