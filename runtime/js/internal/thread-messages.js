// `postMessageToThread`. Each thread's inbox is the one member of a group that has its id for a name. With a message goes
// a port for the answer, which just closes if the thread is not there.
'use strict';

const native = binding('port');
const process = require('process');
const { serialize } = require('internal/clone');
const { checkNumber, coded } = require('internal/errors');
const { MessageChannel, wrap } = require('internal/port');

const ownId = binding('worker').threadId();
const FAILURES = {
  SAME_THREAD: 'Cannot send a message to the same thread',
  FAILED: 'Cannot find the destination thread or listener',
  ERRORED: 'The destination thread threw an error while processing the message',
  TIMEOUT: 'Sending a message to another thread timed out',
};

const failure = (name) => coded(Error, `ERR_WORKER_MESSAGING_${name}`, FAILURES[name]);
const groupOf = (id) => `thread ${id}`;

/** A parent makes its worker's inbox, so that it is there from the start. */
exports.createInbox = (id) => wrap(native.joinGroup(groupOf(id)));

function deliver(value, source) {
  try {
    return process.emit('workerMessage', value, source) ? 'DELIVERED' : 'FAILED';
  } catch {
    return 'ERRORED';
  }
}

exports.serve = (inbox) => {
  inbox.on('message', ({ value, source, reply }) => {
    reply.postMessage(deliver(value, source));
    reply.close();
  }).unref();
};

let lacksMainInbox = ownId === 0;

/** Until there is a worker, nothing could come to it. */
exports.openMainInbox = () => {
  if (lacksMainInbox) exports.serve(exports.createInbox(0));
  lacksMainInbox = false;
};

exports.postMessageToThread = async (id, value, transfer, timeout) => {
  if (typeof transfer === 'number' && timeout === undefined) return exports.postMessageToThread(id, value, [], transfer);
  if (timeout !== undefined) checkNumber(timeout, 'timeout', 0);
  if (id === ownId) throw failure('SAME_THREAD');
  const { port1: answers, port2: reply } = new MessageChannel();
  native.postToGroup(groupOf(id), serialize({ value, source: ownId, reply }, [...(transfer ?? []), reply]));
  const { promise, resolve } = Promise.withResolvers();
  const timer = timeout === undefined ? undefined : require('timers').setTimeout(resolve, timeout, 'TIMEOUT');
  answers.on('message', resolve).on('close', () => resolve('FAILED'));
  const outcome = await promise;
  timer?.close();
  answers.close();
  if (outcome !== 'DELIVERED') throw failure(outcome);
  return undefined;
};
