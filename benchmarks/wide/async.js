// Promises, async functions, timers, events and streams.
'use strict';

const { AsyncLocalStorage, AsyncResource } = require('node:async_hooks');
const channels = require('node:diagnostics_channel');
const EventEmitter = require('node:events');
const readline = require('node:readline');
const { PassThrough, Readable, Transform, Writable } = require('node:stream');
const { pipeline } = require('node:stream/promises');
const { promisify } = require('node:util');
const { names, numbers, on, sized } = require('../inputs.js');

const double = async (n) => n * 2;
const ignore = () => {};

async function* arrive(list) {
  for (const item of list) yield item;
}

async function count(source) {
  let total = 0;
  for await (const _ of source) total++;
  return total;
}

/** Schedules `size` callbacks, and waits for them all. */
const burst = (schedule) => (size) => () =>
  new Promise((resolve) => {
    let left = size;
    for (let n = 0; n < size; n++) schedule(() => --left === 0 && resolve(size));
  });

module.exports = {
  ...sized({
    'await-in-turn': on(numbers, async (list) => {
      let sum = 0;
      for (const n of list) sum += await double(n);
      return sum;
    }),
    'then-chain': on(numbers, (list) => list.reduce((chain, n) => chain.then((sum) => sum + n), Promise.resolve(0))),
    'promise-all': on(numbers, async (list) => (await Promise.all(list.map(double))).length),
    'promise-all-settled': on(numbers, async (list) => (await Promise.allSettled(list.map(double))).length),
    'promise-race': on(numbers, (list) => Promise.race(list.map(double))),
    'async-generator': on(numbers, (list) => count(arrive(list))),
    'microtasks': burst(queueMicrotask),
    'next-ticks': burst(process.nextTick),
    'immediates': burst(setImmediate),
    'set-and-clear-timers': on(numbers, (delays) => delays.map((delay) => setTimeout(ignore, 1000 + (delay & 15))).map(clearTimeout).length),
    'stream-iterate': on(names, (words) => count(Readable.from(words))),
    'stream-pipeline': on(names, async (words) => {
      let length = 0;
      const upper = new Transform({ transform: (chunk, _, done) => done(null, chunk.toString().toUpperCase()) });
      const sink = new Writable({ write: (chunk, _, done) => done(void (length += chunk.length)) });
      await pipeline(Readable.from(words), upper, new PassThrough(), sink);
      return length;
    }),
    'read-lines': on((size) => Buffer.from(names(size).join('\n')), (text) => count(readline.createInterface({ input: Readable.from([text]) }))),
  }),
  'new-promise': () => (i) => new Promise((resolve) => resolve(i)),
  'reject-and-catch': () => (i) => Promise.reject(i).catch((reason) => reason).finally(ignore),
  'promisified': on(() => promisify((n, done) => done(null, n)), (call, i) => call(i)),
  'local-storage': on(() => new AsyncLocalStorage(), (storage, i) => storage.run(i, async () => (await double(1)) + storage.getStore())),
  'async-resource': () => (i) => new AsyncResource('job').runInAsyncScope(() => i),
  'emit-to-three': on(() => new EventEmitter().on('data', ignore).on('data', ignore).on('data', ignore), (emitter, i) => +emitter.emit('data', i, 2)),
  'emit-many-names': on(
    () => names(8).reduce((emitter, name) => emitter.on(name, ignore), new EventEmitter()),
    (emitter, i) => emitter.emit(i & 1 ? 'ash0' : 'ash4', i) + emitter.emit('unheard'),
  ),
  'emitter-once': on(() => new EventEmitter(), (emitter, i) => +emitter.once('done', ignore).emit('done', i)),
  'emitter-lifetime': () => () => new EventEmitter().on('a', ignore).on('b', ignore).off('a', ignore).listenerCount('b'),
  'event-target': () => {
    const target = new EventTarget();
    target.addEventListener('ping', ignore);
    return () => +target.dispatchEvent(new Event('ping'));
  },
  'abort-controller': () => (i) => {
    const controller = new AbortController();
    controller.signal.addEventListener('abort', ignore, { once: true });
    controller.abort(i);
    return controller.signal.reason;
  },
  'channel-publish': () => {
    let last = 0;
    const channel = channels.channel('wide');
    channel.subscribe((message) => (last = message.i));
    return (i) => channel.publish({ i }) ?? last;
  },
};
