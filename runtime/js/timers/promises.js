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

class Scheduler {
  constructor() {
    throw require('internal/errors').coded(TypeError, 'ERR_ILLEGAL_CONSTRUCTOR', 'Illegal constructor');
  }

  wait(delay, options) {
    return setTimeout(delay, undefined, options);
  }

  yield() {
    return setImmediate();
  }
}

const scheduler = Object.create(Scheduler.prototype);

module.exports = { setTimeout, setImmediate, setInterval, scheduler };
