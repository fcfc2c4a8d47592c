// Why a test has failed.
'use strict';

const { coded } = require('internal/errors');

const CANCELLATIONS = ['cancelledByParent', 'testAborted', 'testTimeoutFailure'];

const isFailure = (error) => error?.code === 'ERR_TEST_FAILURE' && error.failureType !== undefined;

/** `cause` is what was thrown, or a sentence. */
function failure(cause, failureType) {
  const text = cause?.message ?? cause;
  const message = typeof text === 'string' ? text : require('internal/inspect').inspect(text);
  return Object.assign(coded(Error, 'ERR_TEST_FAILURE', message), { failureType, cause });
}

module.exports = { failure, isCancellation: (error) => CANCELLATIONS.includes(error?.failureType), isFailure };
