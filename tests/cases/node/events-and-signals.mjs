// The limits on listeners, signals that follow others, and rejections that listeners make.
import { AsyncLocalStorage } from 'node:async_hooks';
import events from 'node:events';
import { PassThrough, Readable, Writable } from 'node:stream';

process.removeAllListeners('warning').on('warning', (warning) => console.log(warning.name, warning.count, warning.type));
const target = new EventTarget();
events.setMaxListeners(1, target);
for (let turn = 0; turn < 3; turn++) target.addEventListener('ping', () => {});
await events.once(process, 'warning');

const controller = new AbortController();
const follower = AbortSignal.any([AbortSignal.any([controller.signal])]);
controller.signal.addEventListener('abort', (event) => console.log('first', event.isTrusted, follower.aborted, event.stopImmediatePropagation()));
controller.signal.addEventListener('abort', () => console.log('stopped'));
events.addAbortListener(controller.signal, () => console.log('cannot be stopped'));
follower.onabort = () => console.log('follower', follower.reason);
controller.abort('why');
console.log(controller, DOMException.TIMEOUT_ERR, new DOMException('', 'SecurityError').code);

const storage = new AsyncLocalStorage();
const emitter = storage.run('made', () => new events.EventEmitterAsyncResource({ name: 'test' }));
emitter.on('ping', () => console.log(storage.getStore()));
storage.run('emitted', () => emitter.emit('ping'));

const capturing = new PassThrough({ captureRejections: true }).on('data', () => Promise.reject(new Error('in a listener')));
capturing.write('a');
console.log((await events.once(capturing, 'error'))[0].message, capturing.destroyed);

const bytesOnly = Readable.from([{}]).pipe(new Writable({ write: (chunk, encoding, callback) => callback() }));
console.log((await events.once(bytesOnly, 'error'))[0].code);
const composed = Readable.from([1, 2]).compose(async function* (source) {
  for await (const item of source) yield item > 1 ? Promise.reject(new Error('in a stage')) : item;
});
console.log(await composed.toArray().catch((error) => error.message));

const keyboard = new PassThrough();
(await import('node:readline')).emitKeypressEvents(keyboard);
keyboard.on('keypress', (_, { name, code, ctrl }) => console.log(name, code, ctrl)).write('\x1b[31m\x1b[1;5A');
