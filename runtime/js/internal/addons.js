// `process.dlopen`, and the parts of Node-API that are simplest in JavaScript.
'use strict';

const { coded } = require('internal/errors');
const { option } = binding('process');

const RTLD_LAZY = 1;

exports.dlopen = (...args) => {
  if (!option('addons')) throw coded(Error, 'ERR_DLOPEN_DISABLED', 'Cannot load native addon because loading addons is disabled.');
  if (args.length < 2) throw coded(TypeError, 'ERR_MISSING_ARGS', 'process.dlopen needs at least 2 arguments');
  const [target, filename, flags = RTLD_LAZY] = args;
  binding('addons').load(target, filename, flags);
};

exports.symbolFor = Symbol.for;

exports.fileUrl = (filename) => require('url').pathToFileURL(filename).href;

/** Before Node-API 10, what the callback of a thread-safe function throws is by default only warned of. */
exports.throwFromOldCallback = (error) => {
  if (option('force-node-api-uncaught-exceptions-policy')) throw error;
  const advice = 'With --force-node-api-uncaught-exceptions-policy, it would be an uncaught exception.';
  require('process').emitWarning(`Uncaught Node-API callback exception detected. ${advice}`, 'DeprecationWarning', 'DEP0168');
};
