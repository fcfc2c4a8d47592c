// Writable and transform streams of the web, and what a pipe carries each way.
import { gunzipSync } from 'node:zlib';

const outcome = (promise) => promise.then((value) => `gives ${value}`, (error) => `fails ${error?.name ?? error}`);
const turn = () => new Promise((resolve) => setImmediate(resolve));
const logging = (name) => new WritableStream({
  write: (chunk) => console.log(name, 'write', chunk),
  close: () => console.log(name, 'close'),
  abort: (reason) => console.log(name, 'abort', reason?.name ?? reason),
});

const gate = Promise.withResolvers();
const slow = new WritableStream({
  write(chunk, controller) {
    controller.signal.onabort = () => console.log('signal', controller.signal.reason);
    return gate.promise;
  },
  abort: (reason) => console.log('abort', reason),
}, new CountQueuingStrategy({ highWaterMark: 2 }));
const writer = slow.getWriter();
const writes = [writer.write(1), writer.write(2)].map(outcome);
console.log(writer.desiredSize, await Promise.race([writer.ready, turn().then(() => 'not ready')]));
const aborted = outcome(writer.abort('enough'));
gate.resolve();
console.log(await Promise.all([...writes, aborted, outcome(writer.closed), outcome(writer.write(3))]), slow);

console.log(await outcome(ReadableStream.from('ab').pipeTo(logging('whole'))));
console.log(await outcome(ReadableStream.from('c').pipeTo(logging('open'), { preventClose: true })));
console.log(await outcome(new ReadableStream({ pull: (controller) => controller.error('source') }).pipeTo(logging('errored'))));
const endless = () => new ReadableStream({ pull: (controller) => controller.enqueue(0), cancel: (reason) => console.log('cancel', reason?.name ?? reason) });
console.log(await outcome(endless().pipeTo(new WritableStream({ write: () => Promise.reject('sink') }))));
const started = logging('aborted');
await turn();
console.log(await outcome(endless().pipeTo(started, { signal: AbortSignal.abort() })));

let pulled = 0;
new ReadableStream({ pull: (controller) => controller.enqueue(pulled++) }).pipeThrough(new TransformStream());
await turn();
console.log('pulled with no reader', pulled);

const doubling = new TransformStream({
  start: (controller) => controller.enqueue('start'),
  transform: (chunk, controller) => controller.enqueue(chunk * 2),
  flush: (controller) => controller.enqueue('flush'),
});
console.log(await Array.fromAsync(ReadableStream.from([1, 2]).pipeThrough(doubling)));
console.log(await Array.fromAsync(endless().pipeThrough(new TransformStream({ transform: (_, controller) => controller.terminate() }))));
await turn();
const cancelling = new TransformStream({ cancel: (reason) => console.log('transformer', reason) });
await cancelling.readable.cancel('gone');
console.log(await outcome(cancelling.writable.getWriter().closed));

console.log(await Array.fromAsync(ReadableStream.from(['a\ud83d', '\ude00', '\ud83d']).pipeThrough(new TextEncoderStream())));
const split = [[0xef, 0xbb], [0xbf, 0xe2, 0x82], [0xac, 0xff]].map((chunk) => new Uint8Array(chunk));
console.log(await Array.fromAsync(ReadableStream.from(split).pipeThrough(new TextDecoderStream())));
console.log(await outcome(Array.fromAsync(ReadableStream.from(split).pipeThrough(new TextDecoderStream('utf-8', { fatal: true })))));

const text = 'squeeze '.repeat(50000);
const compress = (format) => new Response(new Blob([text]).stream().pipeThrough(new CompressionStream(format))).bytes();
const expand = (format, ...parts) => new Response(new Blob(parts).stream().pipeThrough(new DecompressionStream(format))).text();
console.log(gunzipSync(await compress('gzip')).toString() === text);
for (const format of ['gzip', 'deflate', 'deflate-raw']) console.log(format, (await expand(format, await compress(format))) === text);
const deflated = await compress('deflate');
console.log(await outcome(expand('deflate', deflated.subarray(0, 20))), await outcome(expand('deflate', deflated, 'junk')));
