// A memory and its buffer.
load("tests/js/wasm/fixtures/assembler.js");

const PAGE = 65536;
const user = (memory, env) => run({
  imports: [{ name: "memory", memory: { initial: 1 } }, { name: "look", function: "->" }],
  functions: [
    { name: "read", type: "i32 -> i32", body: "local.get 0 i32.load 0 0" },
    { name: "grow", type: "i32 -> i32", body: "local.get 0 memory.grow 0 call 0" },
    { name: "size", type: "-> i32", body: "call 0 memory.size 0" },
  ],
  exports: { memory: "memory 0" },
}, { memory, look() {}, ...env });

const memory = new WebAssembly.Memory({ initial: 1, maximum: 8 });
const first = user(memory);
assertSame(memory, first.memory);
const buffer = memory.buffer;
const view = new Int32Array(buffer);
view[1] = 42;
assertEquals(42, first.read(4));
assertThrows(() => buffer.transfer(), TypeError);
assertThrows(() => buffer.transferToFixedLength(0), TypeError);
assertEquals(42, view[1]);

const element = (array) => array[1];
heat(element, () => element(view));
assertEquals(1, first.grow(1));
assertEquals([true, undefined, 2 * PAGE], [buffer.detached, element(view), memory.buffer.byteLength]);
assertEquals(42, new Int32Array(memory.buffer)[1]);
assertEquals(-1, first.grow(7));
assertThrows(() => memory.grow(7), RangeError);

// Each instance sees what the others, and JavaScript, have added: also in the midst of a call.
const before = memory.buffer;
assertEquals(2, user(memory, { look: () => assertTrue(before.detached) }).grow(1));
assertEquals(0, first.read(3 * PAGE - 4));
assertEquals(4, user(memory, { look: () => first.grow(1) }).size());
assertEquals(5, user(memory, { look: () => memory.grow(1) }).size());

const resizable = memory.toResizableBuffer();
first.grow(1);
resizable.resize(7 * PAGE);
assertEquals([7, 8 * PAGE], [first.size(), resizable.maxByteLength]);
assertSame(resizable, memory.buffer);
for (const length of [PAGE, 7 * PAGE + 1, 9 * PAGE]) assertThrows(() => resizable.resize(length), RangeError);
assertEquals([7 * PAGE, true], [memory.toFixedLengthBuffer().byteLength, resizable.detached]);

const wide = run({
  memories: [{ initial: 1, is64: true }],
  functions: [{ name: "read", type: "i64 -> i32", body: "local.get 0 i32.load 0 0" }],
  exports: { memory: "memory 0" },
});
assertThrows(() => wide.read(2n ** 32n), WebAssembly.RuntimeError);
assertEquals(1n, wide.memory.grow(1n));
assertEquals(0, wide.read(BigInt(PAGE)));
assertThrows(() => run({ memories: [{ initial: 2 ** 30, is64: true }] }), RangeError);
assertThrows(() => run({ tables: [{ initial: 10_000_001 }] }), RangeError);

const shared = run({
  memories: [{ initial: 1, maximum: 2, shared: true }],
  functions: [
    { name: "wait", type: "i32 i32 -> i32", body: "local.get 0 local.get 1 i64.const 1000 memory.atomic.wait32 2 4" },
    { name: "notify", type: "i32 -> i32", body: "local.get 0 i32.const -1 memory.atomic.notify 2 4" },
  ],
  exports: { memory: "memory 0" },
});
assertEquals([2, 1], [shared.wait(0, 0), shared.wait(0, 1)]);
assertThrows(() => shared.wait(1, 0), WebAssembly.RuntimeError);
assertThrows(() => shared.notify(PAGE - 4), WebAssembly.RuntimeError);
const short = shared.memory.buffer;
const waiting = Atomics.waitAsync(new Int32Array(short), 1, 0);
shared.memory.grow(1);
assertEquals([PAGE, 2 * PAGE], [short.byteLength, shared.memory.buffer.byteLength]);
assertEquals(1, shared.notify(0));
asyncTest(async () => assertEquals("ok", await waiting.value));
