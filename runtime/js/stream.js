// Streams. The module is their ancestor, with the others as its properties.
'use strict';

const { checkInteger, invalidType, invalidValue, missingArguments, onAbort } = require('internal/errors');
const { Stream, highWaterMarks, isStream, webCoreOf } = require('internal/streams/base');
const { Duplex, PassThrough, Transform, join } = require('internal/streams/duplex');
const finished = require('internal/streams/finished');
const { pipeline, promises } = require('internal/streams/pipeline');
const { Readable } = require('internal/streams/readable');
const { Writable } = require('internal/streams/writable');

function compose(...stages) {
  if (stages.length === 0) throw missingArguments('streams');
  const streams = stages.map((stage) => (stage instanceof Stream ? stage : Duplex.from(stage)));
  streams.forEach((stream, index) => {
    if (index < streams.length - 1 && !stream.readable) throw invalidValue(`streams[${index}]`, stages[index], 'must be readable');
    if (index > 0 && !stream.writable) throw invalidValue(`streams[${index}]`, stages[index], 'must be writable');
  });
  const joined = join(streams[0].writable ? streams[0] : undefined, streams.at(-1).readable ? streams.at(-1) : undefined);
  if (streams.length > 1) pipeline(streams, (error) => error && joined.destroy(error));
  return joined;
}

function addAbortSignal(signal, stream) {
  if (typeof signal?.aborted !== 'boolean') throw invalidType('signal', 'an instance of AbortSignal', signal);
  if (!isStream(stream) && !webCoreOf(stream)) throw invalidType('stream', 'an instance of ReadableStream, WritableStream, or Stream', stream);
  finished(stream, onAbort(signal, (error) => (webCoreOf(stream) ? require('internal/web/streams/to-node').fail(stream, error) : stream.destroy(error))));
  return stream;
}

Readable.prototype.compose = function (stage, options) {
  const composed = compose(this, stage);
  return options?.signal ? addAbortSignal(options.signal, composed) : composed;
};

for (const [name, run] of Object.entries({ pipeline, finished })) run[Symbol.for('nodejs.util.promisify.custom')] = promises[name];
for (const [kind, Class] of Object.entries({ readable: Readable, writable: Writable, duplex: Duplex })) {
  Class.fromWeb = (web, options) => require('internal/web/streams/to-node')[`${kind}FromWeb`](web, options);
  Class.toWeb = (stream, options) => require('internal/web/streams/from-node')[`${kind}ToWeb`](stream, options);
}

module.exports = Object.assign(Stream, {
  Stream, Readable, Writable, Duplex, Transform, PassThrough, pipeline, finished, compose, promises, addAbortSignal,
  destroy: finished.abandon,
  duplexPair(options) {
    const [there, back] = [new PassThrough(options), new PassThrough(options)];
    return [join(there, back), join(back, there)];
  },
  isReadable: (stream) => (webCoreOf(stream) ? webCoreOf(stream).state === 'readable' : (stream?.readable ?? null)),
  isWritable: (stream) => (webCoreOf(stream) ? webCoreOf(stream).state === 'writable' : (stream?.writable ?? null)),
  isErrored: (stream) => Boolean(stream?.errored) || webCoreOf(stream)?.state === 'errored',
  isDestroyed: (stream) => stream?.destroyed ?? null,
  isDisturbed: (stream) => Boolean(stream?.readableDidRead || stream?.readableAborted || webCoreOf(stream)?.isDisturbed),
  getDefaultHighWaterMark: (objectMode) => highWaterMarks[objectMode ? 'objects' : 'bytes'],
  setDefaultHighWaterMark(objectMode, value) {
    highWaterMarks[objectMode ? 'objects' : 'bytes'] = checkInteger(value, 'value', 0);
  },
});
