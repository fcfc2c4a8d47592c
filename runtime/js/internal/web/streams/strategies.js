// Queuing strategies: how much a stream holds before it pushes back.
'use strict';

const { coded, invalidType } = require('internal/errors');
const { defineInterface, isObject, showing, toCallback, toDictionary } = require('internal/web/idl');

/** A `size` of `undefined` counts each chunk as one. */
function readStrategy(strategy, usualMark, name = 'strategy') {
  const { highWaterMark = usualMark, size } = toDictionary(strategy, name);
  const mark = +highWaterMark;
  toCallback(size, `${name}.size`);
  if (!(mark >= 0)) throw coded(RangeError, 'ERR_INVALID_ARG_VALUE', `The property '${name}.highWaterMark' is invalid. Received ${mark}`);
  return { highWaterMark: mark, size };
}

function readMark(init) {
  if (!isObject(init)) throw invalidType('init', 'of type object', init);
  const { highWaterMark } = init;
  if (highWaterMark === undefined) throw coded(TypeError, 'ERR_MISSING_OPTION', 'init.highWaterMark is required');
  return +highWaterMark;
}

const BY_COUNT = { size: () => 1 };
const BY_LENGTH = { size: (chunk) => chunk.byteLength };

function defineStrategy(name, { size }) {
  class Strategy {
    #highWaterMark;

    constructor(init) {
      this.#highWaterMark = readMark(init);
    }

    get highWaterMark() {
      return this.#highWaterMark;
    }

    get size() {
      return size;
    }
  }
  Object.defineProperty(Strategy, 'name', { value: name });
  defineInterface(Strategy, showing('highWaterMark'));
  return Strategy;
}

module.exports = {
  readStrategy,
  ByteLengthQueuingStrategy: defineStrategy('ByteLengthQueuingStrategy', BY_LENGTH),
  CountQueuingStrategy: defineStrategy('CountQueuingStrategy', BY_COUNT),
};
