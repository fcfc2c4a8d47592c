// `--test`.
'use strict';

const { option } = binding('process');
const process = require('process');
const { invalidValue } = require('internal/errors');
const { findFiles } = require('internal/test/discovery');
const { startReporting } = require('internal/test/outputs');
const { readSettings } = require('internal/test/settings');

function readShard(text) {
  if (text === undefined) return undefined;
  const [, index, total] = /^(\d+)\/(\d+)$/.exec(text) ?? [];
  if (index === undefined) throw invalidValue('--test-shard', text, 'must be in the form of <index>/<total>');
  return { index: Number(index), total: Number(total) };
}

function run() {
  const { forceExit, globalSetupPath, namePatterns, only, skipPatterns, timeout } = readSettings();
  const isolation = option('test-isolation') ?? 'process';
  const interruption = new (require('internal/abort').AbortController)();
  let files;
  try {
    files = findFiles(process.argv.slice(1), process.cwd());
  } catch (error) {
    process.stderr.write(`${error.message}\n`);
    process.exit(1);
  }
  const root = require('internal/test/run').start({
    files, forceExit, globalSetupPath, isolation, only, timeout,
    concurrency: option('test-concurrency') === undefined || Number(option('test-concurrency')),
    shard: readShard(option('test-shard')),
    signal: interruption.signal,
    testNamePatterns: namePatterns,
    testSkipPatterns: skipPatterns,
  });
  const interrupt = () => {
    const tests = root.children.filter((test) => test.hasBegun && !test.isDone).map(({ name, nesting, location }) => ({ name, nesting, ...location }));
    root.emit('test:interrupted', { tests });
    interruption.abort();
  };
  // A test that runs in this process may never let a listener run.
  if (isolation === 'process') process.once('SIGINT', interrupt).once('SIGTERM', interrupt);
  startReporting(root);
}

/** With a process for each file, those load what is to be preloaded. */
exports.start = () => (option('test-isolation') === 'none' ? require('internal/startup').preload(run) : run());
