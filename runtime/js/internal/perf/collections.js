// Tells listeners of the collections of garbage. The collector notes its pauses only while there is a listener.
'use strict';

const heap = binding('heap');
const loop = binding('loop');

const listeners = new Set();
let token;

/** Gives each listener the collections that it has not heard of. Otherwise that waits for the loop. */
function flush() {
  for (const [kind, isForced, start, duration, usage] of heap.takeCollections()) {
    for (const listener of listeners) listener({ kind, isForced, start, duration, usage });
  }
}

function setListening(listener, isListening) {
  if (listeners.has(listener) === isListening) return;
  flush();
  listeners[isListening ? 'add' : 'delete'](listener);
  if (listeners.size > 0 === (token !== undefined)) return;
  if (token !== undefined) loop.cancel(token);
  token = heap.watchCollections(isListening ? flush : undefined);
  if (isListening) loop.setReferenced(token, false);
}

exports.setListening = setListening;
