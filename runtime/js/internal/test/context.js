// What the function of a test or of a suite is given.
'use strict';

const process = require('process');
// A test may replace these with mocks.
const { clearTimeout, setTimeout } = require('timers');
const { checkInteger, checkNumber, checkObject, checkType, coded, invalidType } = require('internal/errors');
const { defineHook, defineTest } = require('internal/test/definition');
const { HOOK_KINDS } = require('internal/test/group');
const { Test, toMark } = require('internal/test/test');

/** How many assertions and subtests there are to be. */
class Plan {
  #expected;
  #wait;
  #actual = 0;
  #onReached;

  constructor(count, options = {}) {
    const { wait = false } = checkObject(options, 'options');
    if (typeof wait !== 'boolean' && typeof wait !== 'number') throw invalidType('options.wait', 'one of type boolean or number', wait);
    this.#expected = checkInteger(count, 'count', 0, 2 ** 32 - 1);
    this.#wait = wait;
  }

  count() {
    if (++this.#actual === this.#expected) this.#onReached?.();
  }

  async check() {
    if (this.#wait && this.#actual < this.#expected) {
      const { promise, resolve } = Promise.withResolvers();
      const timer = this.#wait === true ? undefined : setTimeout(resolve, this.#wait);
      this.#onReached = resolve;
      await promise;
      clearTimeout(timer);
    }
    if (this.#actual !== this.#expected) throw new Error(`plan expected ${this.#expected} assertions but received ${this.#actual}`);
  }
}

function waitFor(condition, interval, timeout) {
  const { promise, resolve, reject } = Promise.withResolvers();
  let lastFailure;
  let retry;
  let isOver = false;
  const deadline = setTimeout(() => {
    isOver = true;
    clearTimeout(retry);
    reject(new Error('waitFor() timed out', lastFailure));
  }, timeout);
  async function attempt() {
    try {
      resolve(await condition());
      clearTimeout(deadline);
    } catch (cause) {
      lastFailure = { cause };
      if (!isOver) retry = setTimeout(attempt, interval);
    }
  }
  attempt();
  return promise;
}

class SuiteContext {
  #test;

  constructor(test) {
    this.#test = test;
  }

  get signal() {
    return this.#test.abortion.signal;
  }

  get name() {
    return this.#test.name;
  }

  get filePath() {
    return this.#test.root.settings.file ?? this.#test.location?.file;
  }

  get fullName() {
    return this.#test.path.join(' > ') || this.#test.name;
  }

  get passed() {
    return this.#test.error === undefined;
  }

  /** No test is run again. */
  get attempt() {
    return 0;
  }

  diagnostic(message) {
    this.#test.diagnostics.push(message);
  }

  log(message, data) {
    const test = this.#test;
    test.root.emit('test:log', { name: test.name, nesting: Math.max(0, test.nesting), message: checkType(message, 'message', 'string'), data, ...test.location });
  }
}

class TestContext extends SuiteContext {
  #test;
  #assert;

  constructor(test) {
    super(test);
    this.#test = test;
  }

  static {
    for (const kind of HOOK_KINDS) {
      this.prototype[kind] = function add(body, options) {
        this.#test.addHook(defineHook(kind, body, options, add));
      };
    }
  }

  get error() {
    return this.#test.error ?? null;
  }

  get tags() {
    return [...this.#test.tags];
  }

  get workerId() {
    return Number(process.env.NODE_TEST_WORKER_ID) || undefined;
  }

  get assert() {
    return (this.#assert ??= require('internal/test/assertions').assertionsFor(this, () => this.#test.plan?.count()));
  }

  get mock() {
    return (this.#test.mock ??= new (require('internal/test/mock/tracker').MockTracker)());
  }

  plan(count, options) {
    if (this.#test.plan !== undefined) throw coded(Error, 'ERR_TEST_FAILURE', 'cannot set plan more than once');
    this.#test.plan = new Plan(count, options);
  }

  runOnly(value) {
    if (this.#test.root.settings.honoursOnly) this.#test.runsOnly = Boolean(value);
    else this.diagnostic("'only' and 'runOnly' require the --test-only command-line option.");
  }

  skip(message) {
    this.#test.skip = toMark(message) ?? true;
  }

  todo(message) {
    this.#test.todo = toMark(message) ?? true;
  }

  test(...args) {
    this.#test.plan?.count();
    return new Test(this.#test, defineTest(args, TestContext.prototype.test)).enqueue();
  }

  waitFor(condition, options = {}) {
    checkType(condition, 'condition', 'function');
    const { interval = 50, timeout = 1000 } = checkObject(options, 'options');
    return waitFor(condition, checkNumber(interval, 'options.interval', 0, 2 ** 31 - 1), checkNumber(timeout, 'options.timeout', 0, 2 ** 31 - 1));
  }
}

module.exports = { SuiteContext, TestContext };
