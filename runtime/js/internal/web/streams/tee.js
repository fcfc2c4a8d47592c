// Two sources that each give all the chunks of one stream, at the pace of the faster reader.
'use strict';

const { queueMicrotask } = binding('loop');
const { ByteSource } = require('internal/web/streams/byte-source');
const { DefaultSource } = require('internal/web/streams/default-source');
const { ReadLock } = require('internal/web/streams/readable-core');

/** Each branch of a stream of bytes has its own copy of them. */
exports.tee = (stream) => {
  const lock = new ReadLock(stream);
  const isBytes = stream.source instanceof ByteSource;
  const cancelled = Promise.withResolvers();
  const reasons = [];
  let cancellations = 0;
  let isReading = false;
  let readsAgain = false;

  function distribute(chunk) {
    readsAgain = false;
    const copy = isBytes && cancellations === 0 ? chunk.slice() : chunk;
    branches[0].enqueue(chunk);
    branches[1].enqueue(copy);
    isReading = false;
    if (readsAgain) pull();
  }

  const request = {
    // An error of the stream comes a microtask late, and must not be overtaken.
    onChunk: (chunk) => queueMicrotask(() => distribute(chunk)),
    onClose() {
      for (const branch of branches) branch[isBytes ? 'end' : 'close']();
      if (cancellations < 2) cancelled.resolve();
    },
    onError() {},
  };

  function pull() {
    readsAgain = isReading;
    if (isReading) return;
    isReading = true;
    lock.read(request);
  }

  const branches = [0, 1].map((index) => {
    function cancel(reason) {
      reasons[index] = reason;
      if (++cancellations === 2) cancelled.resolve(stream.cancel(reasons));
      return cancelled.promise;
    }
    return isBytes ? new ByteSource({ pull, cancel }, 0) : new DefaultSource({ pull, cancel }, { highWaterMark: 1 });
  });
  lock.closed.promise.catch((error) => {
    for (const branch of branches) branch.fail(error);
    if (cancellations < 2) cancelled.resolve();
  });
  return branches;
};
