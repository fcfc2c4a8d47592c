// A pool of asynchronous workers with retries, a channel, and an async generator. Nothing waits for a timer.
"use strict";
const { benchmark, mix, seeded } = require("./harness.js");

class Channel {
  #items = [];
  #readers = [];
  send(item) {
    if (this.#readers.length > 0) this.#readers.shift()(item);
    else this.#items.push(item);
  }
  receive() {
    return this.#items.length > 0 ? Promise.resolve(this.#items.shift()) : new Promise((wake) => this.#readers.push(wake));
  }
  async *[Symbol.asyncIterator]() {
    for (let item; (item = await this.receive()) !== null; ) yield item;
  }
}

const BUSY = new Error("busy");

function request(id, attempt) {
  return Promise.resolve(id)
    .then((value) => ((value + attempt) % 7 === 0 ? Promise.reject(BUSY) : value * 3))
    .then((value) => ({ id, value }));
}

async function withRetries(id) {
  for (let attempt = 0; ; attempt++) {
    try {
      return await request(id, attempt);
    } catch (error) {
      if (error !== BUSY) throw error;
    }
  }
}

async function worker(jobs, results) {
  for await (const job of jobs) {
    const parts = await Promise.all(job.map(withRetries));
    results.send(parts.reduce((sum, { value }) => sum + value, 0));
  }
}

benchmark({ name: "promises", rounds: 30, expected: 692275057 }, async () => {
  const next = seeded(5);
  const [jobs, results] = [new Channel(), new Channel()];
  const workers = Array.from({ length: 8 }, () => worker(jobs, results));
  for (let i = 0; i < 4000; i++) jobs.send(Array.from({ length: 1 + next(5) }, () => next(1000)));
  workers.forEach(() => jobs.send(null));
  Promise.all(workers).then(() => results.send(null));
  // The digest depends on the order of the results, and so on the order of the promise jobs.
  let digest = 0;
  for await (const sum of results) digest = mix(digest, sum);
  return digest;
});
