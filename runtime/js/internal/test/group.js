// What tests, suites and the root have in common: children, which start in order, run so many at once, and are reported in order.
'use strict';

const { Call } = require('internal/test/call');
const { failure } = require('internal/test/failure');

const HOOK_KINDS = ['before', 'after', 'beforeEach', 'afterEach'];

/** A child has `run()`, `isSelected`, `flush()`, `report(number)` and `isDone`. */
class Group {
  children = [];
  hooks = { before: [], after: [], beforeEach: [], afterEach: [] };
  /** The first failure. */
  error;
  /** Whether only those children run that have the option `only`, or a descendant that has it. */
  runsOnly = false;
  /** How many children have been reported, without those that were not selected. */
  reportedCount = 0;
  #isOpen = false;
  #started = 0;
  #running = 0;
  #flushed = 0;
  #idle;
  /** Of the `before` hooks that have been started. */
  #prepared;
  /** None of those is under way, and none has failed. */
  #isPrepared = true;

  constructor(parent, concurrency) {
    this.parent = parent;
    this.root = parent?.root ?? this;
    this.concurrency = concurrency ?? parent?.concurrency ?? 1;
  }

  get isIdle() {
    return this.#running === 0 && this.#started === this.children.length;
  }

  fail(error) {
    this.error ??= error;
  }

  add(child) {
    this.children.push(child);
    this.#startMore();
  }

  /** From now on its children may start. */
  open() {
    this.#isOpen = true;
    this.#startMore();
  }

  #startMore() {
    if (!this.#isOpen) return;
    while (this.#started < this.children.length && this.#running < this.concurrency) {
      this.#running++;
      this.children[this.#started++].run().then(() => {
        this.#running--;
        this.#startMore();
      });
    }
    if (this.isIdle) this.onIdle();
  }

  onIdle() {
    this.#idle?.resolve();
    this.#idle = undefined;
  }

  /** A promise, or nothing if all its children are done. */
  whenIdle() {
    return this.isIdle ? undefined : (this.#idle ??= Promise.withResolvers()).promise;
  }

  /** A `before` hook of what is already running starts at once. */
  addHook(hook) {
    this.hooks[hook.kind].push(hook);
    if (hook.kind === 'before' && this.hasBegun) this.prepare();
  }

  /** Runs those `before` hooks that have not run. Gives a promise of the failure of any, or nothing if it has had none. */
  prepare() {
    const hooks = this.hooks.before.splice(0);
    const run = (earlier) => earlier ?? this.runHooks(hooks);
    if (hooks.length === 0) return this.#prepared;
    const prepared = this.#isPrepared ? run() : this.#prepared.then(run);
    this.#prepared = prepared;
    this.#isPrepared = false;
    prepared.then((error) => (this.#isPrepared = this.#prepared === prepared && error === undefined));
    return this.#prepared;
  }

  /** Gives the first failure. Hooks that clean up all run in spite of one. */
  async runHooks(hooks) {
    let first;
    for (const hook of hooks) {
      const error = await new Call(this, hook).start(hook.body, this.context);
      if (error === undefined) continue;
      first ??= Object.assign(failure(error.cause, 'hookFailed'), { message: `failed running ${hook.kind} hook` });
      if (hook.kind.startsWith('before')) break;
    }
    return first;
  }

  /** Reports the children that are done, up to the first that is not. */
  flush() {
    for (; this.#flushed < this.children.length; this.#flushed++) {
      const child = this.children[this.#flushed];
      child.flush();
      if (!child.isDone) return;
      if (child.isSelected) child.report();
    }
  }
}

module.exports = { Group, HOOK_KINDS };
