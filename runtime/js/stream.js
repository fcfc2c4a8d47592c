// Streams. The module is their ancestor, with the others as its properties.
'use strict';

const { checkInteger, defineMissing, onAbort } = require('internal/errors');
const { Stream, highWaterMarks } = require('internal/streams/base');
const { Duplex, PassThrough, Transform, join } = require('internal/streams/duplex');
const finished = require('internal/streams/finished');
const { pipeline, promises } = require('internal/streams/pipeline');
const { Readable } = require('internal/streams/readable');
const { Writable } = require('internal/streams/writable');

function compose(...stages) {
  const streams = stages.map((stage) => (stage instanceof Stream ? stage : Duplex.from(stage)));
  const joined = join(streams[0].writable ? streams[0] : undefined, streams.at(-1).readable ? streams.at(-1) : undefined);
  if (streams.length > 1) pipeline(streams, (error) => error && joined.destroy(error));
  return joined;
}

function addAbortSignal(signal, stream) {
  finished(stream, onAbort(signal, (error) => stream.destroy(error)));
  return stream;
}

Readable.prototype.compose = function (stage, options) {
  const composed = compose(this, stage);
  return options?.signal ? addAbortSignal(options.signal, composed) : composed;
};

for (const [name, run] of Object.entries({ pipeline, finished })) run[Symbol.for('nodejs.util.promisify.custom')] = promises[name];
for (const Class of [Readable, Writable, Duplex]) defineMissing(Class, Class.name, 'fromWeb toWeb');

module.exports = Object.assign(Stream, {
  Stream, Readable, Writable, Duplex, Transform, PassThrough, pipeline, finished, compose, promises, addAbortSignal,
  destroy: finished.abandon,
  duplexPair(options) {
    const [there, back] = [new PassThrough(options), new PassThrough(options)];
    return [join(there, back), join(back, there)];
  },
  isReadable: (stream) => stream?.readable ?? null,
  isWritable: (stream) => stream?.writable ?? null,
  isErrored: (stream) => Boolean(stream?.errored),
  isDestroyed: (stream) => stream?.destroyed ?? null,
  isDisturbed: (stream) => Boolean(stream?.readableDidRead || stream?.readableAborted),
  getDefaultHighWaterMark: (objectMode) => highWaterMarks[objectMode ? 'objects' : 'bytes'],
  setDefaultHighWaterMark(objectMode, value) {
    highWaterMarks[objectMode ? 'objects' : 'bytes'] = checkInteger(value, 'value', 0);
  },
});
