// `pipeline`: streams, iterables and functions in a row, all of which end if one fails.
'use strict';

const { nextTick } = binding('loop');
const { checkType, coded, invalidReturn, onAbort } = require('internal/errors');
const { fromAnyWeb } = require('internal/streams/base');
const finished = require('internal/streams/finished');
const { Readable } = require('internal/streams/readable');

const isStream = (stage) => typeof stage?.on === 'function';

/** Returns the last stream. */
function run(stages, { signal, end = true } = {}, callback) {
  if (stages.length === 1 && Array.isArray(stages[0])) stages = stages[0];
  if (stages.length < 2) throw coded(TypeError, 'ERR_MISSING_ARGS', 'The "streams" argument must be specified');
  const controller = new (require('internal/abort').AbortController)();
  const unfinished = new Set();
  let waits = 1;
  let failure;
  let value;
  let previous;
  /** A last stream that can be read lives on, so its later errors are the program's. */
  let releaseLast;
  const fail = (error) => {
    if (!failure || failure.code === 'ERR_STREAM_PREMATURE_CLOSE' || (failure.name === 'AbortError' && !signal?.aborted)) failure = error;
    for (const stream of unfinished) finished.abandon(stream, failure);
    controller.abort();
  };
  const settle = (error) => {
    if (error) fail(error);
    if (--waits > 0) return;
    forget();
    if (!failure) releaseLast?.();
    nextTick(callback, failure, value);
  };
  const track = (stream, readable, writable, isLast) => {
    const livesOn = isLast && stream.readable;
    waits++;
    unfinished.add(stream);
    const release = finished(stream, { readable, writable }, (error) => {
      if (!error) unfinished.delete(stream);
      settle(error);
    });
    if (livesOn) releaseLast = release;
    return stream;
  };
  const forget = onAbort(signal, (error) => nextTick(fail, error));
  for (const [index, given] of stages.entries()) {
    const [isFirst, isLast, isCall] = [index === 0, index === stages.length - 1, typeof given === 'function'];
    const details = { signal: controller.signal };
    const stage = !isCall ? fromAnyWeb(given) : isFirst ? given(details) : given(previous, details);
    if (isCall && isLast && typeof stage?.then === 'function') {
      waits++;
      stage.then((result) => ((value = result), settle()), settle);
    } else if (isCall || isFirst) {
      if (isCall && !isStream(stage) && !stage?.[Symbol.asyncIterator] && !(isFirst && stage?.[Symbol.iterator])) {
        throw invalidReturn(isFirst ? 'Iterable, AsyncIterable or Stream' : 'AsyncIterable', isFirst ? 'source' : isLast ? 'destination' : `transform[${index - 1}]`, stage);
      }
      previous = track(isStream(stage) ? stage : Readable.from(stage), true, false, isLast);
      if (isLast) previous.resume();
    } else {
      const ends = !isLast || (end && !stage._isStdio);
      if (ends) track(stage, !isLast, true, isLast);
      else stage.on('error', fail);
      previous.pipe(stage, { end: ends });
      previous = stage;
    }
  }
  settle();
  return previous;
}

exports.pipeline = (...stages) => {
  const callback = checkType(stages.pop(), 'streams[stream.length - 1]', 'function');
  return run(stages, undefined, callback);
};

exports.promises = {
  pipeline: (...stages) => new Promise((resolve, reject) => {
    const last = stages.at(-1);
    const hasOptions = typeof last === 'object' && !isStream(last) && !last.getWriter && !last.writable && !last[Symbol.iterator] && !last[Symbol.asyncIterator];
    const options = hasOptions ? stages.pop() : undefined;
    run(stages, options, (error, value) => (error ? reject(error) : resolve(value)));
  }),
  finished(stream, options) {
    const cleansUp = checkType(options?.cleanup || false, 'cleanup', 'boolean');
    return new Promise((resolve, reject) => {
      const stop = finished(stream, options, (error) => {
        if (cleansUp) stop();
        return error ? reject(error) : resolve();
      });
    });
  },
};
