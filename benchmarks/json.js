// A service's traffic: orders are serialized, parsed, updated and serialized again.
"use strict";
const { benchmark, hashText, mix, seeded } = require("./harness.js");

const CITIES = ["Lisbon", "Zürich", "Nairobi", "São Paulo", "Oslo"];

function makeOrder(next, id) {
  return {
    id,
    paid: next(2) === 0,
    note: next(4) === 0 ? 'Leave at the "side" door\nand ring twice' : null,
    customer: { name: `customer-${next(5000)}`, address: { city: CITIES[next(5)], position: [next(9000) / 100, next(18000) / 100] } },
    lines: Array.from({ length: 1 + next(5) }, () => ({ sku: `SKU-${next(100000)}`, count: 1 + next(9), price: next(20000) / 100 })),
  };
}

benchmark({ name: "json", rounds: 30, expected: 1305982466 }, () => {
  const next = seeded(6);
  const orders = Array.from({ length: 1500 }, (_, id) => makeOrder(next, id));
  let digest = 0;
  for (const order of JSON.parse(JSON.stringify({ orders })).orders) {
    const total = order.lines.reduce((sum, line) => sum + line.count * line.price, 0);
    const reply = JSON.stringify({ ...order, total: Math.round(total) });
    digest = mix(digest, JSON.parse(reply).total + reply.length);
  }
  const report = JSON.stringify(orders.slice(0, 300), (key, value) => (key === "note" ? undefined : value), 2);
  const revived = JSON.parse(report, (key, value) => (key === "price" ? Math.round(value * 100) : value));
  return mix(digest, hashText(JSON.stringify(revived)));
});
