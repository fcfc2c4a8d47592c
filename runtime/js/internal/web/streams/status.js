// The promises `closed` and `ready`. Most are never asked for, so each is made when it first is.
'use strict';

const { ignore } = require('internal/web/idl');

/** A rejection of its promise never counts as unhandled. */
exports.Status = class Status {
  #outcome = 'pending';
  #makeReason;
  #resolvers;

  get isPending() {
    return this.#outcome === 'pending';
  }

  get promise() {
    if (this.#resolvers === undefined) {
      this.#resolvers = Promise.withResolvers();
      this.#settle();
    }
    return this.#resolvers.promise;
  }

  #settle() {
    if (this.#resolvers === undefined || this.isPending) return;
    if (this.#outcome === 'resolved') return this.#resolvers.resolve();
    this.#resolvers.promise.catch(ignore);
    this.#resolvers.reject(this.#makeReason());
  }

  /** From now on there is another promise, which is pending. */
  renew() {
    this.#outcome = 'pending';
    this.#resolvers = undefined;
  }

  resolve() {
    if (!this.isPending) return;
    this.#outcome = 'resolved';
    this.#settle();
  }

  reject(reason) {
    this.rejectWith(() => reason);
  }

  /** One that has settled is replaced. The reason is made only if the promise is. */
  rejectWith(makeReason) {
    if (!this.isPending) this.renew();
    this.#outcome = 'rejected';
    this.#makeReason = makeReason;
    this.#settle();
  }
};
