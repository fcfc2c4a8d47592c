// Assertions.
'use strict';

const { isEqual } = require('internal/deep-equal');
const { checkType, coded, defineMissing, invalidType } = require('internal/errors');
const { inspect } = require('internal/inspect');

const show = (value) => inspect(value, { compact: false, depth: 1000, sorted: true, maxArrayLength: Infinity, breakLength: Infinity });

/** The lines between what both begin and end with are marked. */
function difference(actual, expected) {
  const [ours, theirs] = [actual, expected].map((value) => show(value).split('\n'));
  if (ours.length + theirs.length === 2 && ours[0].length + theirs[0].length <= 12 + 4 * (typeof actual === 'string')) return `\n${ours} !== ${theirs}\n`;
  const shortest = Math.min(ours.length, theirs.length);
  let [head, tail] = [0, 0];
  while (head < shortest && ours[head] === theirs[head]) head++;
  while (head + tail < shortest && ours.at(-1 - tail) === theirs.at(-1 - tail)) tail++;
  const marked = (mark, lines) => lines.map((line) => `${mark} ${line}\n`).join('');
  const middle = marked('+', ours.slice(head, ours.length - tail)) + marked('-', theirs.slice(head, theirs.length - tail));
  return `+ actual - expected\n\n${marked(' ', ours.slice(0, head))}${middle}${marked(' ', ours.slice(ours.length - tail))}`;
}

const MESSAGES = {
  strictEqual: (a, b) => `Expected values to be strictly equal:\n${difference(a, b)}`,
  deepStrictEqual: (a, b) => `Expected values to be strictly deep-equal:\n${difference(a, b)}`,
  deepEqual: (a, b) => `Expected values to be loosely deep-equal:\n\n${show(a)}\n\nshould loosely deep-equal\n\n${show(b)}`,
  notStrictEqual: (a) => `Expected "actual" to be strictly unequal to: ${show(a)}`,
  notDeepStrictEqual: (a) => `Expected "actual" not to be strictly deep-equal to:\n\n${show(a)}\n`,
  notDeepEqual: (a) => `Expected "actual" not to be loosely deep-equal to:\n\n${show(a)}`,
  match: (a, b) => `The input did not match the regular expression ${b}. Input:\n\n${inspect(a)}\n`,
  doesNotMatch: (a, b) => `The input was expected to not match the regular expression ${b}. Input:\n\n${inspect(a)}\n`,
};

class AssertionError extends Error {
  constructor(options) {
    const { message, actual, expected, operator, generatedMessage = message == null } = checkType(options, 'options', 'object');
    super(message ?? MESSAGES[operator]?.(actual, expected) ?? `${show(actual)} ${operator} ${show(expected)}`);
    Object.defineProperty(this, 'name', { value: 'AssertionError [ERR_ASSERTION]', writable: true, configurable: true });
    // The text of a stack is made at its first read. Only there does the name carry the code.
    void this.stack;
    Object.assign(this, { name: 'AssertionError', generatedMessage, code: 'ERR_ASSERTION', actual, expected, operator });
  }
}

function raise(message, details, usual) {
  throw message instanceof Error ? message : new AssertionError({ ...details, message: message ?? usual, generatedMessage: message == null });
}

function assert(value, message) {
  if (!value) raise(message, { actual: value, expected: true, operator: '==' }, 'The expression evaluated to a falsy value');
}

function matches(text, pattern) {
  if (!(pattern instanceof RegExp)) throw invalidType('regexp', 'an instance of RegExp', pattern);
  return typeof text === 'string' && pattern.test(text);
}

/** Each assertion's name, that of its opposite, the test, and their operators if those are not their names. */
const COMPARISONS = [
  ['equal', 'notEqual', (a, b) => a == b || Object.is(a, b), '==', '!='],
  ['strictEqual', 'notStrictEqual', Object.is],
  ['deepEqual', 'notDeepEqual', (a, b) => isEqual(a, b, false)],
  ['deepStrictEqual', 'notDeepStrictEqual', (a, b) => isEqual(a, b, true)],
  ['match', 'doesNotMatch', matches],
];
for (const [name, opposite, test, ...operators] of COMPARISONS) {
  [name, opposite].forEach((each, nth) => (assert[each] = (...args) => {
    if (args.length < 2) throw coded(TypeError, 'ERR_MISSING_ARGS', 'The "actual" and "expected" arguments must be specified');
    const [actual, expected, message] = args;
    if (test(actual, expected) !== (nth === 0)) raise(message, { actual, expected, operator: operators[nth] ?? each });
  }));
}

/** What is wrong with an error, if anything. */
function mismatch(error, expected) {
  if (expected instanceof RegExp) return expected.test(error) ? undefined : MESSAGES.match(String(error), expected);
  if (typeof expected === 'function') {
    if (expected.prototype !== undefined && error instanceof expected) return undefined;
    if (expected === Error || Error.isPrototypeOf(expected)) return `The error is expected to be an instance of "${expected.name}". Received "${error?.name}"\n\nError message:\n\n${error?.message}`;
    return expected.call({}, error) === true ? undefined : `The validation function is expected to return "true".\n\nCaught error:\n\n${error}`;
  }
  const keys = [...Object.keys(expected), ...(expected instanceof Error ? ['name', 'message'] : [])];
  const suits = (key) => (expected[key] instanceof RegExp && matches(error?.[key], expected[key])) || isEqual(error?.[key], expected[key], true);
  const [ours, theirs] = [error, expected].map((object) => Object.fromEntries(keys.filter((key) => !suits(key)).map((key) => [key, object?.[key]])));
  return keys.every(suits) ? undefined : MESSAGES.deepStrictEqual(ours, theirs);
}

/** `caught` is empty, or holds what was thrown. */
function judge(operator, noun, caught, [expected, message]) {
  if (typeof expected === 'string') [expected, message] = [undefined, expected];
  const [details, suffix] = [{ actual: caught[0], expected, operator }, message ? `: ${message}` : '.'];
  const problem = caught.length > 0 && expected ? mismatch(caught[0], expected) : undefined;
  if (!operator.startsWith('doesNot')) {
    if (caught.length === 0) raise(undefined, details, `Missing expected ${noun}${expected?.name ? ` (${expected.name})` : ''}${suffix}`);
    if (problem) raise(message, details, problem);
  } else if (caught.length > 0) {
    if (problem) throw caught[0];
    raise(undefined, details, `Got unwanted ${noun}${suffix}\nActual message: "${caught[0]?.message}"`);
  }
}

function attempt(body) {
  checkType(body, 'fn', 'function');
  try {
    body();
    return [];
  } catch (error) {
    return [error];
  }
}

function settle(subject) {
  const promise = typeof subject === 'function' ? subject() : subject;
  if (typeof promise?.then !== 'function') throw invalidType('promiseFn', 'of type function or an instance of Promise', promise);
  return promise.then(() => [], (error) => [error]);
}

Object.assign(assert, {
  AssertionError,
  ok: assert,
  fail: (message) => raise(message, { operator: 'fail' }, 'Failed'),
  throws: (body, ...rest) => judge('throws', 'exception', attempt(body), rest),
  doesNotThrow: (body, ...rest) => judge('doesNotThrow', 'exception', attempt(body), rest),
  rejects: async (subject, ...rest) => judge('rejects', 'rejection', await settle(subject), rest),
  doesNotReject: async (subject, ...rest) => judge('doesNotReject', 'rejection', await settle(subject), rest),
  ifError(value) {
    if (value != null) raise(undefined, { actual: value, expected: null, operator: 'ifError' }, `ifError got unwanted exception: ${value.message ?? inspect(value)}`);
  },
});
defineMissing(assert, 'assert', 'partialDeepStrictEqual');

const { strictEqual: equal, notStrictEqual: notEqual, deepStrictEqual: deepEqual, notDeepStrictEqual: notDeepEqual } = assert;
assert.strict = Object.assign((...args) => assert(...args), assert, { equal, notEqual, deepEqual, notDeepEqual });
assert.strict.strict = assert.strict;
module.exports = assert;
