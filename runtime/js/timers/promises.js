// Timers as promises.
'use strict';

const timers = require('timers');
const { checkOptions, checkSignal, checkType, onAbort } = require('internal/errors');

function settingsOf(options) {
  const { signal, ref = true } = checkOptions(options, { ref: 'boolean' });
  return { signal: checkSignal(signal), ref };
}

function wait(start, value, options) {
  return new Promise((resolve, reject) => {
    const { signal, ref } = settingsOf(options);
    const handle = start(() => {
      forget();
      resolve(value);
    });
    if (!ref) handle.unref();
    const forget = onAbort(signal, (error) => {
      handle.close();
      reject(error);
    });
  });
}

const checkDelay = (delay) => (delay === undefined ? delay : checkType(delay, 'delay', 'number'));
const setTimeout = (delay, value, options) => wait((done) => timers.setTimeout(done, checkDelay(delay)), value, options);
const setImmediate = (value, options) => wait(timers.setImmediate, value, options);

async function* setInterval(delay, value, options) {
  const { signal, ref } = settingsOf(options);
  checkDelay(delay);
  let due = 0;
  let failure;
  let wake;
  const forget = onAbort(signal, (error) => {
    failure = error;
    binding('loop').nextTick(() => interval.close());
    wake?.();
  });
  const interval = timers.setInterval(() => {
    due++;
    wake?.();
  }, delay);
  if (!ref) interval.unref();
  try {
    for (;;) {
      if (due === 0 && !failure) await new Promise((resolve) => (wake = resolve));
      if (due === 0) throw failure;
      due--;
      yield value;
    }
  } finally {
    interval.close();
    forget();
  }
}

const scheduler = { wait: (delay, options) => setTimeout(delay, undefined, options), yield: () => setImmediate() };

module.exports = { setTimeout, setImmediate, setInterval, scheduler };
