// Map, Set and WeakMap: an LRU cache, searches of a graph of objects, and counts by string key.
"use strict";
const { benchmark, mix, seeded } = require("./harness.js");

class Cache {
  #entries = new Map();
  misses = 0;
  constructor(capacity) {
    this.capacity = capacity;
  }
  get(key, compute) {
    let value = this.#entries.get(key);
    if (value === undefined) {
      this.misses++;
      value = compute(key);
      if (this.#entries.size === this.capacity) this.#entries.delete(this.#entries.keys().next().value);
    } else {
      this.#entries.delete(key);
    }
    this.#entries.set(key, value);
    return value;
  }
}

function distancesFrom(start, neighbours) {
  const distances = new Map([[start, 0]]);
  // A Map's iterator sees the entries that are added meanwhile, so the map is its own queue.
  for (const [node, distance] of distances) {
    for (const neighbour of neighbours.get(node)) {
      if (!distances.has(neighbour)) distances.set(neighbour, distance + 1);
    }
  }
  return distances;
}

benchmark({ name: "collections", rounds: 30, expected: 648461056 }, () => {
  const next = seeded(4);
  const cache = new Cache(256);
  let digest = 0;
  for (let i = 0; i < 40000; i++) digest = mix(digest, cache.get(next(1 + next(1000)), (key) => key * key));

  const nodes = Array.from({ length: 3000 }, (_, id) => ({ id }));
  const neighbours = new WeakMap(nodes.map((node) => [node, new Set()]));
  for (let i = 0; i < 9000; i++) neighbours.get(nodes[next(3000)]).add(nodes[next(3000)]);
  const counts = new Map();
  for (const start of nodes.slice(0, 10)) {
    distancesFrom(start, neighbours).forEach((distance, node) => {
      const key = `${distance}:${node.id % 50}`;
      counts.set(key, (counts.get(key) ?? 0) + 1);
    });
  }
  return [...counts.values()].reduce(mix, mix(digest, cache.misses));
});
