// `run` of `node:test`: it runs test files, and gives the stream of their events.
'use strict';

const path = require('path');
const process = require('process');
const { checkArray, checkInteger, checkObject, checkOneOf, checkOptions, checkSignal, checkType, invalidType, invalidValue, notImplemented } = require('internal/errors');
const { checkConcurrency, checkTimeout } = require('internal/test/definition');
const { failure } = require('internal/test/failure');
const { Root } = require('internal/test/root');
const { toPattern } = require('internal/test/selection');

const TYPES = { cwd: 'string', forceExit: 'boolean', only: 'boolean', watch: 'boolean', coverage: 'boolean', setup: 'function', globalSetupPath: 'string' };
const MISSING = ['watch', 'coverage', 'inspectPort', 'randomize', 'randomSeed', 'rerunFailuresFilePath', 'testTagFilters'];
/** The runner's own options, which take a value, do not reach the files. */
const OWN_OPTION = /^--(experimental-)?test-(reporter|reporter-destination|concurrency|isolation|shard|global-setup|name-pattern|skip-pattern|timeout)(=|$)/;

const importFile = (file, cwd) => require('internal/esm').importFrom(require('url').pathToFileURL(path.resolve(cwd, file)).href, path.join(cwd, '[test]'));
const checkStrings = (list, name) => checkArray(list ?? [], name).map((item, index) => checkType(item, `${name}[${index}]`, 'string'));

/** Runs a module's `globalSetup`, and gives its `globalTeardown`. */
async function setUp(file, cwd = process.cwd()) {
  const { globalSetup, globalTeardown } = await importFile(file, cwd);
  for (const [name, body] of Object.entries({ globalSetup, globalTeardown })) if (body !== undefined) checkType(body, `globalSetupModule.${name}`, 'function');
  await globalSetup?.();
  return globalTeardown;
}

function readPatterns(given, name) {
  return [given ?? []].flat().map((pattern, index) => {
    if (typeof pattern !== 'string' && !(pattern instanceof RegExp)) throw invalidType(`${name}[${index}]`, 'of type string or an instance of RegExp', pattern);
    return toPattern(pattern, name);
  });
}

function chooseFiles({ files, globPatterns, shard }, cwd) {
  const patterns = checkStrings(globPatterns, 'options.globPatterns');
  if (files != null && patterns.length > 0) throw invalidValue('options.globPatterns', globPatterns, "is not supported when specifying 'options.files'");
  const total = shard == null ? 1 : checkInteger(checkObject(shard, 'options.shard').total, 'options.shard.total', 1);
  const index = shard == null ? 1 : checkInteger(shard.index, 'options.shard.index', 1, total);
  const all = files == null ? require('internal/test/discovery').findFiles(patterns, cwd) : checkArray(files, 'options.files');
  return all.filter((_, nth) => nth % total === index - 1);
}

function inheritedOptions() {
  const words = process.execArgv;
  const isValue = (index) => index > 0 && (OWN_OPTION.exec(words[index - 1])?.[3] === '' || /^(-e|-p|--eval|--print)$/.test(words[index - 1]));
  return words.filter((word, index) => !/^(--test|-e|-p|--eval|--print)$/.test(word) && !OWN_OPTION.test(word) && !isValue(index));
}

function optionsOfFiles({ forceExit, namePatterns, only, skipPatterns, timeout }) {
  return [
    ...(forceExit ? ['--test-force-exit'] : []),
    ...(only ? ['--test-only'] : []),
    ...(timeout < Infinity ? [`--test-timeout=${timeout}`] : []),
    ...namePatterns.map((pattern) => `--test-name-pattern=${pattern}`),
    ...skipPatterns.map((pattern) => `--test-skip-pattern=${pattern}`),
  ];
}

async function runInProcesses(root, files, { argv, env = process.env, execArgv = [], signal }, teardown) {
  const { FileTest } = require('internal/test/file');
  const { cwd } = root.settings;
  const launch = {
    cwd, env,
    argv: argv ?? [],
    execArgv: [...inheritedOptions(), ...optionsOfFiles(root.settings), ...execArgv],
    mark: require('crypto').randomUUID(),
    freeIds: files.slice(0, root.concurrency).map((_, index) => index + 1),
  };
  for (const file of files) new FileTest(root, file, launch).enqueue();
  const abort = () => root.children.forEach((file) => file.cancel(failure(signal.reason, 'testAborted')));
  if (signal?.aborted) abort();
  signal?.addEventListener('abort', abort);
  root.open();
  await root.whenIdle();
  signal?.removeEventListener('abort', abort);
  await teardown?.();
  root.finish();
}

async function runHere(harness, files, { signal }, teardown) {
  const { Test } = require('internal/test/test');
  const { cwd } = harness.settings;
  process.env.NODE_TEST_WORKER_ID = '1';
  harness.teardown = teardown;
  for (const name of files) {
    const count = harness.children.length;
    const error = await importFile(name, cwd).then(() => undefined, (cause) => failure(cause, 'testCodeFailure'));
    if (error === undefined && harness.children.length > count) continue;
    // The file stands for the tests that it does not have.
    const test = new Test(harness, { name, body() {}, location: { line: 1, column: 1, file: path.resolve(cwd, name) }, tags: [] });
    Object.assign(test, { error, isFile: true }).enqueue();
  }
  const abort = () => harness.children.forEach((test) => test.cancel(failure(signal.reason, 'testAborted')));
  if (signal?.aborted) abort();
  signal?.addEventListener('abort', abort);
  harness.start();
}

/** Gives the root. Nothing runs before the next microtask. */
function start(options) {
  const { concurrency, cwd = process.cwd(), forceExit, globalSetupPath, isolation = 'process', only = false, setup, signal } = checkOptions(options, TYPES);
  const missing = MISSING.find((name) => options[name]);
  if (missing) throw notImplemented(`The option '${missing}' of run`);
  const isIsolated = checkOneOf(isolation, 'options.isolation', ['process', 'none']) === 'process';
  if (!isIsolated && options.env) throw invalidValue('options.env', options.env, "is not supported with isolation='none'");
  for (const name of ['argv', 'execArgv']) checkStrings(options[name], `options.${name}`);
  checkSignal(signal);
  const settings = {
    cwd: path.resolve(cwd), forceExit, only,
    honoursOnly: true,
    namePatterns: readPatterns(options.testNamePatterns, 'options.testNamePatterns'),
    skipPatterns: readPatterns(options.testSkipPatterns, 'options.testSkipPatterns'),
    timeout: checkTimeout(options.timeout) || Infinity,
    concurrency: isIsolated ? checkConcurrency(concurrency, Math.max(1, require('os').availableParallelism() - 1)) : 1,
  };
  const files = chooseFiles(options, settings.cwd);
  const root = isIsolated ? new Root(settings) : new (require('internal/test/harness').Harness)(settings);
  const perform = async () => {
    await setup?.(root.events);
    const teardown = globalSetupPath && (await setUp(globalSetupPath, settings.cwd));
    await (isIsolated ? runInProcesses : runHere)(root, files, options, teardown || undefined);
  };
  perform().catch((error) => root.events.destroy(error));
  return root;
}

module.exports = { run: (options = {}) => start(options).events, setUp, start };
