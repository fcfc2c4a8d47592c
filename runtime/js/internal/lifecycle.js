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

/** Returns whether the program goes on. */
exports.uncaught = (error, isRejection) => {
  const origin = isRejection ? 'unhandledRejection' : 'uncaughtException';
  process.emit('uncaughtExceptionMonitor', error, origin);
  if (process.emit('uncaughtException', error, origin)) return true;
  process.exitCode = 1;
  return false;
};

exports.unhandledRejection = (reason, promise) => {
  reported.add(promise);
  if (process.emit('unhandledRejection', reason, promise)) return;
  if (Object(reason) === reason && Object.hasOwn(reason, 'stack')) throwRejection(reason);
  const shown = typeof reason === 'string' ? reason : require('internal/inspect').inspect(reason);
  const error = new Error(`A promise was rejected with the reason "${shown}", and nothing handled it.`);
  throwRejection(Object.assign(error, { name: 'UnhandledPromiseRejection', code: 'ERR_UNHANDLED_REJECTION' }));
};

exports.rejectionHandled = (promise) => {
  if (reported.delete(promise) && !process.emit('rejectionHandled', promise)) {
    process.emitWarning('Promise rejection was handled asynchronously', 'PromiseRejectionHandledWarning');
  }
};
