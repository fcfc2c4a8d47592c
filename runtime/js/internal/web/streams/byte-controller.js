// `ReadableByteStreamController` and `ReadableStreamBYOBRequest`: the checks before a `ByteSource`.
'use strict';

const { coded, invalidType } = require('internal/errors');
const { INTERNAL, checkInternal, defineInterface, invalidState, showing } = require('internal/web/idl');
const { takeBytes } = require('internal/web/streams/byte-source');

const misfit = (name) => coded(RangeError, 'ERR_INVALID_ARG_VALUE', `The argument '${name}' does not fit the request's view`);

function checkView(view, name) {
  if (!ArrayBuffer.isView(view)) throw invalidType(name, 'an instance of Buffer, TypedArray, or DataView', view);
  if (view.buffer.detached) throw invalidState('Viewed ArrayBuffer is detached');
}

class ReadableStreamBYOBRequest {
  #source;
  #offer;

  constructor(permit = undefined, source = undefined) {
    checkInternal(permit);
    this.#source = source;
    this.#offer = source.offer;
  }

  get view() {
    return this.#offer.target === undefined ? null : this.#offer.view;
  }

  get #target() {
    if (this.#offer.target === undefined) throw invalidState('This BYOB request has been invalidated');
    return this.#offer.target;
  }

  #respond(count, buffer) {
    const { filled, length } = this.#target;
    const isClosed = this.#source.stream.state === 'closed';
    if (isClosed !== (count === 0)) throw invalidState(isClosed ? 'A closed stream takes no bytes' : 'An open stream must be given bytes');
    if (filled + count > length) throw misfit('bytesWritten');
    this.#source.respond(count, buffer);
  }

  respond(bytesWritten) {
    const { bytes } = this.#target;
    const count = Math.trunc(bytesWritten);
    if (!(count >= 0 && count < Infinity)) throw invalidType('bytesWritten', 'a whole number', bytesWritten);
    checkView(bytes, 'view');
    this.#respond(count, bytes.buffer);
  }

  respondWithNewView(view) {
    const { offset, filled, bufferSize } = this.#target;
    checkView(view, 'view');
    if (view.byteOffset !== offset + filled || view.buffer.byteLength !== bufferSize) throw misfit('view');
    this.#respond(view.byteLength, view.buffer);
  }
}
defineInterface(ReadableStreamBYOBRequest, showing('view'));

class ReadableByteStreamController {
  #source;

  constructor(permit = undefined, source = undefined) {
    checkInternal(permit);
    this.#source = source;
  }

  get byobRequest() {
    const source = this.#source;
    const target = source.targets.first;
    if (source.offer === undefined && target !== undefined) {
      source.offer = { target, view: target.bytes.subarray(target.filled), request: undefined };
      source.offer.request = new ReadableStreamBYOBRequest(INTERNAL, source);
    }
    return source.offer?.request ?? null;
  }

  get desiredSize() {
    return this.#source.desiredSize;
  }

  #checkOpen() {
    if (this.#source.isClosing) throw invalidState('Controller is already closed');
    if (!this.#source.isOpen) throw invalidState('ReadableStream is already closed');
  }

  close() {
    this.#checkOpen();
    this.#source.close();
  }

  enqueue(chunk) {
    checkView(chunk, 'chunk');
    if (chunk.byteLength === 0) throw invalidState('chunk ArrayBuffer is zero-length or detached');
    this.#checkOpen();
    this.#source.enqueue(takeBytes(chunk));
  }

  error(error = undefined) {
    this.#source.fail(error);
  }
}
defineInterface(ReadableByteStreamController, () => ({}));

module.exports = { ReadableByteStreamController, ReadableStreamBYOBRequest, checkView };
