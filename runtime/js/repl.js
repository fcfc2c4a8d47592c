// A loop that reads, evaluates and prints, on any pair of streams.
'use strict';

const { Recoverable } = require('internal/repl/evaluate');
const { REPLServer, REPL_MODE_SLOPPY, REPL_MODE_STRICT, writer } = require('internal/repl/server');

module.exports = {
  REPLServer, REPL_MODE_SLOPPY, REPL_MODE_STRICT, Recoverable, writer,
  builtinModules: require('module').builtinModules.filter((name) => !name.startsWith('node:')),
  start: (...args) => new REPLServer(...args),
};
