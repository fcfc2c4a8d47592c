// The arguments of `test`, of `suite` and of the hooks, checked.
'use strict';

const { checkArray, checkInteger, checkNumber, checkSignal, checkType, invalidType, invalidValue } = require('internal/errors');

const LONGEST_TIMEOUT = 2 ** 31 - 1;

const checkTimeout = (timeout, name = 'options.timeout') => (timeout == null || timeout === Infinity ? timeout : checkNumber(timeout, name, 0, LONGEST_TIMEOUT));

/** `most` is what `true` stands for. */
function checkConcurrency(concurrency, most = Infinity) {
  if (concurrency == null) return undefined;
  if (typeof concurrency === 'boolean') return concurrency ? most : 1;
  if (typeof concurrency !== 'number') throw invalidType('options.concurrency', 'one of type boolean or number', concurrency);
  return checkInteger(concurrency, 'options.concurrency', 1, 2 ** 32 - 1);
}

/** Gives a `label` and a `match`, as `assert.throws` takes it, or `undefined` if no failure is expected. */
function readExpectation(given) {
  if (given == null || given === false) return undefined;
  if (typeof given === 'string' || given === true) return { label: given || true };
  if (typeof given !== 'object' || given instanceof RegExp) return { label: true, match: given };
  const keys = Object.keys(given);
  if (keys.length === 0) throw invalidValue('options.expectFailure', given, 'must not be an empty object');
  return keys.every((key) => key === 'label' || key === 'match') ? { label: given.label || true, match: given.match } : { label: true, match: given };
}

/** Where the program has called `callee`. */
function locate(callee) {
  const { prepareStackTrace, stackTraceLimit } = Error;
  const holder = {};
  try {
    Error.stackTraceLimit = 1;
    Error.prepareStackTrace = (_, sites) => sites[0];
    Error.captureStackTrace(holder, callee);
    const site = holder.stack;
    const name = site?.getFileName() ?? undefined;
    const file = name?.startsWith('file:') ? require('url').fileURLToPath(name) : name;
    return { line: site?.getLineNumber(), column: site?.getColumnNumber(), file };
  } finally {
    Error.prepareStackTrace = prepareStackTrace;
    Error.stackTraceLimit = stackTraceLimit;
  }
}

/** `args` are `([name][, options][, body])`, which `callee` was given. */
function defineTest(args, callee, overrides) {
  const body = args.find((argument) => typeof argument === 'function');
  const options = { ...args.find((argument) => typeof argument === 'object' && argument !== null), ...overrides };
  const { only, plan, skip, todo, tags = [] } = options;
  return {
    name: (typeof args[0] === 'string' && args[0]) || options.name || body?.name || '<anonymous>',
    body: body ?? options.fn ?? (() => {}),
    location: locate(callee),
    only, plan, skip, todo,
    tags: checkArray(tags, 'options.tags').map((tag) => checkType(tag, 'options.tags', 'string').toLowerCase()),
    concurrency: checkConcurrency(options.concurrency),
    timeout: checkTimeout(options.timeout),
    signal: checkSignal(options.signal),
    expectation: readExpectation(options.expectFailure),
  };
}

function defineHook(kind, body, options, callee) {
  return {
    kind,
    label: `Test hook "${kind}"`,
    body: checkType(body, 'fn', 'function'),
    location: locate(callee),
    timeout: checkTimeout(options?.timeout) ?? Infinity,
    signal: checkSignal(options?.signal),
  };
}

module.exports = { checkConcurrency, checkTimeout, defineHook, defineTest };
