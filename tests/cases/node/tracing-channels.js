// A tracing channel publishes each step of an operation, and enters its stores.
const { AsyncLocalStorage } = require('node:async_hooks');
const tracing = require('node:diagnostics_channel').tracingChannel('work');

const steps = ['start', 'end', 'asyncStart', 'asyncEnd', 'error'];
const storage = new AsyncLocalStorage();
console.log(tracing.hasSubscribers);
tracing.subscribe(Object.fromEntries(steps.map((step) => [step, (context) => console.log(step, context)])));
tracing.start.bindStore(storage, ({ id }) => id);

console.log(tracing.traceSync((n) => n + storage.getStore(), { id: 1 }, null, 10));
tracing.traceCallback((done) => setImmediate(done, null, 'value'), -1, { id: 2 }, null, console.log);
tracing.tracePromise(() => Promise.reject('no'), { id: 3 }).catch(console.log);
