// The frames of the WebSocket protocol (RFC 6455, section 5), as a client writes and reads them.
'use strict';

const { Buffer } = require('buffer');

const OPCODES = { CONTINUATION: 0, TEXT: 1, BINARY: 2, CLOSE: 8, PING: 9, PONG: 10 };
const FINAL = 0x80;
const RESERVED = 0x70;
const MASKED = 0x80;
/** A length below this is in the frame's second byte. This one says that it has two bytes of its own, and the next eight. */
const TWO_BYTES = 126;
const LONGEST_HEAD = 10;
const LONGEST_MESSAGE = 2 ** 28;

/** What a server did wrong, with the code that the connection is closed with. */
class Violation extends Error {
  constructor(message, closeCode = 1002) {
    super(message);
    this.closeCode = closeCode;
  }
}

function toFrame(opcode, payload) {
  const { length } = payload;
  const extra = length < TWO_BYTES ? 0 : length < 2 ** 16 ? 2 : 8;
  // The payload starts at a multiple of four, so that it can be masked by words.
  const start = 16;
  const bytes = Buffer.alloc(start + length + 3);
  const head = start - 6 - extra;
  bytes[head] = FINAL | opcode;
  bytes[head + 1] = MASKED | (extra === 0 ? length : extra === 2 ? TWO_BYTES : TWO_BYTES + 1);
  if (extra > 0) bytes.writeUIntBE(length, start - 4 - Math.min(extra, 6), Math.min(extra, 6));
  bytes.set(payload, start);
  const words = new Int32Array(bytes.buffer, bytes.byteOffset + start - 4, 1 + Math.ceil(length / 4));
  const mask = binding('crypto').randomBelow(2 ** 32) | 0;
  // The first word is zero, and so becomes the mask itself.
  for (let index = 0; index < words.length; index++) words[index] ^= mask;
  return bytes.subarray(head, start + length);
}

/** Calls `onMessage(opcode, payload)` for each control frame and each whole message. `feed` throws a `Violation`. */
class FrameReader {
  #onMessage;
  #chunks = [];
  #size = 0;
  /** Nothing can be read until this many bytes have come. */
  #needed = 2;
  /** The message whose last frame is still to come: its `opcode`, its `pieces` and their `size`. */
  #open;

  constructor(onMessage) {
    this.#onMessage = onMessage;
  }

  feed(chunk) {
    this.#chunks.push(chunk);
    this.#size += chunk.length;
    if (this.#size < this.#needed) return;
    const bytes = this.#chunks.length === 1 ? chunk : Buffer.concat(this.#chunks);
    let at = 0;
    for (let size; (size = this.#readFrame(bytes, at)) > 0; ) at += size;
    this.#size = bytes.length - at;
    this.#chunks = this.#size > 0 ? [bytes.subarray(at)] : [];
  }

  /** Gives the frame's size, or 0 if it is not all there. */
  #readFrame(bytes, at) {
    const short = bytes[at + 1] & ~MASKED;
    const headSize = short < TWO_BYTES ? 2 : short === TWO_BYTES ? 4 : LONGEST_HEAD;
    this.#needed = headSize;
    if (at + headSize > bytes.length) return 0;
    const length = headSize === 2 ? short : headSize === 4 ? bytes.readUInt16BE(at + 2) : Number(bytes.readBigUInt64BE(at + 2));
    const opcode = bytes[at] & 0x0f;
    const isFinal = (bytes[at] & FINAL) !== 0;
    const isControl = opcode >= OPCODES.CLOSE;
    if (bytes[at] & RESERVED || bytes[at + 1] & MASKED || (opcode & 7) > OPCODES.BINARY) throw new Violation('Invalid frame');
    if (isControl && (!isFinal || length >= TWO_BYTES)) throw new Violation('Invalid control frame');
    if (!isControl && (opcode === OPCODES.CONTINUATION) !== (this.#open !== undefined)) throw new Violation('Invalid sequence of fragments');
    if (length + (this.#open?.size ?? 0) > LONGEST_MESSAGE) throw new Violation('The message is too long', 1009);
    this.#needed = headSize + length;
    if (at + headSize + length > bytes.length) return 0;
    const payload = bytes.subarray(at + headSize, at + headSize + length);
    if (isControl || (isFinal && this.#open === undefined)) this.#onMessage(opcode, payload);
    else this.#addFragment(opcode, payload, isFinal);
    return headSize + length;
  }

  #addFragment(opcode, payload, isFinal) {
    const open = (this.#open ??= { opcode, pieces: [], size: 0 });
    if (payload.length > 0) open.pieces.push(payload);
    open.size += payload.length;
    if (!isFinal) return;
    this.#open = undefined;
    this.#onMessage(open.opcode, Buffer.concat(open.pieces));
  }
}

module.exports = { FrameReader, OPCODES, Violation, toFrame };
