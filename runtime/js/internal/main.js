// Starting the program. `node.rs` calls these.
'use strict';

const script = binding('script');
const { getEnv, hasOptions, option, setEnv } = binding('process');
const Module = require('module');
const resolver = require('internal/resolve');

// A worker of a cluster reports to its primary, whatever its program does.
if (getEnv('NODE_UNIQUE_ID') !== undefined) require('cluster');

// The child of `--watch` names the files that it loads. Its own children do not.
const watchFd = getEnv('UPSHIFT_WATCH_FD');
if (watchFd !== undefined) {
  setEnv('UPSHIFT_WATCH_FD', undefined);
  resolver.onLoad = (file) => binding('fs').writeAll(undefined, Number(watchFd), `${JSON.stringify(file)}\n`);
}

const afterPreloads = (start) => (hasOptions() ? require('internal/startup').preload(start) : start());

/** Where there are hooks, they see the program's file as an import. */
exports.loadMain = (file) => {
  if (!resolver.hooks) return Module._load(file, null, true);
  const esm = require('internal/esm');
  return esm.start(esm.resolveRequest([esm.urlOf(find(file) ?? file)], ''));
};

function find(file) {
  try {
    return Module._resolveFilename(file, null, true);
  } catch (error) {
    if (error.code === 'MODULE_NOT_FOUND') return undefined;
    throw error;
  }
}

/** Returns false for a folder that has no main file. What is preloaded may change that, so then it throws instead. */
exports.runFile = (file) => {
  if (!hasOptions() && script.entryKind(file) === 'folder' && find(file) === undefined) return false;
  afterPreloads(() => (option('check') ? require('internal/startup').checkFile(Module._resolveFilename(file, null, true)) : Module.runMain(file)));
  return true;
};

/** For `--module`. */
exports.runModule = (file) => {
  if (script.entryKind(file) !== 'file') return false;
  afterPreloads(() => require('internal/esm').start(script.realpath(file), script.readSource(file)));
  return true;
};

exports.runRepl = () => afterPreloads(() => require('internal/repl/command').start());
exports.runCode = (code, name, printsResult) => afterPreloads(() => require('internal/given-code').run(code, name, printsResult));

exports.runCodeAndRepl = (code, name, printsResult) => afterPreloads(() => {
  const server = require('internal/repl/command').start();
  const { module: own, require: ownRequire } = server.context;
  require('internal/given-code').run(code, name, printsResult);
  Object.assign(server.context, { module: own, require: ownRequire });
});
