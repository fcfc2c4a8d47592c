// flags: --turbo-verify
// Each accessor, optimized, gives what the interpreter gives: at odd offsets, in both orders, and as the buffer changes.
const values = [0, -1, 0x1234, 0x89abcdef, -1.5, 2 ** 40 + 3, -0];
for (const type of ["Int8", "Uint8", "Int16", "Uint16", "Int32", "Uint32", "Float16", "Float32", "Float64"]) {
  const source = `view.set${type}(at, value, little); return [view.get${type}(at), view.get${type}(at, true), view.getUint8(at)]`;
  const [plain, optimized] = [0, 1].map((nth) => Function("view", "at", "value", "little", `${source} // ${nth}`));
  %NeverOptimizeFunction(plain);
  const buffer = new ArrayBuffer(16, { maxByteLength: 32 });
  const view = new DataView(buffer, 1);
  for (const value of values) optimized(view, 3, value, true);
  %OptimizeFunctionOnNextCall(optimized);
  for (const value of values) {
    for (const little of [true, false]) assertEquals(plain(view, 3, value, little), optimized(view, 3, value, little), type);
  }
  assertOptimized(optimized);
  const size = globalThis[`${type}Array`].BYTES_PER_ELEMENT;
  assertEquals(plain(view, 15 - size, 7, true), optimized(view, 15 - size, 7, true));
  for (const outside of [16 - size, -1, 2 ** 31 - 1]) {
    %OptimizeFunctionOnNextCall(optimized);
    assertThrows(() => optimized(view, outside, 7, true), RangeError);
  }
  buffer.resize(0);
  assertThrows(() => optimized(view, 0, 7, true), TypeError);
}
