// One set of functions meets new kinds of input in turn, so code that speculated on the last phase is wrong in the next.
"use strict";
const { benchmark, hashText, mix, seeded } = require("./harness.js");

function summarize(readings, weigh) {
  let [total, peak, skipped] = [0, -Infinity, 0];
  for (const reading of readings) {
    if (reading?.value === undefined) {
      skipped++;
      continue;
    }
    const value = weigh(Number(reading.value));
    total += value;
    if (value > peak) peak = value;
  }
  return `${total} ${peak} ${skipped}`;
}

class Sensor {
  constructor(raw) {
    this.raw = raw;
  }
  get value() {
    return this.raw - 500;
  }
}

const PHASES = [
  [(n) => ({ value: n }), (value) => value * 2],
  [(n) => ({ value: n / 8 }), (value) => value * 2.5],
  [(n) => ({ value: n * 2 ** 21 }), (value) => value + 1],
  [(n) => new Sensor(n), Math.abs],
  [(n) => (n % 5 === 0 ? null : { unit: "kPa", value: String(n) }), (value) => -value],
  [(n) => ({ [`channel${n % 9}`]: true, value: n }), (value) => value % 7],
];

const next = seeded(12);
const inputs = PHASES.map(([make]) => Array.from({ length: 2000 }, () => make(next(1000))));

benchmark({ name: "phases", rounds: 3, expected: 2131586432 }, () => {
  let digest = 0;
  PHASES.forEach(([, weigh], phase) => {
    for (let repeat = 0; repeat < 600; repeat++) digest = mix(digest, hashText(summarize(inputs[phase], weigh)));
  });
  return digest;
});
