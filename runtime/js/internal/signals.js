// Signals as events of `process`. One is caught for as long as it has a listener.
'use strict';

const native = binding('child');
const process = require('process');
const { Handle } = require('internal/handle');
const { signalName, signals, systemError } = require('internal/system-errors');

let handle;

function deliver() {
  const numbers = binding('descriptors').read(handle.fd);
  if (typeof numbers === 'number') handle.drained();
  else for (const number of numbers) process.emit(signalName(number), signalName(number), number);
}

exports.setCaught = (name, isCaught) => {
  if (!(name in signals) || binding('worker').threadId() !== 0) return;
  handle ??= new Handle(native.openSignals(), deliver);
  handle.setReferenced(false);
  handle.setReading(true);
  const status = native.catchSignal(signals[name], isCaught);
  if (status < 0) throw systemError(status, 'uv_signal_start');
};
