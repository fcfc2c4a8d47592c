// Common operations, on as many items as the command line says: scaling.js JOB COUNT
"use strict";

const count = (n, make) => Array.from({ length: n }, (_, i) => make(i));

// Each returns n, by way of the work.
const jobs = {
  Map(n) {
    const map = new Map();
    for (let i = 0; i < n; i++) map.set(`key${i}`, i);
    let deleted = 0;
    for (const key of map.keys()) deleted += map.delete(key);
    return deleted;
  },
  Set(n) {
    const items = count(n, (i) => ({ i }));
    const set = new Set(items);
    return items.filter((item) => set.delete(item)).length;
  },
  strings(n) {
    let text = "";
    for (let i = 0; i < n; i++) text += `${i},`;
    return text.split(",").length - 1;
  },
  sort: (n) => count(n, (i) => (i * 7919) % n).sort((a, b) => a - b)[n - 1] + 1,
  shift(n) {
    const queue = count(n, (i) => i);
    let last;
    while (queue.length > 0) last = queue.shift();
    return last + 1;
  },
  splice(n) {
    const list = [];
    for (let i = 0; i < n; i++) list.splice(i >> 1, 0, i);
    return list.length;
  },
  JSON: (n) => JSON.parse(JSON.stringify(count(n, (i) => ({ id: i, name: `item ${i}` })))).length,
  delete(n) {
    const object = {};
    for (let i = 0; i < n; i++) object[`key${i}`] = i;
    let deleted = 0;
    for (const key in object) deleted += delete object[key];
    return deleted;
  },
  BigInt(n) {
    const large = 10n ** BigInt(n) - 1n;
    return ((large * large) / large).toString().length;
  },
};

// The marks of seven iterations.
function time(job, n) {
  return count(7, () => {
    const start = performance.now();
    if (job(n) !== n) throw new Error(`${job.name} gave a wrong result`);
    return `@iteration ${start} ${performance.now() - start}`;
  });
}

const [name, size] = process.argv.slice(2);
// The same warm-up for every size.
time(jobs[name], 1e4);
console.log(time(jobs[name], Number(size)).join("\n"));
