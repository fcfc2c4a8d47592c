// An image pipeline: blurring, a histogram, run-length coding through a DataView, and a checksum.
"use strict";
const { benchmark, mix, seeded } = require("./harness.js");

const SIZE = 384;
const KERNEL = Float32Array.of(0.0625, 0.25, 0.375, 0.25, 0.0625);
const CRC_TABLE = new Uint32Array(256).map((_, byte) => {
  for (let bit = 0; bit < 8; bit++) byte = byte & 1 ? 0xedb88320 ^ (byte >>> 1) : byte >>> 1;
  return byte;
});

// Blurs the rows and transposes, so two calls blur both ways.
function blur(source, target) {
  for (let y = 0; y < SIZE; y++) {
    for (let x = 0; x < SIZE; x++) {
      let sum = 0;
      for (let k = 0; k < KERNEL.length; k++) sum += KERNEL[k] * source[y * SIZE + Math.min(SIZE - 1, Math.max(0, x + k - 2))];
      target[x * SIZE + y] = sum;
    }
  }
  return target;
}

function equalize(pixels) {
  const below = new Int32Array(256);
  for (const pixel of pixels) below[pixel]++;
  for (let level = 1; level < 256; level++) below[level] += below[level - 1];
  return pixels.map((pixel) => (7 * below[pixel]) / pixels.length);
}

function encode(pixels) {
  const view = new DataView(new ArrayBuffer(3 * pixels.length));
  let size = 0;
  for (let start = 0, end = 0; start < pixels.length; start = end, size += 3) {
    while (end < pixels.length && pixels[end] === pixels[start]) end++;
    view.setUint16(size, end - start, true);
    view.setUint8(size + 2, pixels[start]);
  }
  return new Uint8Array(view.buffer, 0, size);
}

function crc32(bytes) {
  let crc = ~0;
  for (let i = 0; i < bytes.length; i++) crc = CRC_TABLE[(crc ^ bytes[i]) & 0xff] ^ (crc >>> 8);
  return ~crc;
}

benchmark({ name: "typed-arrays", rounds: 30, expected: -1642473967 }, () => {
  const next = seeded(9);
  const image = new Float64Array(SIZE * SIZE).map(() => next(256));
  const blurred = blur(blur(image, new Float64Array(image.length)), new Float64Array(image.length));
  const encoded = encode(equalize(new Uint8ClampedArray(blurred)));
  return mix(crc32(encoded), crc32(encoded.slice(0, 20000).sort()));
});
