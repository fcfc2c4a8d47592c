// A worker's start and its failure. `worker.rs` calls these.
'use strict';

const process = require('process');
const threads = require('worker_threads');
const { defineLazy } = require('internal/errors');
const { receive, wrap } = require('internal/port');

let parent;

/** What the parent writes to `worker.stdin`, or nothing. The real standard input is the main thread's. */
function createInput(port) {
  const stream = new (require('stream').Readable)({
    read() {
      if (port) port.once('message', (chunk) => stream.push(chunk));
      else stream.push(null);
    },
  });
  return stream;
}

exports.main = (handle) => {
  parent = wrap(handle);
  const { code, file, workerData, env, argv, execArgv, threadName, tracksFiles, captured, environmentData, port, input } = receive(parent).message;
  Object.assign(threads, { workerData, threadName, parentPort: port });
  process.execArgv = execArgv;
  defineLazy(process, { stdin: () => createInput(input) });
  exports.tracksFiles = tracksFiles;
  for (const [key, value] of environmentData) threads.setEnvironmentData(key, value);
  for (const name of Object.keys(process.env)) delete process.env[name];
  Object.assign(process.env, env);
  process.argv.push(file ?? '[worker eval]', ...argv);
  if (captured.length > 0) require('internal/stdio');
  for (const name of captured) {
    process[name] = new (require('stream').Writable)({ write: (chunk, _, callback) => callback(parent.postMessage([name, chunk])) });
  }
  parent.postMessage(['online']);
  const main = require('internal/main');
  if (code !== undefined) main.runCode(code, '[worker eval]', false);
  else if (file.startsWith('data:')) binding('script').startModule(file);
  else if (!main.runFile(file)) throw Object.assign(new Error(`Cannot find module '${file}'`), { code: 'MODULE_NOT_FOUND' });
};

/** The clone of an error lacks its own properties, so they go beside it. */
exports.fail = (error) => {
  const isPlain = ([, value]) => typeof value !== 'function' && typeof value !== 'symbol';
  const details = error instanceof Error ? Object.fromEntries(Object.entries(error).filter(isPlain)) : undefined;
  if (details && error.name !== globalThis.structuredClone(error).name) details.name = error.name;
  try {
    parent.postMessage(['error', error, details]);
  } catch {
    parent.postMessage(['error', error instanceof Error ? new Error(error.message) : require('internal/inspect').inspect(error)]);
  }
};
