// Queries over records with the array methods: filtering, grouping, sorting, joining, and queues.
"use strict";
const { benchmark, hashText, mix, seeded } = require("./harness.js");

const REGIONS = ["north", "south", "east", "west", "centre"];
const TAGS = ["new", "sale", "bulk", "gift", "return", "rush"];

const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);
const median = (numbers) => numbers.toSorted((a, b) => a - b)[numbers.length >> 1];

// The largest value of each window, by a queue of the indices that can still be the largest.
function slidingMaxima(values, width) {
  const queue = [];
  return values.map((value, index) => {
    while (queue.length > 0 && values[queue.at(-1)] <= value) queue.pop();
    queue.push(index);
    if (queue[0] <= index - width) queue.shift();
    return values[queue[0]];
  });
}

benchmark({ name: "arrays", rounds: 30, expected: -2081517647 }, () => {
  const next = seeded(10);
  const sales = Array.from({ length: 12000 }, (_, id) => ({
    id,
    region: REGIONS[next(5)],
    amount: next(10000),
    tags: TAGS.filter(() => next(3) === 0),
  }));
  const kept = sales.filter(({ tags }) => !tags.includes("return"));
  const summary = Object.entries(Object.groupBy(kept, (sale) => sale.region)).map(([region, rows]) => {
    const amounts = rows.map((row) => row.amount);
    const best = [...rows].sort((a, b) => b.amount - a.amount || a.id - b.id).slice(0, 5);
    return [region, sum(amounts), median(amounts), ...best.map((row) => row.id)].join();
  });
  const tags = kept.flatMap((sale) => sale.tags).sort();
  const podium = [];
  for (const { amount } of sales) {
    const place = podium.findIndex((other) => other < amount);
    podium.splice(place < 0 ? podium.length : place, 0, amount);
    podium.length = Math.min(podium.length, 20);
  }
  const numbers = slidingMaxima(sales.map((sale) => sale.amount), 50).concat(podium, TAGS.map((tag) => tags.indexOf(tag)));
  return numbers.reduce(mix, hashText(summary.sort().join(";")));
});
