// Brotli and Zstandard read what Node wrote, take their own output back through streams, and report bad input.
import { Readable } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import zlib from 'node:zlib';
import outcome from './fixtures/outcome.js';

const text = Buffer.from(Array.from({ length: 9000 }, (_, index) => `line ${(index * 7919) % 1013}\n`).join(''));
const pieces = (bytes, size) => Readable.from(Array.from({ length: Math.ceil(bytes.length / size) }, (_, index) => bytes.subarray(index * size, (index + 1) * size)));
const { BROTLI_PARAM_QUALITY, ZSTD_c_checksumFlag } = zlib.constants;
const FORMATS = [
  ['brotli', 'Brotli', { [BROTLI_PARAM_QUALITY]: 5 }, 'GycA+J0Hdix5Ojm5PVbSsYAUmVmd4RXaWw8yiSbySBK26UgWiK71IwE='],
  ['zstd', 'Zstd', { [ZSTD_c_checksumFlag]: 1 }, 'KLUv/SAo9QAAwHRoZSBxdWljayBicm93biBmb3gsIGRvZwEAEZlM'],
];

for (const [name, Name, params, sample] of FORMATS) {
  const compress = zlib[`${name}CompressSync`];
  const decompress = zlib[`${name}DecompressSync`];
  const packed = await buffer(pieces(text, 7001).pipe(zlib[`create${Name}Compress`]({ params, chunkSize: 64 })));
  console.log(name, `${decompress(Buffer.from(sample, 'base64'))}`, packed.length < text.length / 4, decompress(packed).equals(text));
  console.log((await buffer(pieces(packed, 333).pipe(zlib[`create${Name}Decompress`]()))).equals(text), decompress(compress('')).length);

  const dictionary = text.subarray(0, 2000);
  const helped = compress(dictionary, { dictionary });
  console.log(helped.length < 50, decompress(helped, { dictionary }).equals(dictionary));
  outcome('garbage', () => decompress(Buffer.from('garbage, which is not compressed')));
  outcome('too much', () => decompress(packed, { maxOutputLength: 1000 }));
  outcome('no such parameter', () => compress('', { params: { 9999: 1 } }));

  const live = zlib[`create${Name}Compress`]();
  live.write('flushed');
  await new Promise((resolve) => live.flush(resolve));
  console.log(`${decompress(live.read(), { finishFlush: 1 })}`);
}
outcome('cut short', () => zlib.brotliDecompressSync(zlib.brotliCompressSync(text.subarray(0, 999)).subarray(0, 99)));
