// How `process` learns what happens to the program. `node.rs` and `rejections.rs` call these.
'use strict';

const process = require('process');
const { throwRejection } = binding('loop');

const reported = new WeakSet();

exports.beforeExit = () => process.emit('beforeExit', process.exitCode ?? 0);

/** Returns the exit status. */
exports.exit = (fallback) => {
  if (!process._exiting) {
    process._exiting = true;
    process.emit('exit', process.exitCode ?? fallback);
  }
  return process.exitCode ?? fallback;
};

let capture = null;

exports.hasUncaughtExceptionCaptureCallback = () => capture !== null;

exports.setUncaughtExceptionCaptureCallback = (callback) => {
  const { coded, invalidType } = require('internal/errors');
  if (callback !== null && typeof callback !== 'function') throw invalidType('fn', 'of type function or null', callback);
  if (callback && capture) {
    throw coded(Error, 'ERR_UNCAUGHT_EXCEPTION_CAPTURE_ALREADY_SET', '`process.setupUncaughtExceptionCapture()` was called while a capture callback was already active');
  }
  capture = callback;
};

/** The REPL takes the errors that no listener does. */
exports.lastResorts = [];

function offer(error, origin) {
  if (capture === null) return process.emit('uncaughtException', error, origin) || exports.lastResorts.some((take) => take(error));
  capture(error);
  return true;
}

/** Returns whether the program goes on. */
exports.uncaught = (error, isRejection) => {
  const origin = isRejection ? 'unhandledRejection' : 'uncaughtException';
  process.emit('uncaughtExceptionMonitor', error, origin);
  if (!offer(error, origin)) {
    if (!process._exiting) process.exitCode = 1;
    return false;
  }
  if (binding('process').isLoaded('internal/async-tracker')) require('internal/async-tracker').unwind();
  return true;
};

const hasStack = (reason) => Object(reason) === reason && Object.hasOwn(reason, 'stack');
const show = (reason) => (typeof reason === 'string' ? reason : require('internal/inspect').inspect(reason));

function asError(reason) {
  if (hasStack(reason)) return reason;
  const error = new Error(`A promise was rejected with the reason "${show(reason)}", and nothing handled it.`);
  return Object.assign(error, { name: 'UnhandledPromiseRejection', code: 'ERR_UNHANDLED_REJECTION' });
}

function warnOfRejection(reason) {
  process.emitWarning(hasStack(reason) ? String(reason.stack) : show(reason), 'UnhandledPromiseRejectionWarning');
  process.emitWarning('Unhandled promise rejection. With --unhandled-rejections=strict, it would end the process.', 'UnhandledPromiseRejectionWarning');
}

exports.unhandledRejection = (reason, promise) => {
  const mode = binding('process').option('unhandled-rejections') ?? 'throw';
  reported.add(promise);
  const emit = () => process.emit('unhandledRejection', reason, promise);
  if (mode === 'strict') {
    // The tick runs only if a listener takes the error.
    binding('loop').nextTick(() => emit() || warnOfRejection(reason));
    throwRejection(asError(reason));
  }
  const isHeard = emit();
  if (mode === 'none' || (isHeard && mode !== 'warn')) return;
  if (mode === 'throw') throwRejection(asError(reason));
  warnOfRejection(reason);
  if (mode === 'warn-with-error-code') process.exitCode = 1;
};

exports.rejectionHandled = (promise) => {
  if (reported.delete(promise) && !process.emit('rejectionHandled', promise)) {
    process.emitWarning('Promise rejection was handled asynchronously', 'PromiseRejectionHandledWarning');
  }
};
