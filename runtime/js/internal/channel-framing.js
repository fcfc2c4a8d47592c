// How messages lie in the bytes between a process and its child. Each way has `encode`, and a `Decoder` that is given
// the bytes as they come, and gives the messages that are then complete.
'use strict';

const { Buffer } = require('buffer');

const LENGTH_BYTES = 4;
/** Before a view, it says that this is one. Node has other objects of its own. */
const VIEW = 0;

/** Lines of JSON. */
exports.json = {
  encode: (message) => Buffer.from(`${JSON.stringify(message)}\n`),
  Decoder: class {
    #decoder = new (require('string_decoder').StringDecoder)();
    #partial = '';

    take(bytes) {
      const lines = this.#decoder.write(bytes).split('\n');
      lines[0] = this.#partial + lines[0];
      this.#partial = lines.pop();
      return lines.map((line) => JSON.parse(line));
    }
  },
};

/** V8's format, after its length. */
function advanced() {
  const { DefaultDeserializer, DefaultSerializer } = require('v8');
  class Writer extends DefaultSerializer {
    _writeHostObject(view) {
      this.writeUint32(VIEW);
      super._writeHostObject(view);
    }
  }
  class Reader extends DefaultDeserializer {
    _readHostObject() {
      return this.readUint32() === VIEW ? super._readHostObject() : this.readValue();
    }
  }

  function encode(message) {
    const writer = new Writer();
    writer.writeRawBytes(Buffer.alloc(LENGTH_BYTES));
    writer.writeHeader();
    writer.writeValue(message);
    const bytes = writer.releaseBuffer();
    bytes.writeUInt32BE(bytes.length - LENGTH_BYTES);
    return bytes;
  }

  class Decoder {
    #chunks = [];
    #size = 0;
    #wanted = LENGTH_BYTES;

    take(bytes) {
      this.#chunks.push(bytes);
      if ((this.#size += bytes.length) < this.#wanted) return [];
      const messages = [];
      let rest = Buffer.concat(this.#chunks);
      while ((this.#wanted = LENGTH_BYTES + (rest.length < LENGTH_BYTES ? 0 : rest.readUInt32BE())) <= rest.length) {
        const reader = new Reader(rest.subarray(LENGTH_BYTES, this.#wanted));
        reader.readHeader();
        messages.push(reader.readValue());
        rest = rest.subarray(this.#wanted);
      }
      this.#chunks = [rest];
      this.#size = rest.length;
      return messages;
    }
  }
  return { encode, Decoder };
}

require('internal/errors').defineLazy(exports, { advanced });
