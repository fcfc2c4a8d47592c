// `process.binding`, for the four tables that packages still read. The rest are Node's internals.
'use strict';

const { notImplemented } = require('internal/errors');

const TYPE_TESTS = `isAnyArrayBuffer isArrayBuffer isArrayBufferView isAsyncFunction isDataView isDate isExternal isMap isMapIterator isNativeError
  isPromise isRegExp isSet isSetIterator isTypedArray isUint8Array`.split(/\s+/);

const TABLES = {
  __proto__: null,
  buffer: () => ({ kMaxLength: require('buffer').kMaxLength, kStringMaxLength: require('buffer').kStringMaxLength }),
  constants: () => ({ os: require('os').constants, fs: require('fs').constants, crypto: require('crypto').constants, zlib: require('zlib').constants }),
  /** Packages want only its keys. */
  natives: () => Object.fromEntries(require('module').builtinModules.map((name) => [name, undefined])),
  util: () => Object.fromEntries(TYPE_TESTS.map((name) => [name, require('util/types')[name]])),
};

exports.binding = (name) => {
  require('internal/deprecations').warnIfPending('DEP0111');
  if (!(name in TABLES)) throw notImplemented(`process.binding('${name}')`);
  return TABLES[name]();
};
