// A vector loop stores under a mask by writing the other lanes back. In shared memory, that would undo another thread's writes.
const { Worker, isMainThread, workerData } = require('node:worker_threads');

const ROUNDS = 100_000;
const LENGTH = 64;
const COUNTER = 20;

function clearNegatives(values) {
  for (let k = 0; k < LENGTH; k++) if (values[k] < 0) values[k] = 0;
}

if (isMainThread) {
  const values = new Int32Array(new SharedArrayBuffer(4 * LENGTH + 4));
  new Worker(__filename, { workerData: values }).on('exit', () => console.log(values[COUNTER] === ROUNDS, values[3]));
  for (let round = 0; round < 20_000 || Atomics.load(values, LENGTH) === 0; round++) {
    values[3] = -1;
    clearNegatives(values);
  }
} else {
  for (let round = 0; round < ROUNDS; round++) Atomics.add(workerData, COUNTER, 1);
  Atomics.store(workerData, LENGTH, 1);
}
