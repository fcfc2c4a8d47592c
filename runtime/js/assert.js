// Assertions.
'use strict';

const { brandOf } = binding('values');
const { AssertionError, messageOf } = require('internal/assertion-error');
const { includes, isEqual } = require('internal/deep-equal');
const { checkOneOf, checkType, coded, invalidReturn, invalidType, invalidValue, missingArguments } = require('internal/errors');
const { formatList } = require('internal/format');
const { inspect } = require('internal/inspect');

const isRegExp = (value) => brandOf(value) === 'RegExp';
const isError = (value) => value instanceof Error || brandOf(value) === 'Error';

/** The options of an `Assert`, which its methods find on their receiver. */
const settings = Symbol('settings');

/** The program may have given an error, a function that makes the message, or a message with values to format. */
function raise([message, ...values], details, usual) {
  if (isError(message)) throw message;
  if (typeof message === 'function') message = message(details.actual, details.expected);
  else if (values.length > 0) message = formatList(undefined, [message, ...values]);
  throw new AssertionError({ ...details, message: message ?? usual, generatedMessage: message == null });
}

const detailsOf = (receiver, method, actual, expected, operator = method.name) => ({ actual, expected, operator, stackStartFn: method, diff: receiver?.[settings]?.diff });

function failAsFalsy(receiver, method, args) {
  const [value, ...message] = args;
  const call = args.length > 0 && message[0] == null ? require('internal/call-text')(method) : undefined;
  const usual = args.length === 0 ? 'No value argument passed to `assert.ok()`' : call && `The expression evaluated to a falsy value:\n\n  ${call}\n`;
  raise(message, detailsOf(receiver, method, value, true, '=='), usual);
}

const makeOk = () => function ok(...args) {
  if (!args[0]) failAsFalsy(this, ok, args);
};
const methods = { ok: makeOk() };

/** Each assertion's name, that of its opposite, the test, and their operators if those are not their names. */
const COMPARISONS = [
  ['equal', 'notEqual', (a, b) => a == b || Object.is(a, b), '==', '!='],
  ['strictEqual', 'notStrictEqual', (a, b) => Object.is(a, b)],
  ['deepEqual', 'notDeepEqual', (a, b) => isEqual(a, b, false)],
  ['deepStrictEqual', 'notDeepStrictEqual', (a, b, options) => isEqual(a, b, true, !options?.skipPrototype)],
  ['partialDeepStrictEqual', undefined, (a, b) => includes(a, b)],
];
for (const [name, opposite, test, ...operators] of COMPARISONS) {
  [name, opposite].filter(Boolean).forEach((each, nth) => Object.assign(methods, {
    [each](actual, expected) {
      if (arguments.length < 2) throw missingArguments('actual', 'expected');
      if (test(actual, expected, this?.[settings]) !== (nth === 0)) raise([...arguments].slice(2), detailsOf(this, methods[each], actual, expected, operators[nth]));
    },
  }));
}

function matchProblem(text, pattern, shouldMatch) {
  return `The input ${shouldMatch ? 'did not match' : 'was expected to not match'} the regular expression ${inspect(pattern)}. Input:\n\n${inspect(text)}\n`;
}

for (const operator of ['match', 'doesNotMatch']) {
  Object.assign(methods, {
    [operator](actual, expected, ...message) {
      if (!isRegExp(expected)) throw invalidType('regexp', 'an instance of RegExp', expected);
      if (typeof actual === 'string' && expected.test(actual) === (operator === 'match')) return;
      const wrongType = `The "string" argument must be of type string. Received type ${typeof actual} (${inspect(actual)})`;
      raise(message, detailsOf(this, methods[operator], actual, expected), typeof actual === 'string' ? matchProblem(actual, expected, operator === 'match') : wrongType);
    },
  });
}

/** It gives the excerpts of an error and of what was expected a name in the message. */
class Comparison {}

function wrongClass(error, Class) {
  const start = `The error is expected to be an instance of "${Class.name}". Received`;
  if (!isError(error)) return `${start} "${inspect(error, { depth: -1 })}"`;
  const name = error.constructor?.name || error.name;
  const received = name === Class.name ? 'an error with identical name but a different prototype.' : `"${name}"`;
  return `${start} ${received}${error.message ? `\n\nError message:\n\n${error.message}` : ''}`;
}

function invalid(error, validate) {
  const result = validate.call({}, error);
  if (result === true) return undefined;
  const caught = isError(error) ? `\n\nCaught error:\n\n${error}` : '';
  return `The ${validate.name ? `"${validate.name}" ` : ''}validation function is expected to return "true". Received ${inspect(result)}${caught}`;
}

/** What is wrong with an error, if anything. */
function mismatch(error, expected) {
  if (isRegExp(expected)) return expected.test(String(error)) ? undefined : matchProblem(String(error), expected, true);
  if (typeof expected === 'function') {
    if (expected.prototype !== undefined && error instanceof expected) return undefined;
    return expected === Error || Error.isPrototypeOf(expected) ? wrongClass(error, expected) : invalid(error, expected);
  }
  if (typeof error !== 'object' || error === null) return messageOf(error, expected, 'deepStrictEqual');
  const keys = [...Object.keys(expected), ...(isError(expected) ? ['name', 'message'] : [])];
  if (keys.length === 0) throw invalidValue('error', expected, 'may not be an empty object');
  const matches = (key) => isRegExp(expected[key]) && typeof error[key] === 'string' && expected[key].test(error[key]);
  if (keys.every((key) => key in error && (matches(key) || isEqual(error[key], expected[key], true)))) return undefined;
  const excerpt = (object) => Object.assign(new Comparison(), Object.fromEntries(keys.filter((key) => key in object).map((key) => [key, (matches(key) ? error : object)[key]])));
  return messageOf(excerpt(error), excerpt(expected), 'deepStrictEqual');
}

const suffixOf = (message) => (message ? `: ${message}` : '.');

/** `caught` is empty, or holds what was thrown. */
function expectError(receiver, method, noun, caught, rest) {
  const [actual] = caught;
  const isMessageFirst = typeof rest[0] === 'string' && rest.length === 1;
  const [expected, message] = isMessageFirst ? [undefined, ...rest] : rest;
  if (expected != null && Object(expected) !== expected) throw invalidType('error', 'of type function or an instance of Error, RegExp, or Object', expected);
  // The program took its message for a test of the error's.
  if (isMessageFirst && caught.length > 0 && (actual?.message ?? actual) === message) {
    throw coded(TypeError, 'ERR_AMBIGUOUS_ARGUMENT', `The "error/message" argument is ambiguous. The error ${actual === message ? '' : 'message '}"${message}" is identical to the message.`);
  }
  if (caught.length === 0) raise([`Missing expected ${noun}${expected?.name ? ` (${expected.name})` : ''}${suffixOf(message)}`], detailsOf(receiver, method, actual, expected));
  const problem = expected && mismatch(actual, expected);
  if (problem) raise([message], detailsOf(receiver, method, actual, expected), problem);
}

function expectNoError(receiver, method, noun, caught, rest) {
  if (caught.length === 0) return;
  const [actual] = caught;
  const [expected, message] = typeof rest[0] === 'string' ? [undefined, ...rest] : rest;
  if (expected && typeof expected !== 'function' && !isRegExp(expected)) throw invalidType('expected', 'of type function or an instance of RegExp', expected);
  if (expected && mismatch(actual, expected)) throw actual;
  raise([`Got unwanted ${noun}${suffixOf(message)}\nActual message: "${actual?.message}"`], detailsOf(receiver, method, actual, expected));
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
  if (typeof promise === 'object' && typeof promise?.then === 'function' && typeof promise.catch === 'function') return Promise.resolve(promise).then(() => [], (error) => [error]);
  if (promise === subject) throw invalidType('promiseFn', 'of type function or an instance of Promise', promise);
  throw invalidReturn('instance of Promise', 'promiseFn', promise);
}

Object.assign(methods, {
  fail(message) {
    raise([message], detailsOf(this, methods.fail), 'Failed');
  },
  throws(body, ...rest) {
    expectError(this, methods.throws, 'exception', attempt(body), rest);
  },
  doesNotThrow(body, ...rest) {
    expectNoError(this, methods.doesNotThrow, 'exception', attempt(body), rest);
  },
  async rejects(subject, ...rest) {
    expectError(this, methods.rejects, 'rejection', await settle(subject), rest);
  },
  async doesNotReject(subject, ...rest) {
    expectNoError(this, methods.doesNotReject, 'rejection', await settle(subject), rest);
  },
  ifError(value) {
    if (value == null) return;
    const hasMessage = typeof value === 'object' && typeof value.message === 'string';
    const shown = hasMessage ? value.message || (value.constructor?.name ?? '') : inspect(value);
    raise([`ifError got unwanted exception: ${shown}`], detailsOf(this, methods.ifError, value, null));
  },
});

const { strictEqual: equal, notStrictEqual: notEqual, deepStrictEqual: deepEqual, notDeepStrictEqual: notDeepEqual } = methods;
const STRICT = { equal, notEqual, deepEqual, notDeepEqual };

// Not a class, whose error for a call without `new` would have no code.
function Assert(options) {
  if (!new.target) throw coded(TypeError, 'ERR_CONSTRUCT_CALL_REQUIRED', 'Class constructor Assert cannot be invoked without `new`');
  const { diff = 'simple', strict = true, skipPrototype = false } = options ?? {};
  Object.defineProperty(this, settings, { value: { diff: checkOneOf(diff, 'options.diff', ['simple', 'full']), skipPrototype } });
  Object.assign(this, { AssertionError }, strict && STRICT);
}
Object.assign(Assert.prototype, methods);

const assert = makeOk();
const strict = makeOk();
Object.assign(assert, methods, { Assert, AssertionError, ok: assert, strict });
Object.assign(strict, assert, STRICT);
module.exports = assert;
