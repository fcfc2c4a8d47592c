// How the reporters for people put a result.
'use strict';

const { inspect } = require('internal/inspect');
const { isFailure } = require('internal/test/failure');

const paint = (colour, text) => require('util').styleText(colour, text);
const milliseconds = (duration) => Number(duration.toFixed(6));

/** What the test threw, without the runner's own frames. */
function describeError(error) {
  const text = inspect(isFailure(error) ? error.cause : error, { colors: paint('red', '') !== '', breakLength: Infinity });
  return text.replace(/\n +\S*at .*node:internal\/test\/.*?( \{)?$/gm, '$1');
}

function describeResult({ name, skip, todo, expectFailure, details: { duration_ms: duration, error } }) {
  const timed = `${name} ${paint('gray', `(${milliseconds(duration)}ms)`)}`;
  if (skip) return paint('gray', `﹣ ${timed} # ${skip === true ? 'SKIP' : skip}`);
  if (todo) return paint(error ? 'yellow' : 'green', `${error ? '⚠' : '✔'} ${timed} # ${todo === true ? 'TODO' : todo}`);
  return paint(error ? 'red' : 'green', `${error ? '✖' : '✔'} ${timed}${expectFailure ? ' # EXPECTED FAILURE' : ''}`);
}

const describeFailure = (result) => `${describeResult(result)}\n${describeError(result.details.error).replace(/^/gm, '  ')}\n`;

module.exports = { describeError, describeFailure, describeResult, milliseconds, paint };
