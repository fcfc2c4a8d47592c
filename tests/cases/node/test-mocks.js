// The mocks of `node:test`.
const { mock } = require('node:test');
const timers = require('node:timers/promises');

const add = mock.fn((a, b) => a + b, (a, b) => a * b, { times: 2 });
add.mock.mockImplementationOnce(() => 'once', 1);
console.log(add(2, 3), add(2, 3), add(2, 3), add.length, add.mock.calls.map((call) => [call.arguments, call.result]));

class Counter {
  #count = 1;
  get count() {
    return this.#count;
  }
  fail() {
    throw new Error('real');
  }
}
const counter = new Counter();
const fail = mock.method(counter, 'fail');
mock.getter(counter, 'count', () => 7);
try {
  counter.fail();
} catch {
  console.log(fail.mock.calls[0].error.message, fail.mock.calls[0].this === counter, counter.count);
}
const Made = mock.fn(Counter);
console.log(new Made() instanceof Counter, Made.mock.calls[0].target === Counter);
const settings = { level: 1 };
const level = mock.property(settings, 'level', 2);
settings.level += 1;
console.log(level.mock.accesses.map(({ type, value }) => `${type} ${value}`));
mock.reset();
console.log(counter.count, settings, counter.fail === Counter.prototype.fail);

const real = setTimeout;
mock.timers.enable({ now: 1000 });
const log = [];
setTimeout(() => log.push('late'), 30);
clearTimeout(setTimeout(() => log.push('cleared'), 1));
const interval = setInterval(() => log.push('interval'), 10);
setImmediate(() => log.push('immediate'));
timers.setTimeout(5, 'promised').then(console.log);
mock.timers.tick(25);
clearInterval(interval);
console.log(log, Date.now(), new Date().toISOString(), new Date(0) instanceof Date);
mock.timers.runAll();
console.log(log.at(-1), Date.now());
mock.timers.reset();
console.log(setTimeout === real, Date.now() > 1e12);
