// Listeners that are added or removed while their event is being delivered.
const EventEmitter = require('node:events');
const { Readable } = require('node:stream');

const emitter = new EventEmitter();
const third = () => console.log('third');
emitter.on('x', () => emitter.on('x', () => console.log('late')).off('x', third));
emitter.on('x', () => console.log('second')).on('x', third);
emitter.emit('x');
emitter.emit('x');
const appending = new EventEmitter().on('y', () => appending.on('y', third)).on('y', () => console.log('before'));
appending.emit('y');
console.log(appending.listenerCount('y'), appending.removeAllListeners().eventNames());

class Watching extends EventEmitter {
  removeListener(name, listener) {
    console.log('removing', name);
    return super.removeListener(name, listener);
  }
}
const watching = new Watching().on('a', third).on('b', third).removeAllListeners('a').removeAllListeners('none');
watching.on('removeListener', (name) => console.log('removed', name)).removeAllListeners();

const target = new EventTarget();
const both = (event) => console.log('both', event.type);
target.addEventListener('x', () => {
  target.removeEventListener('x', third);
  target.removeEventListener('x', both, true);
}, { once: true });
for (const capture of [false, true, false]) target.addEventListener('x', both, capture);
target.addEventListener('x', third);
console.log(EventEmitter.getEventListeners(target, 'x').length);
target.dispatchEvent(new Event('x'));
console.log(EventEmitter.getEventListeners(target, 'x').length);

const stream = Readable.from(['flows again']).on('readable', () => {}).on('data', console.log);
stream.removeAllListeners('readable');
