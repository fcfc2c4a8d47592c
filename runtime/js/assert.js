// Assertions.
'use strict';

const { brandOf } = binding('values');
const { AssertionError, MESSAGES } = require('internal/assertion-error');
const { isEqual } = require('internal/deep-equal');
const { checkType, coded, defineMissing, invalidType, invalidValue } = require('internal/errors');
const { formatList } = require('internal/format');
const { inspect } = require('internal/inspect');

const isRegExp = (value) => brandOf(value) === 'RegExp';
const isError = (value) => value instanceof Error || brandOf(value) === 'Error';

/** The program may have given an error, a function that makes the message, or a message with values to format. */
function raise([message, ...values], details, usual) {
  if (isError(message)) throw message;
  if (typeof message === 'function') message = message(details.actual, details.expected);
  else if (values.length > 0) message = formatList(undefined, [message, ...values]);
  throw new AssertionError({ ...details, message: message ?? usual, generatedMessage: message == null });
}

function assert(value, ...message) {
  if (!value) raise(message, { actual: value, expected: true, operator: '==' }, 'The expression evaluated to a falsy value');
}

/** Each assertion's name, that of its opposite, the test, and their operators if those are not their names. */
const COMPARISONS = [
  ['equal', 'notEqual', (a, b) => a == b || Object.is(a, b), '==', '!='],
  ['strictEqual', 'notStrictEqual', Object.is],
  ['deepEqual', 'notDeepEqual', (a, b) => isEqual(a, b, false)],
  ['deepStrictEqual', 'notDeepStrictEqual', (a, b) => isEqual(a, b, true)],
];
for (const [name, opposite, test, ...operators] of COMPARISONS) {
  [name, opposite].forEach((each, nth) => (assert[each] = function (actual, expected) {
    if (arguments.length < 2) throw coded(TypeError, 'ERR_MISSING_ARGS', 'The "actual" and "expected" arguments must be specified');
    if (test(actual, expected) !== (nth === 0)) raise([...arguments].slice(2), { actual, expected, operator: operators[nth] ?? each });
  }));
}

for (const operator of ['match', 'doesNotMatch']) {
  assert[operator] = (actual, expected, ...message) => {
    if (!isRegExp(expected)) throw invalidType('regexp', 'an instance of RegExp', expected);
    const details = { actual, expected, operator };
    if (typeof actual !== 'string') raise(message, details, `The "string" argument must be of type string. Received type ${typeof actual} (${inspect(actual)})`);
    if (expected.test(actual) !== (operator === 'match')) raise(message, details);
  };
}

/** What is wrong with an error, if anything. */
function mismatch(error, expected) {
  if (isRegExp(expected)) return expected.test(String(error)) ? undefined : MESSAGES.match(String(error), expected);
  if (typeof expected === 'function') {
    if (expected.prototype !== undefined && error instanceof expected) return undefined;
    if (expected === Error || Error.isPrototypeOf(expected)) return `The error is expected to be an instance of "${expected.name}". Received "${error?.name}"\n\nError message:\n\n${error?.message}`;
    return expected.call({}, error) === true ? undefined : `The validation function is expected to return "true".\n\nCaught error:\n\n${error}`;
  }
  if (typeof error !== 'object' || error === null) return MESSAGES.deepStrictEqual(error, expected);
  const keys = [...Object.keys(expected), ...(isError(expected) ? ['name', 'message'] : [])];
  if (keys.length === 0) throw invalidValue('error', expected, 'may not be an empty object');
  const matches = (key) => isRegExp(expected[key]) && typeof error[key] === 'string' && expected[key].test(error[key]);
  const wrong = keys.filter((key) => !(key in error) || !(matches(key) || isEqual(error[key], expected[key], true)));
  const excerpt = (object) => Object.fromEntries(wrong.filter((key) => key in object).map((key) => [key, object[key]]));
  return wrong.length === 0 ? undefined : MESSAGES.deepStrictEqual(excerpt(error), excerpt(expected));
}

const suffixOf = (message) => (message ? `: ${message}` : '.');

/** `caught` is empty, or holds what was thrown. */
function expectError(operator, noun, caught, rest) {
  const [actual] = caught;
  const isMessageFirst = typeof rest[0] === 'string' && rest.length === 1;
  const [expected, message] = isMessageFirst ? [undefined, ...rest] : rest;
  if (expected != null && Object(expected) !== expected) throw invalidType('error', 'of type function or an instance of Error, RegExp, or Object', expected);
  // The program took its message for a test of the error's.
  if (isMessageFirst && caught.length > 0 && (actual?.message ?? actual) === message) {
    throw coded(TypeError, 'ERR_AMBIGUOUS_ARGUMENT', `The "error/message" argument is ambiguous. The error message "${message}" is identical to the message.`);
  }
  const details = { actual, expected, operator };
  if (caught.length === 0) raise([], details, `Missing expected ${noun}${expected?.name ? ` (${expected.name})` : ''}${suffixOf(message)}`);
  const problem = expected && mismatch(actual, expected);
  if (problem) raise([message], details, problem);
}

function expectNoError(operator, noun, caught, rest) {
  if (caught.length === 0) return;
  const [actual] = caught;
  const [expected, message] = typeof rest[0] === 'string' ? [undefined, ...rest] : rest;
  if (expected && typeof expected !== 'function' && !isRegExp(expected)) throw invalidType('expected', 'of type function or an instance of RegExp', expected);
  if (expected && mismatch(actual, expected)) throw actual;
  raise([], { actual, expected, operator }, `Got unwanted ${noun}${suffixOf(message)}\nActual message: "${actual?.message}"`);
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
  if (typeof promise?.then === 'function' && typeof promise.catch === 'function') return Promise.resolve(promise).then(() => [], (error) => [error]);
  if (promise === subject) throw invalidType('promiseFn', 'of type function or an instance of Promise', promise);
  throw coded(TypeError, 'ERR_INVALID_RETURN_VALUE', `Expected instance of Promise to be returned from the "promiseFn" function but got ${inspect(promise)}.`);
}

Object.assign(assert, {
  AssertionError,
  ok: assert,
  fail: (message) => raise([message], { operator: 'fail' }, 'Failed'),
  throws: (body, ...rest) => expectError('throws', 'exception', attempt(body), rest),
  doesNotThrow: (body, ...rest) => expectNoError('doesNotThrow', 'exception', attempt(body), rest),
  rejects: async (subject, ...rest) => expectError('rejects', 'rejection', await settle(subject), rest),
  doesNotReject: async (subject, ...rest) => expectNoError('doesNotReject', 'rejection', await settle(subject), rest),
  ifError(value) {
    if (value != null) raise([], { actual: value, expected: null, operator: 'ifError' }, `ifError got unwanted exception: ${value.message ?? inspect(value)}`);
  },
});
defineMissing(assert, 'assert', 'Assert partialDeepStrictEqual');

const { strictEqual: equal, notStrictEqual: notEqual, deepStrictEqual: deepEqual, notDeepStrictEqual: notDeepEqual } = assert;
assert.strict = Object.assign((...args) => assert(...args), assert, { equal, notEqual, deepEqual, notDeepEqual });
assert.strict.strict = assert.strict;
module.exports = assert;
