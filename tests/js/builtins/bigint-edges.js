// Operands of up to 128 bits take a short cut, which must agree with the general way at its edges.
const far = 1n << 200n;
const edges = [0n, 1n, 63n, 64n, 127n].map((bits) => 1n << bits).flatMap((n) => [n - 1n, n, -n, -n - 1n]);
for (const a of edges) {
  for (const b of edges) {
    assertEquals([a + b, a - b, a * b], [a + far + b - far, a + far - b - far, (a * far * b) / far]);
    assertEquals([a & b, a | b, a ^ b], [(a * far) & (b * far), (a * far) | (b * far), (a * far) ^ (b * far)].map((n) => n / far));
    if (b !== 0n) assertEquals([a / b, a % b], [(a * far) / (b * far), ((a * far) % (b * far)) / far]);
  }
  for (const count of [0n, 1n, 64n, 127n, 128n]) {
    assertEquals([a << count, a >> count, a << -count], [(a * far * 2n ** count) / far, (a * far) >> (count + 200n), a >> count]);
  }
}

// A power that is too large is refused before it is computed, however few bits its base has.
assertThrows(() => 3n ** 1000000000n, RangeError);
