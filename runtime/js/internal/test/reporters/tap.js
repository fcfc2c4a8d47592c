// The Test Anything Protocol, version 13. No name or message can start a line of its own.
'use strict';

const { inspect } = require('internal/inspect');
const { isFailure } = require('internal/test/failure');
const { milliseconds } = require('internal/test/reporters/words');

const ESCAPES = { '\b': '\\b', '\f': '\\f', '\t': '\\t', '\n': '\\n', '\r': '\\r', '\v': '\\v', '\\': '\\\\', '#': '\\#' };
const DEEPEST = 4;

const escape = (text) => `${text}`.replace(/[\b\f\t\n\r\v\\#]/g, (character) => ESCAPES[character]);
const indent = ({ nesting }) => '    '.repeat(nesting ?? 0);
const comments = (text, margin = '') => `${text}`.split(/\r?\n/).filter(Boolean).map((line) => `${margin}# ${escape(line)}\n`).join('');

/** The lines of one field of YAML. */
function field(name, value, depth = 0) {
  if (value === undefined) return [];
  if (value === null) return [`${name}: ~`];
  if (typeof value === 'string' && /[\n\r]/.test(value)) return [`${name}: |-`, ...value.split(/\r\n?|\n/).map((line) => `  ${line}`)];
  if (typeof value !== 'object' || depth === DEEPEST || Object.keys(value).length === 0 || value[inspect.custom]) {
    return [`${name}: ${inspect(value, { breakLength: Infinity, compact: true }).replaceAll('\n', ' ')}`];
  }
  return [`${name}:`, ...Object.entries(value).flatMap(([key, item]) => field(escape(key), item, depth + 1)).map((line) => `  ${line}`)];
}

function framesOf(error) {
  const frames = Array.from(`${error?.stack}`.matchAll(/^ +at (.*)/gm), (match) => match[1]).filter((frame) => !frame.includes('node:internal/test/'));
  return frames.length > 0 ? ['stack: |-', ...frames.map((frame) => `  ${frame}`)] : [];
}

function describeError(error) {
  const thrown = isFailure(error) && error.cause instanceof Error ? error.cause : error;
  const { failureType, exitCode, signal } = error;
  const compared = thrown.code === 'ERR_ASSERTION' ? { expected: thrown.expected, actual: thrown.actual, operator: thrown.operator } : {};
  const fields = { failureType, exitCode, signal, error: thrown.message, code: thrown.code ?? error.code, name: thrown.name === 'Error' ? undefined : thrown.name };
  return [...Object.entries({ ...fields, ...compared }).flatMap(([name, value]) => field(name, value)), ...(thrown === error ? [] : framesOf(thrown))];
}

function directive({ skip, todo, expectFailure }) {
  const [word, reason] = skip ? ['SKIP', skip] : todo ? ['TODO', todo] : ['EXPECTED FAILURE', expectFailure];
  return reason ? ` # ${word}${reason === true ? '' : ` ${escape(reason)}`}` : '';
}

function describeResult(data) {
  const { name, testNumber, file, line, column, details: { duration_ms: duration, type, error } } = data;
  const failed = error ? [...field('location', file && `${file}:${line}:${column}`), ...describeError(error)] : [];
  const block = ['---', `duration_ms: ${milliseconds(duration)}`, ...field('type', type), ...failed, '...'];
  return [`${error ? 'not ok' : 'ok'} ${testNumber} - ${escape(name)}${directive(data)}`, ...block.map((each) => `  ${each}`)].map((each) => `${indent(data)}${each}\n`).join('');
}

const DESCRIBERS = {
  '__proto__': null,
  'test:start': (data) => `${indent(data)}# Subtest: ${escape(data.name)}\n`,
  'test:pass': describeResult,
  'test:fail': describeResult,
  'test:plan': (data) => `${indent(data)}1..${data.count}\n`,
  'test:diagnostic': (data) => `${indent(data)}# ${escape(data.message)}\n`,
  'test:log': (data) => comments(data.message, indent(data)),
  'test:stdout': (data) => comments(data.message),
  'test:stderr': (data) => comments(data.message),
  'test:interrupted': (data) => data.tests.map((test) => `# Interrupted while running: ${escape(test.name)}\n`).join(''),
};

module.exports = async function* tap(events) {
  yield 'TAP version 13\n';
  for await (const { type, data } of events) if (type in DESCRIBERS) yield DESCRIBERS[type](data);
};
