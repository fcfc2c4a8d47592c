// `finished`: one callback for when a stream has ended, failed or closed too early.
'use strict';

const { nextTick } = binding('loop');
const { AbortError, checkObject, checkType, invalidType, onAbort } = require('internal/errors');
const { isStream, streamError, webCoreOf } = require('internal/streams/base');

/** Only a duplex can have a side that is switched off. */
const isOn = (own, other) => (own === undefined ? undefined : other === undefined || own.enabled !== false);
const hasReadableSide = (stream) => isOn(stream._readableState, stream._writableState) ?? (typeof stream.read === 'function' || stream.readable === true);
const hasWritableSide = (stream) => isOn(stream._writableState, stream._readableState) ?? typeof stream.write === 'function';

/** Returns a function that takes its listeners away. */
function finished(stream, options, callback) {
  if (callback === undefined) [options, callback] = [undefined, options];
  if (options != null) checkObject(options, 'options');
  checkType(callback, 'callback', 'function');
  if (webCoreOf(stream)) return require('internal/web/streams/to-node').whenFinished(stream, options, callback);
  if (!isStream(stream)) throw invalidType('stream', 'an instance of ReadableStream, WritableStream, or Stream', stream);
  const [reads, writes] = [hasReadableSide(stream), hasWritableSide(stream)];
  const [awaitsEnd, awaitsFinish] = [options?.readable ?? reads, options?.writable ?? writes];
  const state = stream._writableState ?? stream._readableState;
  let [hasEnded, hasFinished, isDone] = [Boolean(stream.readableEnded), Boolean(stream.writableFinished), false];
  const done = (error) => {
    if (isDone) return;
    isDone = true;
    forget();
    if (error) callback.call(stream, error);
    else callback.call(stream);
  };
  const isComplete = () => (hasEnded || !awaitsEnd) && (hasFinished || !awaitsFinish);
  // A stream that will destroy itself is done only once it has.
  const closesItself = () => state?.autoDestroy && state.emitClose && !state.destroyed && awaitsEnd === reads && awaitsFinish === writes;
  const isOpenResponse = () => state === undefined && stream._owner !== undefined && stream._closed === false;
  const willClose = () => closesItself() || isOpenResponse();
  const progress = () => isComplete() && !willClose() && done();
  const listeners = {
    end() {
      hasEnded = true;
      progress();
    },
    finish() {
      hasFinished = true;
      progress();
    },
    error: (error) => options?.error !== false && done(error),
    close() {
      hasEnded ||= Boolean(stream._readableState?.ended && stream._readableState.length === 0);
      hasFinished ||= Boolean(stream.writableFinished || (stream._writableState?.ended && stream._writableState.length === 0));
      done(stream.errored ?? (isComplete() ? undefined : streamError('ERR_STREAM_PREMATURE_CLOSE')));
    },
  };
  for (const name of Object.keys(listeners)) stream.on(name, listeners[name]);
  const forget = onAbort(options?.signal, (error) => nextTick(done, error));
  if (stream.closed || state?.errorEmitted) nextTick(listeners.close);
  else if (isComplete() && (state !== undefined || reads || writes)) nextTick(progress);
  return () => {
    isDone = true;
    forget();
    for (const name of Object.keys(listeners)) stream.removeListener(name, listeners[name]);
  };
}

/** Destroys a stream that nobody wants any more. A server's request lets go of its socket, which has a response to send. */
finished.abandon = (stream, error) => {
  if (stream.destroyed || stream._isStdio) return;
  if (stream._consuming !== undefined && stream.method) stream.socket = null;
  const isUnfinished = (hasReadableSide(stream) && !stream.readableEnded) || (hasWritableSide(stream) && !stream.writableFinished);
  stream.destroy?.(error ?? (isUnfinished ? new AbortError() : undefined));
};

module.exports = finished;
