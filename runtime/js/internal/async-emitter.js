// `EventEmitterAsyncResource`: an emitter whose listeners run in the async context that it was made in.
'use strict';

const { AsyncResource } = require('async_hooks');
const EventEmitter = require('events');
const { checkType } = require('internal/errors');

module.exports = class EventEmitterAsyncResource extends EventEmitter {
  #resource;

  constructor(given = undefined) {
    const options = typeof given === 'string' ? { name: given } : given;
    const name = new.target === EventEmitterAsyncResource ? checkType(options?.name, 'options.name', 'string') : options?.name || new.target.name;
    super(options);
    this.#resource = Object.defineProperty(new AsyncResource(name, options), 'eventEmitter', { value: this });
  }

  emit(name, ...args) {
    return this.#resource.runInAsyncScope(super.emit, this, name, ...args);
  }

  emitDestroy() {
    this.#resource.emitDestroy();
  }

  get asyncId() {
    return this.#resource.asyncId();
  }

  get triggerAsyncId() {
    return this.#resource.triggerAsyncId();
  }

  get asyncResource() {
    return this.#resource;
  }
};
