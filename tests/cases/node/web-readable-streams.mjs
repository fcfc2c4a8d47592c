// Readable streams of the web: pulling, locks, iteration, tees and readers that bring their own buffers.
const attempt = async (label, action) => {
  try {
    console.log(label, await action());
  } catch (error) {
    console.log(label, 'throws', error?.name ?? error);
  }
};
const turn = () => new Promise((resolve) => setImmediate(resolve));

let pulls = 0;
const counted = new ReadableStream({ pull: (controller) => controller.enqueue(++pulls), cancel: (reason) => console.log('cancelled', reason) }, { highWaterMark: 3 });
await turn();
console.log(counted, pulls);
const reader = counted.getReader();
console.log(await reader.read(), counted.locked);
await attempt('second reader', () => counted.getReader());
await attempt('cancel while locked', () => counted.cancel());
reader.releaseLock();
await attempt('closed after release', () => reader.closed);
await attempt('read after release', () => reader.read());
for await (const number of counted) if (number === 5) break;

const sized = new ReadableStream({
  start(controller) {
    controller.enqueue(new Uint8Array(7));
    console.log('room', controller.desiredSize);
    controller.error('broken');
    console.log('room', controller.desiredSize);
  },
}, new ByteLengthQueuingStrategy({ highWaterMark: 10 }));
await attempt('errored', () => sized.getReader().read());
await attempt('bad mark', () => new ReadableStream({}, { highWaterMark: -1 }));
await attempt('bad type', () => new ReadableStream({ type: 'other' }));
await attempt('illegal', () => new ReadableStreamDefaultController());

const iterator = ReadableStream.from(['a', Promise.resolve('b'), 'c']).values();
console.log(await Promise.all([iterator.next(), iterator.next(), iterator.return(7), iterator.next()]));

const [left, right] = ReadableStream.from([1, 2, 3]).tee();
console.log(await Array.fromAsync(left), await Array.fromAsync(right));
const branches = new ReadableStream({ cancel: (reasons) => console.log('both', reasons) }).tee();
await Promise.all([branches[1].cancel('y'), branches[0].cancel('x')]);

let next = 0;
const filled = new ReadableStream({
  type: 'bytes',
  autoAllocateChunkSize: 4,
  pull(controller) {
    const request = controller.byobRequest;
    if (next === 15) {
      controller.close();
      return request.respond(0);
    }
    const count = Math.min(3, request.view.length, 15 - next);
    for (let index = 0; index < count; index++) request.view[index] = next++;
    request.respond(count);
    if (request.view !== null) console.log('an answered request keeps its view');
  },
});
const plain = filled.getReader();
console.log(await plain.read());
plain.releaseLock();
const own = filled.getReader({ mode: 'byob' });
const given = new Uint16Array(4);
console.log((await own.read(given)).value, given.byteLength);
console.log((await own.read(new Uint8Array(8), { min: 6 })).value);
console.log((await own.read(new DataView(new ArrayBuffer(9)))).value.byteLength);
console.log(await own.read(new Uint8Array(8), { min: 8 }));
await attempt('empty view', () => own.read(new Uint8Array(0)));

const bytes = (...chunks) => new ReadableStream({
  type: 'bytes',
  start(controller) {
    for (const chunk of chunks) controller.enqueue(new Uint8Array(chunk));
    controller.close();
  },
});
const halves = bytes([1], [0, 2]).getReader({ mode: 'byob' });
console.log(await halves.read(new Uint16Array(2)));
await attempt('half an element', () => halves.read(new Uint16Array(2)));
const [first, second] = bytes([1, 2], [3]).tee();
const copies = await Array.fromAsync(first);
copies[0].fill(9);
console.log(copies, await second.getReader({ mode: 'byob' }).read(new Uint8Array(5), { min: 3 }));

let late;
const orphaned = new ReadableStream({ type: 'bytes', start: (controller) => void (late = controller) });
const leaving = orphaned.getReader({ mode: 'byob' });
const abandoned = leaving.read(new Uint8Array(4));
leaving.releaseLock();
await attempt('released', () => abandoned);
const waiting = orphaned.getReader({ mode: 'byob' }).read(new Uint8Array(2));
late.byobRequest.view[0] = 42;
late.byobRequest.respond(1);
console.log(await waiting);
