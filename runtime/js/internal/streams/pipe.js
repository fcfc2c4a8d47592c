// `pipe` and `unpipe` of a Readable.
'use strict';

const { nextTick } = binding('loop');
const { errorOrDestroy } = require('internal/streams/base');

exports.pipe = (source, target, options) => {
  const state = source._readableState;
  state.pipes.push(target);
  const full = (state.fullTargets ??= new Set());
  const leave = () => source.unpipe(target);
  const drained = () => full.delete(target) && full.size === 0 && source.listenerCount('data') > 0 && source.resume();
  const ended = options?.end !== false && !target._isStdio ? () => target.end() : leave;
  let hasWaited = false;
  let hasLeft = false;
  function wait() {
    if (hasLeft) return;
    full.add(target);
    source.pause();
    if (!hasWaited) target.on('drain', drained);
    hasWaited = true;
  }
  function write(chunk) {
    try {
      if (target.write(chunk) === false) wait();
    } catch (error) {
      if (typeof target.destroy !== 'function') throw error;
      target.destroy(error);
    }
  }
  const listeners = {
    close: leave,
    finish: leave,
    unpipe(from, notice) {
      // The same two may be piped twice, and each notice ends one of those.
      if (from !== source || notice?.hasUnpiped !== false) return;
      notice.hasUnpiped = hasLeft = true;
      for (const name of Object.keys(listeners)) target.removeListener(name, listeners[name]);
      target.removeListener('error', failed);
      target.removeListener('drain', drained);
      source.removeListener('end', ended).removeListener('data', write);
      drained();
    },
  };
  // Listening here must not swallow an error that nobody else listens for.
  function failed(error) {
    leave();
    if (target.listenerCount('error') > 0) return;
    if ((target._writableState ?? target._readableState)?.errorEmitted === false) errorOrDestroy(target, error);
    else target.emit('error', error);
  }
  if (state.endEmitted) nextTick(ended);
  else source.once('end', ended);
  for (const name of Object.keys(listeners)) target.on(name, listeners[name]);
  target[target.prependListener ? 'prependListener' : 'on']('error', failed);
  source.on('data', write);
  target.emit('pipe', source);
  if (target.writableNeedDrain === true) wait();
  else if (!state.flowing) source.resume();
  return target;
};

exports.unpipe = (source, target) => {
  const state = source._readableState;
  const index = state.pipes.indexOf(target);
  const leaving = target === undefined ? state.pipes.splice(0) : state.pipes.splice(index, index < 0 ? 0 : 1);
  if (state.pipes.length === 0 && (leaving.length > 0 || target === undefined)) source.pause();
  for (const each of leaving) each.emit('unpipe', source, { hasUnpiped: false });
  return source;
};

/** For the streams that only emit `data` and `end`. */
exports.pipeOld = (source, target, options) => {
  let isOver = target._isStdio || options?.end === false;
  const finish = (method) => () => {
    if (!isOver) target[method]?.();
    isOver = true;
  };
  const subscriptions = [
    [source, 'data', (chunk) => target.writable && target.write(chunk) === false && source.pause?.()],
    [target, 'drain', () => source.readable && source.resume?.()],
    [source, 'end', finish('end')],
    [source, 'close', finish('destroy')],
    [source, 'end', stop],
    [source, 'close', stop],
    [target, 'close', stop],
    [source, 'error', failed],
    [target, 'error', failed],
  ];
  function stop() {
    for (const [stream, name, listener] of subscriptions) stream.removeListener(name, listener);
  }
  function failed(error) {
    stop();
    if (this.listenerCount?.('error') === 0) this.emit('error', error);
  }
  for (const [stream, name, listener] of subscriptions) stream[name === 'error' && stream.prependListener ? 'prependListener' : 'on'](name, listener);
  target.emit('pipe', source);
  return target;
};
