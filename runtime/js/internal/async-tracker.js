// Asynchronous resources, and the hooks that hear of them. Nothing is tracked until a program asks.
//
// From then on, the engine calls `hear` as each callback is queued, and before and after it runs. Each callback gets an
// async context of its own, which leads to its resource. A timer, a socket and a port are each one resource for all their callbacks. Each reaction
// to a promise is one of its own, where Node has one for each promise.
'use strict';

const loop = binding('loop');

const TOP_LEVEL = { id: 1, trigger: 0, resource: {} };
const OUTSIDE = { id: 0, trigger: 0, resource: TOP_LEVEL.resource };
const TYPES = { __proto__: null, job: 'PROMISE', tick: 'TickObject', Timeout: 'Timeout', Immediate: 'Immediate', MessagePort: 'MESSAGEPORT', Handle: 'HANDLE' };

/** Those that are enabled. The list is replaced, and never changed. */
let hooks = [];
/** The records of the resources whose callbacks are running. A record has an `id`, a `trigger` and the `resource`. */
const running = [];
/** For each callback of the engine that is running, its record if it has one. */
const callbacks = [];
const recordsOfOwners = new WeakMap();
const recordsOfContexts = new WeakMap();
let ended = [];
let lastId = TOP_LEVEL.id;
let isQuiet = false;
let isAsked = false;

/** As in Node, an error in a hook ends the process. */
function emit(name, record, ...args) {
  try {
    for (const { self, callbacks: own } of hooks) if (own.trackPromises || !record.isPromise) own[name]?.call(self, record.id, ...args);
  } catch (error) {
    const process = require('process');
    process._rawDebug(typeof error?.stack === 'string' ? error.stack : `Error: ${String(error)}`);
    process.exit(1);
  }
}

const current = () => running.at(-1) ?? (loop.times()[0] < 0 ? TOP_LEVEL : OUTSIDE);
const wants = (name) => hooks.some((hook) => hook.callbacks[name]);

const allot = (resource, trigger = current().id) => ({ id: ++lastId, trigger, resource, hasEnded: false, isPromise: false });

function announce(type, record) {
  record.isPromise = type === 'PROMISE';
  if (hooks.length > 0) emit('init', record, type, record.trigger, record.resource);
  return record;
}

const create = (type, resource) => announce(type, allot(resource));

function enter(record) {
  running.push(record);
  if (hooks.length > 0) emit('before', record);
}

function leave(record) {
  if (hooks.length > 0) emit('after', record);
  running.length = Math.max(0, running.lastIndexOf(record));
}

/** An owner that has been started again goes on. */
const goesOn = ({ resource }) => resource?._destroyed === false || resource?.fd >= 0;

function emitEnds() {
  const records = ended;
  ended = [];
  for (const record of records) {
    if (record.hasEnded || (record.isOwned && goesOn(record))) continue;
    record.hasEnded = true;
    emit('destroy', record);
  }
}

function end(record) {
  if (!wants('destroy') || ended.push(record) > 1) return;
  isQuiet = true;
  loop.queuePending(emitEnds, undefined);
  isQuiet = false;
}

function recordFor(kind, owner) {
  // An add-on names the type and the resource, and says when it ends.
  if (kind === 'add-on') return Object.assign(create(...owner), { isLasting: true });
  const type = TYPES[kind] ?? TYPES[owner?.constructor?.name];
  if (kind !== 'task' || type === undefined) return create(type ?? 'REQUEST', {});
  const known = recordsOfOwners.get(owner);
  if (known?.hasEnded === false) return known;
  const record = Object.assign(create(type, owner), { isOwned: true, isLasting: type === 'MESSAGEPORT' });
  recordsOfOwners.set(owner, record);
  return record;
}

function finishCallback() {
  const record = callbacks.pop();
  if (record === undefined) return;
  leave(record);
  if (!record.isLasting) end(record);
}

function hear(event, subject) {
  if (event === 'after') return finishCallback();
  if (event === 'cancel') return recordsOfContexts.has(subject) && end(recordsOfContexts.get(subject));
  if (event === 'before') {
    const record = recordsOfContexts.get(subject);
    callbacks.push(record);
    return record && enter(record);
  }
  const context = new Map(loop.getContext());
  if (!isQuiet) recordsOfContexts.set(context, recordFor(event, subject));
  return context;
}

const track = () => loop.setAsyncHook(hear);

function setEnabled(self, own, isEnabled) {
  if (hooks.some((hook) => hook.self === self) === isEnabled) return;
  hooks = isEnabled ? [...hooks, { self, callbacks: own }] : hooks.filter((hook) => hook.self !== self);
  if (isEnabled) track();
  else if (hooks.length === 0 && !isAsked) loop.setAsyncHook(undefined);
}

/** An uncaught error has ended the callbacks that were running. */
function unwind() {
  while (callbacks.length > 0) finishCallback();
  running.length = 0;
}

/** For a program that asks which resource is running. */
function ask() {
  if (!isAsked) track();
  isAsked = true;
  return current();
}

module.exports = { allot, announce, ask, end, enter, leave, setEnabled, unwind, wants, hasHooks: () => hooks.length > 0 };
