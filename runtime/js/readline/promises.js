// `readline`, with promises.
'use strict';

const { nextTick } = binding('loop');
const readline = require('readline');
const { checkOptions } = require('internal/errors');

class Interface extends readline.Interface {
  _complete(text, callback) {
    Promise.try(() => this.completer(text)).then((result) => callback(null, result), callback);
  }
}
Interface.prototype.question = readline.Interface.prototype.question[Symbol.for('nodejs.util.promisify.custom')];

/** Moves of the cursor, which wait for `commit` unless `autoCommit` is set. */
class Readline {
  #stream;
  #commitsAlone;
  #waiting = '';

  constructor(stream, options) {
    this.#stream = stream;
    this.#commitsAlone = checkOptions(options, { autoCommit: 'boolean' }).autoCommit;
  }

  static {
    for (const name of ['cursorTo', 'moveCursor', 'clearLine', 'clearScreenDown']) {
      this.prototype[name] = function (...args) {
        const write = (codes) => (this.#commitsAlone ? nextTick(() => this.#stream.write(codes)) : (this.#waiting += codes));
        readline[name]({ write }, ...args);
        return this;
      };
    }
  }

  commit() {
    const codes = this.#waiting;
    this.rollback();
    return new Promise((resolve) => this.#stream.write(codes, resolve));
  }

  rollback() {
    this.#waiting = '';
    return this;
  }
}

module.exports = { Interface, Readline, createInterface: (...args) => new Interface(...args) };
