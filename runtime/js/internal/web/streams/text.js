// `TextEncoderStream` and `TextDecoderStream`.
'use strict';

const { TextDecoder, TextEncoder } = require('internal/encoding');
const { invalidType } = require('internal/errors');
const { defineInterface, showing, toDictionary } = require('internal/web/idl');
const { TransformStream } = require('internal/web/streams/transform');

const endsInHalfAPair = (text) => (text.charCodeAt(text.length - 1) & 0xfc00) === 0xd800;

class TextEncoderStream {
  #transform;

  constructor() {
    const encoder = new TextEncoder();
    let half = '';
    this.#transform = new TransformStream({
      transform(chunk, controller) {
        const text = `${half}${chunk}`;
        half = endsInHalfAPair(text) ? text.at(-1) : '';
        if (text.length > half.length) controller.enqueue(encoder.encode(half ? text.slice(0, -1) : text));
      },
      flush(controller) {
        if (half) controller.enqueue(encoder.encode(half));
      },
    });
  }

  get encoding() {
    return 'utf-8';
  }

  get readable() {
    return this.#transform.readable;
  }

  get writable() {
    return this.#transform.writable;
  }
}
defineInterface(TextEncoderStream, showing('encoding readable writable'));

class TextDecoderStream {
  #decoder;
  #transform;

  constructor(encoding = 'utf-8', options = undefined) {
    const decoder = new TextDecoder(encoding, toDictionary(options, 'options'));
    const give = (text, controller) => void (text && controller.enqueue(text));
    this.#decoder = decoder;
    this.#transform = new TransformStream({
      transform(chunk, controller) {
        if (chunk === undefined) throw invalidType('chunk', 'an instance of ArrayBuffer or ArrayBufferView', chunk);
        give(decoder.decode(chunk, { stream: true }), controller);
      },
      flush: (controller) => give(decoder.decode(), controller),
    });
  }

  get encoding() {
    return this.#decoder.encoding;
  }

  get fatal() {
    return this.#decoder.fatal;
  }

  get ignoreBOM() {
    return this.#decoder.ignoreBOM;
  }

  get readable() {
    return this.#transform.readable;
  }

  get writable() {
    return this.#transform.writable;
  }
}
defineInterface(TextDecoderStream, showing('encoding fatal ignoreBOM readable writable'));

module.exports = { TextDecoderStream, TextEncoderStream };
