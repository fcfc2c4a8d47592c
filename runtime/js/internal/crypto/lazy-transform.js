// Few hashes and ciphers are used as streams, so each becomes one only when its state as a stream is first asked for.
'use strict';

const { inherit } = require('internal/errors');
const { Transform } = require('internal/streams/duplex');

function LazyTransform(options) {
  this._options = options;
}
inherit(LazyTransform, Transform);

for (const name of ['_readableState', '_writableState']) {
  Object.defineProperty(LazyTransform.prototype, name, {
    configurable: true,
    get() {
      if (!Object.hasOwn(this, '_options')) return undefined;
      this._readableState = this._writableState = undefined;
      Transform.call(this, this._options);
      return this[name];
    },
    set(value) {
      Object.defineProperty(this, name, { value, writable: true, enumerable: true, configurable: true });
    },
  });
}

exports.LazyTransform = LazyTransform;
