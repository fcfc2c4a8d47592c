// Arrays, iterators and generators.
'use strict';

const { names, numbers, on, range, sized, users } = require('../inputs.js');

function* walk(list) {
  for (const item of list) yield item;
}

function* twice(list) {
  yield* walk(list);
  yield* list;
}

module.exports = {
  ...sized({
    'map-filter-reduce': on(users, (all) => all.filter((user) => user.active).map((user) => user.rating).reduce((a, b) => a + b, 0)),
    'find-last': on(users, (all) => all.findLast((user) => user.id === 1).id + all.findIndex((user) => user.id < 0)),
    'some-every': on(numbers, (list) => list.some((n) => n < 0) + list.every((n) => n >= 0)),
    'includes-number': on(numbers, (list, i) => list.includes(-i) + list.lastIndexOf(-1)),
    'includes-string': on(names, (list) => +list.includes('oak')),
    'flat': on((size) => range(size, (n) => [n, [n]]), (list) => list.flat(2).length),
    'flat-map': on(users, (all) => all.flatMap((user) => user.tags).length),
    'slice': on(names, (list) => list.slice(1, -1).length),
    'concat': on(names, (list) => [].concat(list, 'oak', list).length),
    'push-spread': on(names, (list) => ['oak'].push(...list)),
    'unshift-pop': on(numbers, (list) => list.unshift(list.pop())),
    'insert-remove': on(numbers, (list, i) => list.splice(2, 0, i).length + list.splice(5, 1).length),
    'copying-methods': on(numbers, (list, i) => list.with(0, i).toReversed().toSpliced(1, 1).length),
    'copy-within': on(numbers, (list) => list.copyWithin(0, 1).length),
    'sort-default': on(names, (list) => [...list].sort()[0].length),
    'sort-records': on(users, (all) => all.toSorted((a, b) => a.rating - b.rating)[0].id),
    'join-strings': on(names, (list) => list.join(', ').length),
    'from-set': on((size) => new Set(numbers(size)), (set) => Array.from(set).length),
    'grid': (size) => (i) => Array.from({ length: size }, () => new Array(4).fill(i)).length,
    'grow': (size) => (i) => {
      const list = [];
      for (let n = 0; n < size; n++) list.push(n + i);
      return list.length;
    },
    'entries-of': on(numbers, (list) => {
      let sum = 0;
      for (const [index, value] of list.entries()) sum += index ^ value;
      return sum;
    }),
    'spread-keys': (size) => () => [...Array(size).keys()].length,
    'yield-delegate': on(numbers, (list) => [...twice(list)].length),
    'iterator-chain': on(numbers, (list) => walk(list).drop(1).flatMap((n) => [n, n]).toArray().length),
  }),
  'swap-by-pattern': on(() => numbers(8), (list, i) => {
    [list[0], list[i & 7]] = [list[i & 7], list[0]];
    return list[0];
  }),
  'head-and-tail': on(() => numbers(8), ([head, ...tail]) => head + tail.length),
  'array-of': () => (i) => Array.of(i, 1, 2).length + Array.isArray(i),
};
