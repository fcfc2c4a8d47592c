// A test, from its place in the queue to its report.
'use strict';

const { now } = binding('process');
const { Call } = require('internal/test/call');
const { failure, isCancellation } = require('internal/test/failure');
const { Group } = require('internal/test/group');
const { isSelected } = require('internal/test/selection');

/** `skip` and `todo` are `true` or a reason. */
const toMark = (given) => (typeof given === 'string' ? given || true : Boolean(given) || undefined);

class Test extends Group {
  /** Whether it runs at all. It is decided when its turn comes. */
  isSelected;
  hasBegun = false;
  isDone = false;
  duration = 0;
  diagnostics = [];
  plan;
  mock;
  #isAnnounced = false;
  #done = Promise.withResolvers();
  #abortion;
  #call;
  #context;

  constructor(parent, definition) {
    super(parent, definition.concurrency);
    this.id = ++this.root.lastId;
    this.nesting = parent.nesting + 1;
    this.name = definition.name;
    this.body = definition.body;
    this.location = definition.location;
    this.signal = definition.signal;
    this.only = Boolean(definition.only);
    this.skip = toMark(definition.skip);
    this.todo = toMark(definition.todo) ?? parent.todo;
    this.tags = [...new Set([...parent.tags, ...definition.tags])];
    this.timeout = definition.timeout ?? parent.timeout;
    this.expectation = definition.expectation ?? parent.expectation;
    if (definition.plan !== undefined) this.context.plan(definition.plan);
  }

  get type() {
    return 'test';
  }

  get label() {
    return `Test "${this.name}"`;
  }

  /** The names of its ancestors and its own. */
  get path() {
    return [...this.parent.path, this.name];
  }

  get context() {
    return (this.#context ??= this.createContext());
  }

  createContext() {
    return new (require('internal/test/context').TestContext)(this);
  }

  /** It is aborted when the test is over. */
  get abortion() {
    if (this.#abortion === undefined) this.#abortion = new (require('internal/abort').AbortController)();
    if (this.isDone) this.#abortion.abort();
    return this.#abortion;
  }

  /** Puts it in its parent's queue. The promise is of its end. */
  enqueue() {
    const { parent, root } = this;
    if (this.only) root.noteOnly(this);
    this.emit('test:enqueue', { type: this.type });
    if (parent.isDone) {
      this.fail(failure('test could not be started because its parent finished', 'parentAlreadyFinished'));
      Object.assign(this, { parent: root, nesting: 0 });
    }
    this.parent.add(this);
    return this.#done.promise;
  }

  /** Ends it early. One that has not begun never will. */
  cancel(error) {
    if (this.isDone) return;
    this.fail(error);
    this.#call?.end(error);
  }

  async run() {
    const start = now();
    this.isSelected = isSelected(this);
    if (this.isSelected) this.emit('test:dequeue', { type: this.type });
    if (this.isSelected && this.skip === undefined) await this.perform();
    this.duration = now() - start;
    this.#finish();
  }

  #inherited(kind) {
    const lists = [];
    for (let group = this.parent; group !== undefined; group = group.parent) lists.push(group.hooks[kind]);
    return (kind === 'beforeEach' ? lists.reverse() : lists).flat();
  }

  async perform() {
    const preparing = this.parent.prepare();
    if (preparing !== undefined) this.fail(await preparing);
    if (this.error !== undefined) return;
    const beforeEach = this.#inherited('beforeEach');
    if (beforeEach.length > 0) this.fail(await this.runHooks(beforeEach));
    if (this.error === undefined) {
      this.hasBegun = true;
      this.open();
      this.#call = new Call(this, this);
      this.fail(await this.#call.start(this.body, this.context, () => this.#awaitRest()));
    }
    await this.endChildren();
    this.#judgeExpectation();
    const cleanups = [...this.#inherited('afterEach'), ...this.hooks.after];
    if (cleanups.length > 0) this.fail(await this.runHooks(cleanups));
  }

  async #awaitRest() {
    this.fail(await this.prepare());
    await this.whenIdle();
    await this.plan?.check();
  }

  /** What has not finished by now is cancelled. */
  async endChildren() {
    if (this.error !== undefined) this.#abortion?.abort(this.error.cause instanceof Error ? this.error.cause : undefined);
    if (!this.isIdle) {
      for (const child of this.children) child.cancel(failure('test did not finish before its parent and was cancelled', 'cancelledByParent'));
      this.open();
      await this.whenIdle();
    }
    const count = this.children.filter((child) => child.isSelected && child.error !== undefined && !child.todo && !child.skip).length;
    if (count > 0) this.fail(failure(`${count} subtest${count > 1 ? 's' : ''} failed`, 'subtestsFailed'));
  }

  #judgeExpectation() {
    const { error, expectation } = this;
    if (expectation === undefined || this.skip || isCancellation(error)) return;
    if (error === undefined) return void (this.children.length === 0 && this.fail(failure('test was expected to fail but passed', 'expectedFailure')));
    try {
      require('assert').throws(() => {
        throw error.cause;
      }, expectation.match);
      this.error = undefined;
    } catch (mismatch) {
      this.error = failure(mismatch, 'testCodeFailure');
    }
  }

  #finish() {
    this.isDone = true;
    this.#abortion?.abort();
    try {
      this.mock?.reset();
    } catch (error) {
      this.fail(failure(error, 'testCodeFailure'));
    }
    if (this.isSelected) this.emit('test:complete', this.#result({ passed: this.error === undefined }));
    this.root.flush();
    this.#done.resolve();
  }

  emit(type, fields) {
    this.root.emit(type, { name: this.name, nesting: this.nesting, testId: this.id, parentId: this.parent.id, tags: this.tags, ...fields, ...this.location });
  }

  #result(more) {
    const { error, parent, skip, todo, expectation } = this;
    const classname = parent.path.length > 0 ? { classname: parent.path.join('.') } : undefined;
    const mark = skip ? { skip } : todo ? { todo } : expectation && { expectFailure: expectation.label };
    const details = { duration_ms: this.duration, type: this.type, ...(error && { error }), ...classname, ...more };
    return { testNumber: parent.reportedCount + 1, details, ...classname, ...mark };
  }

  /** Says that its report begins, which is before that of its first child. */
  announce() {
    if (this.#isAnnounced) return;
    this.#isAnnounced = true;
    this.parent.announce();
    this.emit('test:start');
  }

  report() {
    const { nesting, location, root } = this;
    this.announce();
    if (this.reportedCount > 0) root.emit('test:plan', { nesting: nesting + 1, count: this.reportedCount, ...location });
    this.emit(this.error === undefined ? 'test:pass' : 'test:fail', this.#result());
    this.parent.reportedCount++;
    for (const message of this.diagnostics) root.emit('test:diagnostic', { nesting, message, level: 'info', ...location });
  }
}

module.exports = { Test, toMark };
