// A worker's start and its failure. `worker.rs` calls these.
'use strict';

const process = require('process');
const threads = require('worker_threads');
const { defineLazy } = require('internal/errors');
const { receive, wrap } = require('internal/port');

/** What the parent may ask. */
const QUESTIONS = { cpuUsage: () => process.threadCpuUsage(), heapStatistics: () => require('v8').getHeapStatistics() };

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

function createOutput(name) {
  const write = (chunk, _, callback) => callback(parent.postMessage([name, new Uint8Array(chunk)]));
  return Object.assign(new (require('stream').Writable)({ write }), { _isStdio: true });
}

/** The parent sends this thread's inbox, and then questions. */
function hear(message) {
  if (typeof message === 'string') parent.postMessage(['answer', QUESTIONS[message]()]);
  else require('internal/thread-messages').serve(message);
}

function run({ code, file, entry, workerData }) {
  if (entry !== undefined) return require(entry).main(workerData);
  const main = require('internal/main');
  if (code !== undefined) return main.runCode(code, '[worker eval]', false);
  if (file.startsWith('data:')) return require('internal/esm').start(file);
  if (main.runFile(file)) return undefined;
  throw Object.assign(new Error(`Cannot find module '${file}'`), { code: 'MODULE_NOT_FOUND' });
}

exports.main = (handle) => {
  parent = wrap(handle);
  const settings = receive(parent).message;
  const { file, entry, workerData, env, argv, execArgv, threadName, resourceLimits, captured, environmentData, port, input } = settings;
  Object.assign(threads, { workerData, threadName, resourceLimits, parentPort: port, isInternalThread: entry !== undefined });
  process.execArgv = execArgv;
  defineLazy(process, { stdin: () => createInput(input) });
  exports.tracksFiles = settings.tracksFiles;
  for (const [key, value] of environmentData) threads.setEnvironmentData(key, value);
  Object.assign(process.env, env);
  process.argv.push(file ?? '[worker eval]', ...argv);
  if (captured.length > 0) require('internal/stdio');
  for (const name of captured) process[name] = createOutput(name);
  parent.on('message', hear).unref();
  parent.postMessage(['online']);
  run(settings);
};

exports.fail = (error) => parent.postMessage(['error', require('internal/thread-errors').packError(error)]);
