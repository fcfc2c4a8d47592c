// Splits fib(N) over two worker threads. Each has an engine of its own, and so warms up by itself:
//
//   upshift examples/parallel-fib.js 38
const { once } = require('node:events');
const { Worker, isMainThread, parentPort, workerData } = require('node:worker_threads');

const fib = (n) => (n < 2 ? n : fib(n - 1) + fib(n - 2));

async function main(n) {
  const halves = [n - 1, n - 2].map((half) => once(new Worker(__filename, { workerData: half }), 'message'));
  const [[a], [b]] = await Promise.all(halves);
  console.log(`fib(${n}) = ${a + b}`);
}

if (isMainThread) main(Number(process.argv[2] ?? 35));
else parentPort.postMessage(fib(workerData));
