// The web's streams. Each class is loaded when it is first used.
'use strict';

const { defineLazy } = require('internal/errors');

const FILES = {
  'readable': 'ReadableStream',
  'readers': 'ReadableStreamDefaultReader ReadableStreamBYOBReader',
  'byte-controller': 'ReadableStreamBYOBRequest ReadableByteStreamController',
  'default-source': 'ReadableStreamDefaultController',
  'transform': 'TransformStream TransformStreamDefaultController',
  'writable': 'WritableStream WritableStreamDefaultWriter WritableStreamDefaultController',
  'strategies': 'ByteLengthQueuingStrategy CountQueuingStrategy',
  'text': 'TextEncoderStream TextDecoderStream',
  'compression': 'CompressionStream DecompressionStream',
};

for (const [file, names] of Object.entries(FILES)) {
  for (const name of names.split(' ')) defineLazy(exports, { [name]: () => require(`internal/web/streams/${file}`)[name] });
}
