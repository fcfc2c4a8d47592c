// The events with which a `WebSocket` ends.
'use strict';

const { defineInterface } = require('internal/errors');
const { Event } = require('internal/event-target');

/** A class of events whose `fields`, each given with the function that converts it, come from the constructor's options. */
function defineEvent(name, fields) {
  class Detailed extends Event {
    #values = {};

    constructor(type, options = undefined) {
      super(type, options);
      for (const [key, convert] of Object.entries(fields)) this.#values[key] = convert(options?.[key]);
    }

    static {
      for (const key of Object.keys(fields)) Object.defineProperty(this.prototype, key, { configurable: true, get() { return this.#values[key]; } });
    }
  }
  defineInterface(Object.defineProperty(Detailed, 'name', { value: name }));
  return Detailed;
}

const toText = (value = '') => `${value}`;
const toCount = (value) => value >>> 0;

exports.CloseEvent = defineEvent('CloseEvent', { wasClean: Boolean, code: (value) => value & 0xffff, reason: toText });
exports.ErrorEvent = defineEvent('ErrorEvent', { message: toText, filename: toText, lineno: toCount, colno: toCount, error: (value) => value });
