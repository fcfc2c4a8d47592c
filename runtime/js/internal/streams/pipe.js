// `pipe` and `unpipe` of a Readable.
'use strict';

const { nextTick } = binding('loop');
const { errorOrDestroy } = require('internal/streams/base');

exports.pipe = (source, target, options) => {
  const state = source._readableState;
  state.pipes.push(target);
  const [full, leave] = [(state.fullTargets ??= new Set()), () => source.unpipe(target)];
  const wait = () => full.add(target) && source.pause();
  const drained = () => full.delete(target) && full.size === 0 && source.listenerCount('data') > 0 && source.resume();
  const ended = options?.end !== false && !target._isStdio ? () => target.end() : leave;
  const write = (chunk) => target.write(chunk) === false && state.pipes.includes(target) && wait();
  const listeners = {
    drain: drained,
    close: leave,
    finish: leave,
    unpipe(from) {
      if (from !== source) return;
      for (const name of Object.keys(listeners)) target.removeListener(name, listeners[name]);
      target.removeListener('error', failed);
      source.removeListener('end', ended).removeListener('data', write);
      if (state.pipes.length > 0) drained();
      else full.clear();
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
  const leaving = state.pipes.filter((each) => target === undefined || each === target);
  state.pipes = state.pipes.filter((each) => !leaving.includes(each));
  if (state.pipes.length === 0 && (leaving.length > 0 || target === undefined)) source.pause();
  for (const each of leaving) each.emit('unpipe', source, { hasUnpiped: false });
  return source;
};
