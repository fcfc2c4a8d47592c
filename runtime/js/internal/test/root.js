// The root of a run's tests. It counts their results, and is the source of the stream of events.
'use strict';

const { now } = binding('process');
const { Readable } = require('stream');
const { isCancellation } = require('internal/test/failure');
const { Group } = require('internal/test/group');

/** The words of the summary, by the names of the counts. */
const SUMMARY = { tests: 'tests', suites: 'suites', passed: 'pass', failed: 'fail', cancelled: 'cancelled', skipped: 'skipped', todo: 'todo' };

function kindOf({ skip, todo, details: { error } }) {
  if (skip) return 'skipped';
  if (todo) return 'todo';
  if (error === undefined) return 'passed';
  return isCancellation(error) ? 'cancelled' : 'failed';
}

/** `settings` has `namePatterns`, `skipPatterns`, `only`, `honoursOnly`, `timeout` and `concurrency`. */
exports.Root = class Root extends Group {
  id = 0;
  lastId = 0;
  nesting = -1;
  name = '<root>';
  path = [];
  tags = [];
  diagnostics = [];
  hasBegun = true;
  isDone = false;
  success = true;
  events = new Readable({ objectMode: true, highWaterMark: Number.MAX_SAFE_INTEGER, read() {} });
  onEvent = (event) => this.events.push(event);
  #counts = { tests: 0, failed: 0, passed: 0, cancelled: 0, skipped: 0, todo: 0, topLevel: 0, suites: 0 };
  #start = now();
  #context;
  abortion = new (require('internal/abort').AbortController)();

  constructor(settings) {
    super(undefined, settings.concurrency);
    this.settings = settings;
    this.timeout = settings.timeout;
    this.runsOnly = settings.only;
  }

  get context() {
    return (this.#context ??= new (require('internal/test/context').TestContext)(this));
  }

  announce() {}

  /** The suites around a test that has the option `only` now run nothing else. */
  noteOnly(test) {
    if (!this.settings.honoursOnly) return void test.diagnostics.push("'only' and 'runOnly' require the --test-only command-line option.");
    for (let group = test.parent; group?.type === 'suite' || group === this; group = group.parent) group.runsOnly = true;
  }

  emit(type, data) {
    if (this.isDone) return;
    if (type === 'test:pass' || type === 'test:fail') this.#count(data);
    this.events.emit(type, data);
    this.onEvent({ type, data });
  }

  #count(result) {
    const kind = kindOf(result);
    if (kind === 'failed' || kind === 'cancelled') this.success = false;
    if (result.nesting === 0) this.#counts.topLevel++;
    if (result.details.type === 'suite') return void this.#counts.suites++;
    this.#counts.tests++;
    this.#counts[kind]++;
  }

  /** A failure that is no test's. */
  complain(message) {
    this.success = false;
    this.diagnostics.push(message);
  }

  /** Ends the stream with the summary. */
  finish() {
    const duration = now() - this.#start;
    const say = (message) => this.emit('test:diagnostic', { nesting: 0, message, level: 'info' });
    const counts = this.#counts;
    this.flush();
    this.diagnostics.forEach((message) => this.emit('test:diagnostic', { nesting: 0, message, level: 'info', file: this.settings.file }));
    this.emit('test:plan', { nesting: 0, count: counts.topLevel });
    for (const [name, word] of Object.entries(SUMMARY)) say(`${word} ${counts[name]}`);
    say(`duration_ms ${Number(duration.toFixed(6))}`);
    this.emit('test:summary', { success: this.success, counts, duration_ms: duration, file: undefined });
    this.isDone = true;
    this.events.push(null);
  }
};
