// The body of a request or a response. One that was given whole gets a stream only if the program asks for it.
'use strict';

const native = binding('text');
const { bytesOf, isObject, joinBytes } = require('internal/web/idl');

const blobs = () => require('internal/web/blob');
const streams = () => require('internal/web/streams/readable');
const unusable = () => new TypeError('Body is unusable: Body has already been read');

/** Takes the lock of a core, and gives all its chunks. */
function readAll(core) {
  const lock = new (require('internal/web/streams/readable-core').ReadLock)(core);
  const { promise, resolve, reject } = Promise.withResolvers();
  const chunks = [];
  const readOn = () => lock.read(request);
  const request = {
    onChunk(chunk) {
      if (!(chunk instanceof Uint8Array)) return reject(new TypeError('Received non-Uint8Array chunk'));
      // Only a stream of bytes has taken the chunk from a program that may write to it again.
      chunks.push(core.source.readInto === undefined ? new Uint8Array(chunk) : chunk);
      binding('loop').queueMicrotask(readOn);
    },
    onClose: () => resolve(chunks),
    onError: reject,
  };
  readOn();
  return promise;
}

class Body {
  /** A string, or the parts of a blob. It is `undefined` for a body that only streams, and so cannot be sent twice. */
  content;
  #stream;
  #isTaken = false;

  constructor(content, stream) {
    this.content = content;
    this.#stream = stream;
  }

  /** The content as the parts of a blob. */
  get parts() {
    return typeof this.content === 'string' ? [native.encodePlain(this.content)] : this.content;
  }

  get stream() {
    if (this.#stream === undefined) {
      this.#stream = streams().toReadableStream(blobs().sourceOfParts(this.#isTaken ? [] : this.parts));
      if (this.#isTaken) readAll(this.#core);
    }
    return this.#stream;
  }

  get #core() {
    return this.#stream && streams().readableCoreOf(this.#stream);
  }

  get isUsed() {
    return this.#isTaken || this.#core?.isDisturbed === true;
  }

  get isUsable() {
    return !this.isUsed && this.#core?.lock === undefined;
  }

  /** Gives the content, or a promise of it. */
  take() {
    if (!this.isUsable) throw unusable();
    this.#isTaken = true;
    return this.#stream === undefined ? this.content : readAll(this.#core);
  }

  /** Gives a body with the same bytes, and leaves this one used. */
  move() {
    if (this.content === undefined) return new Body(undefined, this.#stream.pipeThrough(new (require('internal/web/streams/transform').TransformStream)()));
    this.take();
    return new Body(this.content);
  }

  clone() {
    if (!this.isUsable) throw unusable();
    if (this.content !== undefined) return new Body(this.content);
    const branches = this.#stream.tee();
    this.#stream = branches[0];
    return new Body(undefined, branches[1]);
  }
}

async function* bytesFrom(iterable) {
  for await (const chunk of iterable) yield typeof chunk === 'string' ? native.encodePlain(chunk) : (bytesOf(chunk)?.slice() ?? chunk);
}

function streamingBody(given) {
  const { ReadableStream, readableCoreOf } = streams();
  const body = new Body(undefined, readableCoreOf(given) ? given : ReadableStream.from(bytesFrom(given)));
  if (!body.isUsable || given.readableDidRead) throw new TypeError('Response body object should not be disturbed or locked');
  return body;
}

/** From what a program gives as a body. The type that this implies goes to `headers`, unless they have one. */
function toBody(given, headers) {
  const typed = (content, type) => {
    if (type) headers.setIfAbsent('content-type', type);
    return new Body(content);
  };
  if (!isObject(given)) return typed(`${given}`, 'text/plain;charset=UTF-8');
  const bytes = bytesOf(given);
  if (bytes !== undefined) return new Body([bytes.slice()]);
  if (typeof given[Symbol.asyncIterator] === 'function') return streamingBody(given);
  if (blobs().partsOf(given)) return typed(blobs().partsOf(given), given.type);
  if (given instanceof require('internal/url').URLSearchParams) return typed(`${given}`, 'application/x-www-form-urlencoded;charset=UTF-8');
  const entries = require('internal/web/fetch/form-data').entriesOf(given);
  if (entries === undefined) return toBody(`${given}`, headers);
  const { parts, type } = require('internal/web/fetch/multipart').encode(entries);
  return typed(parts, type);
}

const toBytes = (content) => (typeof content === 'string' ? native.encodePlain(content) : blobs().joinParts(content));

function toText(content) {
  if (typeof content === 'string') return (content[0] === '\ufeff' ? content.slice(1) : content).toWellFormed();
  if (!content.every((part) => part instanceof Uint8Array)) return blobs().decodeUtf8(toBytes(content));
  return blobs().decodeUtf8(content.length === 1 ? content[0] : joinBytes(content));
}

function toForm(content, type) {
  const form = new (require('internal/web/fetch/form-data').FormData)();
  let entries;
  if (/^multipart\/form-data\s*(;|$)/i.test(type)) entries = require('internal/web/fetch/multipart').decode(toBytes(content), type);
  else if (/^application\/x-www-form-urlencoded\s*(;|$)/i.test(type)) entries = new (require('internal/url').URLSearchParams)(`&${toText(content)}`);
  else throw new TypeError('Content-Type was not one of "multipart/form-data" or "application/x-www-form-urlencoded".');
  for (const [name, value] of entries) form.append(name, value);
  return form;
}

function toBlob(content, type) {
  return blobs().blobOf(typeof content === 'string' ? [native.encodePlain(content)] : content, type.replace(/\s*;\s*/g, ';'));
}

/** Gives a class the ways to read a body. `stateOf(instance)` has a `body`, which may be `null`, and `headers`. */
function defineBodyMembers(Class, stateOf) {
  async function consume(instance, convert) {
    const { body, headers } = stateOf(instance);
    return convert(await (body === null ? '' : body.take()), headers.get('content-type') ?? '');
  }
  const members = {
    get body() {
      return stateOf(this).body?.stream ?? null;
    },
    get bodyUsed() {
      return stateOf(this).body?.isUsed ?? false;
    },
    arrayBuffer() {
      return consume(this, (content) => toBytes(content).buffer);
    },
    blob() {
      return consume(this, toBlob);
    },
    bytes() {
      return consume(this, toBytes);
    },
    formData() {
      return consume(this, toForm);
    },
    json() {
      return consume(this, (content) => JSON.parse(toText(content)));
    },
    text() {
      return consume(this, toText);
    },
    textStream() {
      const body = stateOf(this).body ?? new Body('');
      if (!body.isUsable) throw unusable();
      return body.stream.pipeThrough(new (require('internal/web/streams/text').TextDecoderStream)());
    },
  };
  Object.defineProperties(Class.prototype, Object.getOwnPropertyDescriptors(members));
}

module.exports = { Body, defineBodyMembers, toBody };
