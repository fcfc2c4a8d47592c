// The objects other than ports and buffers that a structured clone can transfer. Each kind turns one into parts that the clone
// knows, and makes one again from those.
'use strict';

const { isLoaded } = binding('process');

const streams = () => require('internal/web/streams/transfer');
const isStream = (value, name) => value[Symbol.toStringTag] === name && value instanceof require('stream/web')[name];

/** The signals that a program has made transferable. */
const signals = new WeakSet();

/** Each part is a number, or a port. `isBusy` says that it cannot be transferred now. */
const KINDS = {
  ReadableStream: {
    has: (value) => isStream(value, 'ReadableStream'),
    isBusy: (stream) => stream.locked,
    send: (stream) => [streams().sendReadable(stream)],
    revive: (port) => streams().readableOf(port, true),
  },
  WritableStream: {
    has: (value) => isStream(value, 'WritableStream'),
    isBusy: (stream) => stream.locked,
    send: (stream) => [streams().sendWritable(stream)],
    revive: (port) => streams().writableOf(port, true),
  },
  TransformStream: {
    has: (value) => isStream(value, 'TransformStream'),
    isBusy: ({ readable, writable }) => readable.locked || writable.locked,
    send: ({ readable, writable }) => [streams().sendReadable(readable), streams().sendWritable(writable)],
    revive: (output, input) => streams().pairOf(output, input),
  },
  FileHandle: {
    has: (value) => isLoaded('internal/fs/handle') && value instanceof require('internal/fs/handle').FileHandle,
    isBusy: (handle) => handle._isBusy,
    send: (handle) => [handle._giveUp()],
    revive: (fd) => require('internal/fs/handle').FileHandle._adopt(fd),
  },
  AbortSignal: { has: (value) => signals.has(value), isBusy: () => false, send: sendSignal, revive: reviveSignal },
};

function sendSignal(signal) {
  const { port1, port2 } = new (require('internal/port').MessageChannel)();
  const tell = () => {
    port1.postMessage(signal.reason);
    port1.close();
  };
  if (signal.aborted) tell();
  else signal.addEventListener('abort', tell, { once: true });
  return [port2];
}

function reviveSignal(port) {
  const controller = new (require('internal/abort').AbortController)();
  const early = require('internal/port').receive(port);
  if (early) controller.abort(early.message);
  else port.once('message', (reason) => controller.abort(reason)).unref();
  return exports.markSignal(controller.signal);
}

exports.KINDS = KINDS;
exports.kindOf = (value) => (Object(value) === value ? Object.keys(KINDS).find((name) => KINDS[name].has(value)) : undefined);

exports.markSignal = (signal) => {
  signals.add(signal);
  return signal;
};
