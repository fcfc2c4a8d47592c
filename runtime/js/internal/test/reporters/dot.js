// A character for each test.
'use strict';

const { describeFailure, paint } = require('internal/test/reporters/words');

const NARROWEST = 20;

module.exports = async function* dot(events) {
  const width = Math.max(require('process').stdout.columns ?? 0, NARROWEST);
  const failures = [];
  let count = 0;
  for await (const { type, data } of events) {
    if (type !== 'test:pass' && type !== 'test:fail') continue;
    if (type === 'test:fail') failures.push(data);
    yield (type === 'test:pass' ? paint('green', '.') : paint('red', 'X')) + (++count % width === 0 ? '\n' : '');
  }
  yield '\n';
  if (failures.length > 0) yield `\n${paint('red', 'Failed tests:')}\n\n${failures.map(describeFailure).join('')}`;
};
