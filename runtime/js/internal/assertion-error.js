// `AssertionError`, and its messages.
'use strict';

const { checkObject } = require('internal/errors');
const { inspect } = require('internal/inspect');

const SHORT_LENGTH = 12;
const USUAL_COLUMNS = 80;
/** So many lines that are the same are shown after a change. */
const CONTEXT_LINES = 5;
const MOST_LINES = 50;
const MOST_LENGTH = 512;

const HEADINGS = {
  __proto__: null,
  strictEqual: 'Expected values to be strictly equal:',
  deepStrictEqual: 'Expected values to be strictly deep-equal:',
  partialDeepStrictEqual: 'Expected values to be partially and strictly deep-equal:',
};

const isObject = (value) => Object(value) === value;
const show = (value) => inspect(value, {
  compact: false, customInspect: false, depth: 1000, sorted: true, getters: true, maxArrayLength: Infinity, breakLength: 80,
});

/** A copy of an error without its stack, which would differ in every line. */
function withoutStack(error) {
  const copy = Object.defineProperty(Object.assign(Object.create(Object.getPrototypeOf(error)), error), 'message', { value: error.message });
  if (Object.hasOwn(error, 'cause')) Object.defineProperty(copy, 'cause', { value: error.cause instanceof Error ? withoutStack(error.cause) : error.cause });
  return copy;
}

function cut(lines, isFull) {
  return (isFull || lines.length <= MOST_LINES ? lines : [...lines.slice(0, MOST_LINES - 4), '...']).join('\n');
}

/** A line is the same with or without the comma that parts it from the next. */
function markedLines(ours, theirs, isFull) {
  const { BOTH, ONLY_ACTUAL, editsOf } = require('internal/diff');
  const edits = editsOf(ours, theirs, (a, b) => a === b || `${a},` === b || a === `${b},`, (a, b) => (a.endsWith(',') ? a : b));
  const lines = [];
  let hasSkipped = false;
  let same = [];
  for (const [side, line] of edits) {
    if (side === BOTH) {
      same.push(`  ${line}`);
      continue;
    }
    const skips = !isFull && same.length > CONTEXT_LINES + 2;
    for (const each of skips ? [...same.slice(0, CONTEXT_LINES), '...', same.at(-1)] : same) lines.push(each);
    lines.push(`${side === ONLY_ACTUAL ? '+' : '-'} ${line}`);
    hasSkipped ||= skips;
    same = [];
  }
  return `${hasSkipped ? '\n... Skipped lines' : ''}\n\n${lines.concat(isFull ? same : same.slice(0, CONTEXT_LINES)).join('\n')}`;
}

/** A mark under the first character that differs, unless that is obvious. */
function pointer(ours, theirs) {
  let at = 0;
  while (at < ours.length && ours[at] === theirs[at]) at++;
  return at >= 3 && ours.length + theirs.length <= USUAL_COLUMNS ? `\n${' '.repeat(at + '+ '.length)}^` : '';
}

function difference(actual, expected, operator, given, isFull) {
  const isIdentity = operator === 'strictEqual' && isObject(actual) && typeof actual === typeof expected && isObject(expected);
  const heading = given || (isIdentity ? 'Expected "actual" to be reference-equal to "expected":' : HEADINGS[operator]);
  const ours = show(actual);
  const theirs = show(expected);
  const isSimple = !ours.includes('\n') && !theirs.includes('\n') && (typeof actual !== 'object' || typeof expected !== 'object' || !actual || !expected);
  if (isSimple) {
    const strings = [actual, expected].filter((value) => typeof value === 'string').length;
    if (ours.length + theirs.length - 2 * strings <= SHORT_LENGTH && !(actual === 0 && expected === 0)) return `${heading}\n\n${ours} !== ${theirs}\n`;
    return `${heading}\n+ actual - expected\n\n+ ${ours}\n- ${theirs}${strings === 2 ? pointer(ours, theirs) : ''}\n`;
  }
  if (ours === theirs) return `${given || 'Values have same structure but are not reference-equal:'}\n\n${cut(ours.split('\n'), isFull)}\n`;
  return `${heading}\n+ actual - expected${markedLines(ours.split('\n'), theirs.split('\n'), isFull)}\n`;
}

function sameness(actual, operator, isFull) {
  const strictly = isObject(actual) ? 'not to be reference-equal to "expected":' : 'to be strictly unequal to:';
  const heading = `Expected "actual" ${operator === 'notStrictEqual' ? strictly : 'not to be strictly deep-equal to:'}`;
  const lines = show(actual).split('\n');
  return lines.length > 1 ? `${heading}\n\n${cut(lines, isFull)}\n` : `${heading}${lines[0].length > 5 ? '\n\n' : ' '}${lines[0]}`;
}

function messageOf(actual, expected, operator, given, isFull) {
  if (operator in HEADINGS) return difference(actual, expected, operator, given, isFull);
  if (given != null) return given;
  if (operator === 'notStrictEqual' || operator === 'notDeepStrictEqual') return sameness(actual, operator, isFull);
  const shortened = (text, most) => (isFull || text.length <= most ? text : `${text.slice(0, most - '...'.length)}...`);
  const [ours, theirs] = [actual, expected].map((value) => shortened(show(value), MOST_LENGTH));
  if (operator === 'notDeepEqual' && ours === theirs) return shortened(`Expected "actual" not to be loosely deep-equal to:\n\n${show(actual)}`, 2 * MOST_LENGTH);
  if (operator === 'notDeepEqual') return `Expected values not to be loosely deep-equal:\n\n${ours}\n\nshould not loosely deep-equal\n\n${theirs}`;
  if (operator === 'deepEqual') return `Expected values to be loosely deep-equal:\n\n${ours}\n\nshould loosely deep-equal\n\n${theirs}`;
  return `${ours} ${operator} ${theirs}`;
}

function abridged(value) {
  if (typeof value !== 'string') return value;
  const lines = value.split('\n', 11);
  if (lines.length > 10) return `${lines.slice(0, 10).join('\n')}\n...`;
  return value.length > MOST_LENGTH ? `${value.slice(0, MOST_LENGTH)}...` : value;
}

class AssertionError extends Error {
  constructor(options) {
    const { message, actual, expected, operator, stackStartFn, diff = 'simple', generatedMessage = !message } = checkObject(options, 'options');
    const areErrors = message == null && actual instanceof Error && expected instanceof Error;
    const shown = areErrors ? [withoutStack(actual), withoutStack(expected)] : [actual, expected];
    super(messageOf(...shown, operator, message == null ? undefined : String(message), diff === 'full'));
    Object.defineProperty(this, 'name', { __proto__: null, value: 'AssertionError [ERR_ASSERTION]', writable: true, configurable: true });
    if (stackStartFn) Error.captureStackTrace(this, stackStartFn);
    // The text of a stack is made at its first read. Only there does the name carry the code.
    void this.stack;
    Object.assign(this, { name: 'AssertionError', generatedMessage, code: 'ERR_ASSERTION', actual, expected, operator, diff });
  }

  toString() {
    return `${this.name} [${this.code}]: ${this.message}`;
  }

  /** The message has shown the two values already. */
  [inspect.custom](_, options) {
    const { actual, expected } = this;
    try {
      return inspect(Object.assign(this, { actual: abridged(actual), expected: abridged(expected) }), { ...options, customInspect: false, depth: 0 });
    } finally {
      Object.assign(this, { actual, expected });
    }
  }
}

module.exports = { AssertionError, messageOf };
