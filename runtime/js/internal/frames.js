// `requestAnimationFrame`, for `--loop=browser`.
'use strict';

const loop = binding('loop');
const { checkType } = require('internal/errors');

const FRAME_MS = 1000 / 60;
const callbacks = new Map();
let lastId = 0;
let lastFrame = 0;
let isScheduled = false;

function runOne(id, time) {
  const callback = callbacks.get(id);
  if (callbacks.delete(id)) callback(time);
}

/** Each callback is a task of its own, so that microtasks follow it. All are given the frame's time. */
function render() {
  isScheduled = false;
  const time = binding('process').now();
  for (const id of callbacks.keys()) loop.queuePending(runOne, undefined, id, time);
}

exports.requestAnimationFrame = (callback) => {
  callbacks.set(++lastId, checkType(callback, 'callback', 'function'));
  if (!isScheduled) {
    lastFrame = Math.max(lastFrame, Math.floor(loop.now() / FRAME_MS)) + 1;
    loop.startTimer(Math.ceil(lastFrame * FRAME_MS), render, undefined);
  }
  isScheduled = true;
  return lastId;
};

exports.cancelAnimationFrame = (id) => void callbacks.delete(id);
