// The root of the tests that run in this process. It charges each uncaught error to a test, and ends when the loop has nothing left.
'use strict';

const process = require('process');
// A test may replace it with a mock.
const { setImmediate } = require('timers');
const { calls, pending } = require('internal/test/call');
const { failure, isFailure } = require('internal/test/failure');
const { Root } = require('internal/test/root');

/** The one that `test` and `suite` add to. */
let current;

function describeLateError(call, error, event) {
  const created = `This activity created the error "${typeof error === 'symbol' ? error.toString() : error?.stack?.split('\n')[0] ?? require('util').format('%s', error)}"`;
  if (call === undefined) return `Error: A resource generated asynchronous activity after the test ended. ${created} which triggered an ${event} event, caught by the test runner.`;
  const { label, location: { file = '', line, column } } = call.origin;
  const place = `${require('path').relative('.', file)}:${line}:${column}`;
  return `Error: ${label} at ${place} generated asynchronous activity after the test ended. ${created} and would have caused the test to fail, but instead triggered an ${event} event.`;
}

class Harness extends Root {
  /** What runs after the last hook. */
  teardown;
  #cleaning;
  #listeners = {
    uncaughtException: (error) => this.#charge(error, 'uncaughtException'),
    unhandledRejection: (error) => this.#charge(error, 'unhandledRejection'),
    beforeExit: () => this.#onEmptyLoop(),
  };

  constructor(settings) {
    super(settings);
    current = this;
  }

  /** An error that comes earlier, while the file is loading, ends the process as it would any other. */
  start() {
    for (const [name, listener] of Object.entries(this.#listeners)) process.on(name, listener);
    this.open();
  }

  #charge(error, event) {
    const call = calls.getStore();
    if (call?.isPending) call.end(isFailure(error) ? error : failure(error, event));
    else if (call !== undefined && call.origin === call.test && !call.test.isDone) call.test.cancel(failure(error, event));
    else this.complain(describeLateError(call, error, event));
  }

  /** The `after` hooks may have to close what keeps the loop alive. */
  onIdle() {
    super.onIdle();
    if (this.children.length > 0) setImmediate(() => this.isIdle && this.#cleanUp());
  }

  async #cleanUp() {
    this.#cleaning = true;
    await this.prepare();
    const error = await this.runHooks(this.hooks.after.splice(0));
    if (error) this.complain(`Error: ${error.message}: ${require('internal/inspect').inspect(error.cause)}`);
    this.#cleaning = false;
    if (this.settings.forceExit && this.isIdle) await this.#end();
  }

  #onEmptyLoop() {
    const stuck = [...pending].at(-1);
    if (stuck !== undefined) stuck.end(failure('Promise resolution is still pending but the event loop has already resolved', 'cancelledByParent'));
    else if (this.hooks.after.length > 0 && !this.#cleaning) this.#cleanUp();
    else return void this.#end();
    // This event comes again only if the loop has had something to do.
    setImmediate(() => {});
  }

  async #end() {
    if (!this.isIdle) this.complain('Error: A suite was still being declared when the event loop had nothing left to do.');
    for (const [name, listener] of Object.entries(this.#listeners)) process.off(name, listener);
    const error = await this.prepare();
    if (error && this.children.length === 0) this.complain(`Error: ${error.message}: ${require('internal/inspect').inspect(error.cause)}`);
    this.mock?.reset();
    if (binding('process').isLoaded('internal/test/snapshots')) require('internal/test/snapshots').writeAll();
    await this.teardown?.();
    this.finish();
  }
}

/** A file that is run by itself reports its own tests. */
function startAlone() {
  const { readSettings } = require('internal/test/settings');
  const harness = new Harness(readSettings());
  require('internal/test/outputs').startReporting(harness);
  const setup = harness.settings.globalSetupPath && require('internal/test/run').setUp(harness.settings.globalSetupPath);
  Promise.resolve(setup).then((teardown) => {
    harness.teardown = teardown || undefined;
    harness.start();
  });
  return harness;
}

/** The test or the suite that a new test or hook belongs to. */
function currentGroup() {
  const test = calls.getStore()?.test;
  return test !== undefined && test.root === current ? test : (current ?? startAlone());
}

module.exports = { Harness, currentGroup };
