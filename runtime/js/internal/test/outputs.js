// From a root's events to the reporters and the destinations that the command line names, and to the exit status.
'use strict';

const { nextTick } = binding('loop');
const { option } = binding('process');
const process = require('process');
const { invalidType, invalidValue } = require('internal/errors');
const { mark } = require('internal/test/settings');

const BUILT_IN = ['dot', 'junit', 'lcov', 'spec', 'tap'];

async function loadReporter(name) {
  if (BUILT_IN.includes(name)) return require('internal/test/reporters/index')[name];
  const loaded = await require('internal/esm').importFrom(name, require('path').resolve('[reporter]'));
  return loaded.default ?? loaded;
}

/** A reporter is a stream, a class of streams, or a function of the events. Gives its output. */
function apply(given, events) {
  const reporter = typeof given?.prototype?.pipe === 'function' ? new given() : given;
  if (typeof reporter?.pipe === 'function') return events.pipe(reporter);
  if (typeof reporter !== 'function') throw invalidType('Reporter', 'a function or a stream', reporter);
  return reporter(events);
}

/** Gives a function that writes there. A test may replace the `write` of a standard stream. */
function openDestination(name) {
  if (name === 'stdout' || name === 'stderr') return process[name].write.bind(process[name]);
  const fs = require('fs');
  const fd = fs.openSync(name, 'w');
  return (text) => fs.writeFileSync(fd, text);
}

async function report(name, destination, events) {
  const write = openDestination(destination);
  const output = await apply(await loadReporter(name), events);
  for await (const text of output ?? []) if (text) write(text);
}

function startReporters(source) {
  const names = option('test-reporter').length > 0 ? option('test-reporter') : ['spec'];
  const given = option('test-reporter-destination');
  const destinations = given.length === 0 && names.length === 1 ? ['stdout'] : given;
  if (names.length !== destinations.length) throw invalidValue('--test-reporter', names, "must match the number of specified '--test-reporter-destination'");
  const { PassThrough } = require('stream');
  return Promise.all(names.map((name, index) => {
    const events = source.pipe(new PassThrough({ objectMode: true, highWaterMark: Number.MAX_SAFE_INTEGER }));
    return report(name, destinations[index], events);
  }));
}

/** Each event is written as it happens, so it keeps its place among the program's own output, and an exit loses none. */
function sendToRunner(root) {
  const write = openDestination('stdout');
  const { encode } = require('internal/test/wire');
  root.onEvent = (event) => write(encode(mark, event));
  return new Promise((resolve) => root.events.on('end', resolve).resume());
}

/** The harness listens for uncaught errors, and must not take this one for a test's. */
function crash(error) {
  process.removeAllListeners('uncaughtException');
  nextTick(() => {
    throw error;
  });
}

exports.startReporting = (root) => {
  root.events.on('error', crash).on('test:summary', () => {
    if (!root.success) process.exitCode = 1;
  });
  const reporting = mark === undefined ? startReporters(root.events) : sendToRunner(root);
  reporting.then(() => root.settings.forceExit && process.stdout.write('', () => process.exit()), crash);
};
