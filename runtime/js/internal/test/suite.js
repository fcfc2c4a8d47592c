// A suite: a test whose function runs at once, and only declares its children.
'use strict';

const { Call, calls } = require('internal/test/call');
const { failure } = require('internal/test/failure');
const { Test } = require('internal/test/test');

exports.Suite = class Suite extends Test {
  #built;
  #call;

  get type() {
    return 'suite';
  }

  createContext() {
    return new (require('internal/test/context').SuiteContext)(this);
  }

  /** Its children may not wait for a parent that is a suite, since that runs them only once they are all declared. */
  enqueue() {
    if (this.skip === undefined) {
      const build = async () => this.body.call(this.context, this.context);
      this.#built = calls.run(new Call(this, this), build).catch((error) => this.fail(failure(error, 'testCodeFailure')));
    }
    return super.enqueue();
  }

  /** What is selected depends on all that is declared. */
  async declared() {
    await this.#built;
    for (const child of this.children) await child.declared?.();
  }

  async run() {
    await this.declared();
    return super.run();
  }

  cancel(error) {
    super.cancel(error);
    this.#call?.end(error);
  }

  async perform() {
    this.fail(await this.parent.prepare());
    const isSound = this.error === undefined;
    if (isSound) this.fail(await this.prepare());
    if (this.error === undefined) {
      this.hasBegun = true;
      this.open();
      this.#call = new Call(this, this);
      this.fail(await this.#call.start(() => this.whenIdle()));
    }
    await this.endChildren();
    if (isSound) this.fail(await this.runHooks(this.hooks.after));
  }
};
