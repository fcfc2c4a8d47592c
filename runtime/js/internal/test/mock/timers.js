// `mock.timers`: a clock that only the test moves.
'use strict';

const timers = require('timers');
const promises = require('timers/promises');
const { checkArray, checkObject, checkType, coded, invalidValue, onAbort } = require('internal/errors');
const { keeper } = require('internal/test/mock/tracker');

const APIS = ['setTimeout', 'setInterval', 'setImmediate', 'Date', 'scheduler.wait', 'AbortSignal.timeout'];
const LONGEST_DELAY = 2 ** 31 - 1;

const invalidState = (message) => coded(Error, 'ERR_INVALID_STATE', `Invalid state: ${message}`);

function checkTime(time, name) {
  if (!(checkType(time, name, 'number') >= 0)) throw invalidValue(name, time, 'must be a non-negative number');
  return time;
}

/** The timers that wait, and the time. */
class Clock {
  #lastId = 0;
  /** The latest comes first. An entry stays when its timer is cleared or put off. */
  #agenda = [];
  /** By id. */
  waiting = new Map();

  constructor(now) {
    this.now = now;
  }

  /** An immediate has the `delay` -1. */
  add(callback, delay, args, repeats) {
    const timer = new Timeout(this, ++this.#lastId, () => callback.apply(timer, args), delay, repeats);
    return timer.refresh();
  }

  /** Puts a timer in the agenda for its time, after the older ones that have the same. */
  plan(timer) {
    const agenda = this.#agenda;
    let low = 0;
    for (let high = agenda.length; low < high; ) {
      const middle = (low + high) >> 1;
      if ((agenda[middle].due - timer.due || agenda[middle].timer.id - timer.id) > 0) low = middle + 1;
      else high = middle;
    }
    agenda.splice(low, 0, { timer, due: timer.due });
    this.waiting.set(timer.id, timer);
  }

  /** Each callback sees the time at which it was due. */
  advance(end) {
    while (this.#agenda.at(-1)?.due <= end) {
      const { timer, due } = this.#agenda.pop();
      if (due !== timer.due || !this.waiting.has(timer.id)) continue;
      this.now = Math.max(this.now, timer.due);
      timer.fire();
    }
    this.now = Math.max(this.now, end);
  }
}

class Timeout {
  #clock;
  #callback;
  #delay;
  #repeats;
  #isReferenced = true;

  constructor(clock, id, callback, delay, repeats) {
    this.#clock = clock;
    this.id = id;
    this.#callback = callback;
    this.#delay = delay;
    this.#repeats = repeats;
  }

  fire() {
    if (this.#repeats) {
      this.due += Math.max(1, this.#delay);
      this.#clock.plan(this);
    } else {
      this.close();
    }
    this.#callback();
  }

  refresh() {
    this.due = this.#clock.now + this.#delay;
    this.#clock.plan(this);
    return this;
  }

  close() {
    this.#clock.waiting.delete(this.id);
    return this;
  }

  hasRef() {
    return this.#isReferenced;
  }

  ref() {
    this.#isReferenced = true;
    return this;
  }

  unref() {
    this.#isReferenced = false;
    return this;
  }

  [Symbol.toPrimitive]() {
    return this.id;
  }

  [Symbol.dispose]() {
    this.close();
  }
}

const toDelay = (delay) => (delay > LONGEST_DELAY ? 1 : Math.max(0, +delay || 0));

function wait(clock, delay, value, options) {
  return new Promise((resolve, reject) => {
    let timer;
    const forget = onAbort(options?.signal, (error) => {
      timer?.close();
      reject(error);
    });
    if (options?.signal?.aborted) return;
    timer = clock.add(() => {
      forget();
      resolve(value);
    }, delay, []);
  });
}

async function* repeat(clock, delay, value, options) {
  let due = 0;
  let failure;
  let wake;
  const forget = onAbort(options?.signal, (error) => {
    failure = error;
    wake?.();
  });
  const timer = clock.add(() => {
    due++;
    wake?.();
  }, delay, [], true);
  try {
    for (; ; due--) {
      if (due === 0 && !failure) await new Promise((resolve) => (wake = resolve));
      if (failure) throw failure;
      yield value;
    }
  } finally {
    timer.close();
    forget();
  }
}

function mockDate(clock) {
  const now = () => clock.now;
  const overrides = { __proto__: null, now, isMock: true, toString: Date.toString.bind(Date) };
  return new Proxy(Date, {
    apply: (Real) => new Real(now()).toString(),
    construct: (Real, args, newTarget) => Reflect.construct(Real, args.length > 0 ? args : [now()], newTarget),
    get: (Real, key) => overrides[key] ?? Real[key],
  });
}

/** The `[object, key, value]` of each property that mocking `api` replaces. */
function replacementsFor(api, clock) {
  const everywhere = (kind, start) => {
    const realClear = timers[`clear${kind}`];
    const clear = (timer) => void (timer instanceof Timeout ? timer.close() : (typeof timer !== 'object' && clock.waiting.delete(Number(timer))) || realClear(timer));
    return [globalThis, timers].flatMap((object) => [[object, `set${kind}`, start], [object, `clear${kind}`, clear]]);
  };
  switch (api) {
    case 'setTimeout':
      return [
        ...everywhere('Timeout', (callback, delay, ...args) => clock.add(callback, toDelay(delay), args)),
        [promises, api, (delay, value, options) => wait(clock, toDelay(delay), value, options)],
      ];
    case 'setInterval':
      return [
        ...everywhere('Interval', (callback, delay, ...args) => clock.add(callback, toDelay(delay), args, true)),
        [promises, api, (delay, value, options) => repeat(clock, toDelay(delay), value, options)],
      ];
    case 'setImmediate':
      return [...everywhere('Immediate', (callback, ...args) => clock.add(callback, -1, args)), [promises, api, (value, options) => wait(clock, -1, value, options)]];
    case 'scheduler.wait':
      return [[promises.scheduler, 'wait', (delay, options) => wait(clock, toDelay(delay), undefined, options)]];
    case 'AbortSignal.timeout':
      return [[require('internal/abort').AbortSignal, 'timeout', (delay) => signalAfter(clock, toDelay(delay))]];
    default:
      return [[globalThis, 'Date', mockDate(clock)]];
  }
}

function signalAfter(clock, delay) {
  const controller = new (require('internal/abort').AbortController)();
  const { DOMException } = require('internal/dom-exception');
  clock.add(() => controller.abort(new DOMException('The operation was aborted due to timeout', 'TimeoutError')), delay, []);
  return controller.signal;
}

exports.MockTimers = class MockTimers {
  #clock;
  #undoings = [];

  get #enabled() {
    if (this.#clock === undefined) throw invalidState('You should enable MockTimers first by calling the .enable function');
    return this.#clock;
  }

  enable(options = {}) {
    const { apis = APIS, now = 0 } = checkObject(options, 'options');
    if (this.#clock !== undefined) throw invalidState('MockTimers is already enabled!');
    for (const api of checkArray(apis, 'options.apis')) if (!APIS.includes(api)) throw invalidValue('options.apis', api, `option ${api} is not supported`);
    if (apis.includes('Date') && Date.isMock) throw invalidState('Date is already being mocked!');
    this.#clock = new Clock(checkTime(now instanceof Date ? now.getTime() : now, 'options.now'));
    for (const [object, key, value] of [...new Set(apis)].flatMap((api) => replacementsFor(api, this.#clock))) {
      // Reading a lazy global makes it a plain one, which can be put back.
      void object[key];
      this.#undoings.push(keeper(object, key));
      object[key] = value;
    }
  }

  tick(milliseconds = 1) {
    this.#enabled.advance(this.#enabled.now + checkTime(milliseconds, 'time'));
  }

  runAll() {
    const clock = this.#enabled;
    clock.advance(clock.waiting.values().reduce((last, timer) => Math.max(last, timer.due), clock.now));
  }

  setTime(time = 0) {
    this.#enabled.now = checkTime(time, 'time');
  }

  reset() {
    for (const undo of this.#undoings.splice(0)) undo();
    this.#clock?.waiting.clear();
    this.#clock = undefined;
  }

  [Symbol.dispose]() {
    this.reset();
  }
};
