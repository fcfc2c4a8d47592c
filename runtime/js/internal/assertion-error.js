// `AssertionError`, and its messages.
'use strict';

const { checkType } = require('internal/errors');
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
    const { message, actual, expected, operator, stackStartFn, generatedMessage = message == null } = checkType(options, 'options', 'object');
    super(message ?? MESSAGES[operator]?.(actual, expected) ?? `${show(actual)} ${operator} ${show(expected)}`);
    Object.defineProperty(this, 'name', { value: 'AssertionError [ERR_ASSERTION]', writable: true, configurable: true });
    if (stackStartFn) Error.captureStackTrace(this, stackStartFn);
    // The text of a stack is made at its first read. Only there does the name carry the code.
    void this.stack;
    Object.assign(this, { name: 'AssertionError', generatedMessage, code: 'ERR_ASSERTION', actual, expected, operator });
  }
}

module.exports = { AssertionError, MESSAGES };
