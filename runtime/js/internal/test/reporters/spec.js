// The usual reporter: a line for each test, and the failures at the end.
'use strict';

const path = require('path');
const { Transform } = require('stream');
const { describeFailure, describeResult, paint } = require('internal/test/reporters/words');

const LEVEL_COLOURS = { info: 'blue', warn: 'yellow', error: 'red' };

const indent = ({ nesting }) => '  '.repeat(nesting);
const placeOf = ({ file, line, column }) => (file ? `test at ${path.relative('.', file)}:${line}:${column}\n` : '');

/** It may be called with `new` or without, or be given the events, as a function in a pipeline is. */
module.exports = function spec(events) {
  /** Tests whose reports have begun. One gets a heading if a child's report comes before its own. */
  let headings = [];
  const failures = [];

  function describe({ type, data }) {
    switch (type) {
      case 'test:start':
        headings.push(data);
        return '';
      case 'test:pass':
      case 'test:fail': {
        const ancestors = headings.filter((each) => each.nesting < data.nesting);
        headings = [];
        if (type === 'test:fail' && data.details.error?.failureType !== 'subtestsFailed') failures.push(data);
        return `${ancestors.map((each) => `${indent(each)}▶ ${each.name}\n`).join('')}${indent(data)}${describeResult(data)}\n`;
      }
      case 'test:stdout':
      case 'test:stderr':
        return data.message;
      case 'test:diagnostic':
      case 'test:log':
        return `${paint(LEVEL_COLOURS[data.level] ?? 'blue', `${indent(data)}ℹ ${data.message}`)}\n`;
      case 'test:interrupted':
        return `\n${paint('yellow', 'Interrupted while running:')}\n${data.tests.map(({ name }) => `\n⚠ ${name}\n`).join('')}`;
      default:
        return '';
    }
  }

  const listFailures = () => `\n${paint('red', '✖ failing tests:')}\n${failures.map((each) => `\n${placeOf(each)}${describeFailure(each)}`).join('')}`;
  const stream = new Transform({
    writableObjectMode: true,
    transform: (event, _, callback) => callback(null, describe(event) || undefined),
    flush: (callback) => callback(null, failures.length > 0 ? listFailures() : undefined),
  });
  return events?.[Symbol.asyncIterator] ? require('stream').pipeline(events, stream, () => {}) : stream;
};
