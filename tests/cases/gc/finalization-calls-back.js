// A registry calls back for a target that has died, and for no other, on the main thread and in a worker.
// flags: --expose-gc
const { Worker, isMainThread, parentPort } = require('worker_threads');
const say = isMainThread ? console.log : (line) => parentPort.postMessage(`worker: ${line}`);
const nextTask = () => new Promise((resolve) => setTimeout(resolve, 1));

const heard = [];
const registry = new FinalizationRegistry((held) => heard.push(held));
const kept = {};
function register() {
  const target = {};
  registry.register(target, 'dead');
  registry.register(kept, 'kept');
  registry.register({}, 'unregistered', kept);
  registry.unregister(kept);
  return new WeakRef(target);
}

async function main() {
  const ref = register();
  gc();
  say(`in its task: ${typeof ref.deref()}`);
  await nextTask();
  gc();
  say(`in a later one: ${typeof ref.deref()}, heard [${heard}]`);
  await nextTask();
  say(`heard [${heard}]`);
  if (isMainThread) new Worker(__filename).on('message', console.log);
}
main();
