// A module and a shared memory are posted to a worker. Each language wakes the other's waiters, and termination stops both
// a wait and a loop.
const { Worker, isMainThread, parentPort, workerData } = require('node:worker_threads');
const { once } = require('node:events');
const vm = require('node:vm');

const link = ({ module, memory }) => new WebAssembly.Instance(module, { env: { memory } }).exports;

async function main() {
  require('../../js/wasm/fixtures/assembler.js');
  const memory = new WebAssembly.Memory({ initial: 1, maximum: 2, shared: true });
  const module = compile({
    imports: [{ name: 'memory', memory: { initial: 1, maximum: 2, shared: true } }],
    functions: [
      { name: 'wait', type: 'i32 -> i32', body: 'local.get 0 i32.const 0 i64.const -1 memory.atomic.wait32 2 0' },
      { name: 'notify', type: 'i32 -> i32', body: 'local.get 0 i32.const 1 memory.atomic.notify 2 0' },
      { name: 'grow', type: '-> i32', body: 'i32.const 1 memory.grow 0' },
      { name: 'spin', type: '->', body: 'i32.const 12 i32.const 1 i32.store 2 0 loop void br 0 end' },
    ],
  });
  const own = link({ module, memory });
  const cells = new Int32Array(memory.buffer);
  const until = (isDone) => {
    while (!isDone()) Atomics.wait(cells, 9, 0, 1);
  };
  const start = (role) => new Worker(__filename, { workerData: { module, memory, role } });

  const waiter = start('waiter');
  await once(waiter, 'online');
  until(() => Atomics.notify(cells, 0) === 1);
  until(() => own.notify(4) === 1);
  console.log(...(await once(waiter, 'message')), memory.buffer.byteLength);
  console.log(await waiter.terminate());

  const spinner = start('spinner');
  await once(spinner, 'online');
  until(() => Atomics.load(cells, 3) === 1);
  console.log(await spinner.terminate());

  try {
    vm.runInNewContext('spin()', { ...own }, { timeout: 20 });
  } catch (error) {
    console.log(error.code, own.notify(0));
  }
}

if (isMainThread) {
  main();
} else {
  const { wait, grow, spin } = link(workerData);
  if (workerData.role === 'spinner') spin();
  parentPort.postMessage([wait(0), Atomics.wait(new Int32Array(workerData.memory.buffer), 1, 0), grow()]);
  wait(8);
}
