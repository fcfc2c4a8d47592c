// State that a hook copies to each new resource follows timers, ticks, files and awaits, and stays apart between chains.
const hooks = require('async_hooks');
const STATE = Symbol('state');
const events = [];
const timers = new Set();
hooks.createHook({
  init(id, type, trigger, resource) {
    resource[STATE] = hooks.executionAsyncResource()[STATE];
    if (type === 'Timeout' && resource[STATE] === 'interval') events.push('init', timers.add(id).size);
  },
  before: (id) => timers.has(id) && events.push('before'),
  after: (id) => timers.has(id) && events.push('after'),
  destroy: (id) => timers.has(id) && events.push('destroy'),
}).enable();
const within = (state, body) => new hooks.AsyncResource('Chain').runInAsyncScope(() => {
  hooks.executionAsyncResource()[STATE] = state;
  return body();
});
async function chain() {
  const seen = [];
  for (const start of [setImmediate, process.nextTick, queueMicrotask, (done) => require('fs').stat('.', done)]) {
    await new Promise((resolve) => start(() => resolve(seen.push(hooks.executionAsyncResource()[STATE]))));
  }
  return seen.join();
}
let count = 0;
within('interval', () => setInterval(function () { if (++count === 2) clearInterval(this); }, 1));
Promise.all([within('a', chain), within('b', chain)]).then(console.log);
setTimeout(() => process.on('exit', () => console.log(events.join())), 50);
