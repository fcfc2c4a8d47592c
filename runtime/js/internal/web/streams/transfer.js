// Streams whose chunks go through a port, for a stream that is transferred. The original stays where it is, and is piped.
//
// The reading end asks for each chunk with `pull`. The writing end sends `chunk` and `close`, and either may send `error`. Only
// the stream that was made by the transfer `holdsLoop` while it waits, so one that nobody uses lets the process end.
'use strict';

const { MessageChannel } = require('internal/port');
const { ignore, invalidState } = require('internal/web/idl');
const { ReadableStream, TransformStream, WritableStream } = require('stream/web');

const lost = () => invalidState('The other end of the transferred stream is gone');

function sendError(port, reason) {
  try {
    port.postMessage(['error', reason]);
  } catch (problem) {
    port.postMessage(['error', problem]);
  }
  port.close();
}

function readableOf(port, holdsLoop) {
  let isOver = false;
  function start(controller) {
    const end = (act) => {
      if (!isOver) act();
      isOver = true;
      port.close();
    };
    port.on('close', () => end(() => controller.error(lost()))).on('message', ([type, value]) => {
      port.unref();
      if (type !== 'chunk') end(() => (type === 'close' ? controller.close() : controller.error(value)));
      else if (!isOver) controller.enqueue(value);
    }).unref();
  }
  function pull() {
    if (holdsLoop) port.ref();
    port.postMessage(['pull']);
  }
  function cancel(reason) {
    isOver = true;
    sendError(port, reason);
  }
  return new ReadableStream({ start, pull, cancel }, { highWaterMark: 0 });
}

function writableOf(port, holdsLoop) {
  /** How many chunks have been asked for and not sent. */
  let wanted = 0;
  let failure;
  let isClosed = false;
  let wake = ignore;
  async function until(test) {
    if (holdsLoop) port.ref();
    while (!test() && !isClosed) await new Promise((resolve) => (wake = resolve));
    port.unref();
    if (failure) throw failure.reason;
  }
  function start(controller) {
    port.on('message', ([type, reason]) => {
      if (type === 'pull') wanted++;
      else failure = { reason };
      if (failure) controller.error(reason);
      wake();
    }).on('close', () => {
      isClosed = true;
      wake();
    }).unref();
  }
  async function write(chunk) {
    await until(() => wanted > 0);
    if (isClosed) throw lost();
    wanted--;
    try {
      port.postMessage(['chunk', chunk]);
    } catch (problem) {
      sendError(port, problem);
      throw problem;
    }
  }
  function close() {
    port.postMessage(['close']);
    return holdsLoop ? until(() => isClosed) : undefined;
  }
  return new WritableStream({ start, write, close, abort: (reason) => sendError(port, reason) });
}

/** Each of these gives the port for the stream that is to stand for it. */
function sendReadable(stream) {
  const { port1, port2 } = new MessageChannel();
  stream.pipeTo(writableOf(port1, false)).catch(ignore);
  return port2;
}

function sendWritable(stream) {
  const { port1, port2 } = new MessageChannel();
  readableOf(port1, false).pipeTo(stream).catch(ignore);
  return port2;
}

/** A transform stream with the two sides of one that is elsewhere. */
const pairOf = (output, input) => Object.defineProperties(new TransformStream(), { readable: { value: readableOf(output, true) }, writable: { value: writableOf(input, true) } });

module.exports = { pairOf, readableOf, sendReadable, sendWritable, writableOf };
