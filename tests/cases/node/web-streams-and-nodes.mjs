// Conversions between the web's streams and Node's, and the functions of `stream` that take both.
import { Duplex, PassThrough, Readable, Writable, addAbortSignal, isDisturbed, isErrored, isReadable } from 'node:stream';
import { blob, text } from 'node:stream/consumers';
import { finished, pipeline } from 'node:stream/promises';

const outcome = (promise) => promise.then((value) => `gives ${value}`, (error) => `fails ${error.message}`);

console.log(await Array.fromAsync(Readable.toWeb(Readable.from([{ a: 1 }, { b: 2 }]))));
console.log(await Array.fromAsync(Readable.toWeb(new PassThrough().end('hi'))));
console.log(await text(Readable.fromWeb(new Blob(['from the web']).stream())));
console.log((await blob(Readable.from(['x', 'yz']))).size);

const unwanted = new PassThrough();
await Readable.toWeb(unwanted).cancel(new Error('unwanted'));
console.log(unwanted.destroyed, unwanted.errored.message);
const failing = new PassThrough();
const failed = outcome(Readable.toWeb(failing).getReader().read());
failing.destroy(new Error('from Node'));
console.log(await failed);
console.log(await outcome(text(Readable.fromWeb(new ReadableStream({ pull: (controller) => controller.error(new Error('from the web')) })))));

const seen = [];
const slow = new Writable({ highWaterMark: 1, write: (chunk, _, callback) => setImmediate(() => callback(void seen.push(`${chunk}`))) });
await ReadableStream.from('abc').pipeTo(Writable.toWeb(slow));
console.log(seen, slow.writableFinished);
await finished(Writable.fromWeb(new WritableStream({ write: (chunk) => console.log('write', `${chunk}`), close: () => console.log('close') })).end('last'));

const shouting = () => new TransformStream({ transform: (chunk, controller) => controller.enqueue(`${chunk}`.toUpperCase()) });
console.log(await text(Duplex.fromWeb(shouting()).end('quiet')));
console.log(await text(ReadableStream.from(['there']).pipeThrough(Duplex.toWeb(new PassThrough()))));
await pipeline(ReadableStream.from(['a', 'b']), new PassThrough(), shouting(), new WritableStream({ write: (chunk) => console.log('piped', chunk) }));

const watched = ReadableStream.from([1]);
const ended = finished(watched);
console.log(watched.locked, isReadable(watched), isDisturbed(watched));
await Array.fromAsync(watched);
console.log(await outcome(ended), isReadable(watched), isDisturbed(watched));
const stopped = addAbortSignal(AbortSignal.abort(), new ReadableStream());
console.log(await outcome(stopped.getReader().read()), isErrored(stopped));
