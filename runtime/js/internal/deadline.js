// A timeout that is put off far more often than it expires. Putting it off moves no timer.
'use strict';

const loop = binding('loop');

exports.Deadline = class Deadline {
  #expire;
  #due = Infinity;
  #timerDue = Infinity;
  #token;

  constructor(expire) {
    this.#expire = expire;
  }

  /** 0 is never. */
  set(delay) {
    this.#due = delay > 0 ? loop.now() + delay : Infinity;
    if (this.#due < this.#timerDue) this.#arm();
  }

  clear() {
    this.#due = Infinity;
  }

  #arm() {
    this.stop();
    this.#token = loop.startTimer((this.#timerDue = Math.ceil(this.#due)), this.#ring, this);
    loop.setReferenced(this.#token, false);
  }

  #ring() {
    [this.#token, this.#timerDue] = [undefined, Infinity];
    if (this.#due <= loop.now()) this.#expire();
    else if (this.#due < Infinity) this.#arm();
  }

  stop() {
    if (this.#token !== undefined) loop.cancel(this.#token);
    [this.#token, this.#timerDue] = [undefined, Infinity];
  }
};
