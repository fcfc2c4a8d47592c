// `OutgoingMessage`: the head and the framed body of a request or a response. It keeps them until it has its socket.
'use strict';

const { nextTick } = binding('loop');
const { Buffer } = require('buffer');
const { coded, inherit, invalidType } = require('internal/errors');
const { Field, linesOfAll, makeHead } = require('internal/http/head');
const { lowerCaseOf, validateHeaderName } = require('internal/http/names');
const { writeAtOnce } = require('internal/net/socket');
const { Stream, highWaterMarks, streamError } = require('internal/streams/base');

const NOT_ASCII = /[\x80-\xff]/;
const headersSent = (verb) => coded(Error, 'ERR_HTTP_HEADERS_SENT', `Cannot ${verb} headers after they are sent to the client`);

function OutgoingMessage() {
  Stream.call(this);
  this.socket = this._header = this._contentLength = null;
  /** Each `Field`, by its name in lower case. */
  this._fields = undefined;
  /** What waits for the socket, if anything does. */
  this._outbox = undefined;
  this.outputSize = 0;
  this._trailer = '';
  this._keepAliveTimeout = 0;
  this.writable = this.shouldKeepAlive = this.useChunkedEncodingByDefault = this._hasBody = true;
  this.finished = this.destroyed = this.chunkedEncoding = this.sendDate = this.writableFinished = false;
  this._headerSent = this._last = this._needsDrain = this._closed = false;
  this._removed = this._uniqueHeaders = undefined;
  /** A server's connection, which learns first that its response has finished. */
  this._owner = undefined;
  this.errored = null;
}

function output(message, data, encoding, callback) {
  const { socket } = message;
  if (socket?.destroyed) return false;
  if (socket !== null && socket._httpMessage === message && message._outbox === undefined) return socket.write(data, encoding, callback);
  (message._outbox ??= []).push([data, encoding, callback]);
  message.outputSize += data.length;
  return message.outputSize < highWaterMarks.bytes;
}

/** Sends the head with the first data. */
function send(message, data, encoding, callback) {
  if (message._headerSent) return output(message, data, encoding, callback);
  message._headerSent = true;
  const { _header: head, socket } = message;
  const isOurs = socket?._httpMessage === message && message._outbox === undefined;
  if (isOurs && writeAtOnce(socket, head, data, encoding, callback)) return !socket._writableState.needDrain;
  if (typeof data === 'string' && (encoding ?? 'utf8') === 'utf8' && !NOT_ASCII.test(head)) return output(message, head + data, 'utf8', callback);
  message.socket?.cork();
  output(message, head, 'latin1');
  const hasRoom = output(message, data, encoding, callback);
  message.socket?.uncork();
  return hasRoom;
}

function checkChunk(chunk) {
  if (chunk === null) throw streamError('ERR_STREAM_NULL_VALUES');
  if (typeof chunk !== 'string' && !(chunk instanceof Uint8Array)) throw invalidType('chunk', 'of type string or an instance of Buffer or Uint8Array', chunk);
}

/** Holds a body to what the program has asked to be strict about. */
function checkBody(message, chunk, encoding, isLast) {
  if (!message._hasBody) {
    if (chunk && message._rejectsBody) throw coded(Error, 'ERR_HTTP_BODY_NOT_ALLOWED', 'Adding content for this request method or response status is not allowed.');
    return;
  }
  if (!message.strictContentLength || message.chunkedEncoding || message._contentLength === null) return;
  const declared = Number(message._contentLength);
  const size = message._bodySize + (chunk ? Buffer.byteLength(chunk, encoding) : 0);
  if (isLast ? size !== declared : size > declared) {
    const text = `Response body's content-length of ${size} byte(s) does not match the content-length of ${declared} byte(s) set in header`;
    throw coded(Error, 'ERR_HTTP_CONTENT_LENGTH_MISMATCH', text);
  }
  message._bodySize = size;
}

function refuse(message, callback) {
  const error = streamError(message.finished ? 'ERR_STREAM_WRITE_AFTER_END' : 'ERR_STREAM_DESTROYED', 'write');
  nextTick(() => {
    callback?.(error);
    if (!message.destroyed) message.emit('error', error);
  });
  return false;
}

/** The writes of one tick go out together. */
function sendChunk(message, chunk, encoding, callback) {
  const { socket } = message;
  if (socket !== null && socket.writableCorked === 0) {
    socket.cork();
    nextTick(() => socket.uncork());
  }
  if (!message._hasBody || chunk.length === 0) return send(message, '', undefined, callback);
  if (!message.chunkedEncoding) return send(message, chunk, encoding, callback);
  send(message, `${Buffer.byteLength(chunk, encoding).toString(16)}\r\n`);
  send(message, chunk, encoding);
  return send(message, '\r\n', undefined, callback);
}

inherit(OutgoingMessage, Stream, {
  // Few messages have their own values for these.
  strictContentLength: false,
  _bodySize: 0,
  _rejectsBody: false,
  _maxRequests: 0,
  /** It says `Connection: close`, but leaves the closing to the client. */
  _announcesClose: false,

  setHeader(name, value) {
    if (this._header) throw headersSent('set');
    const field = new Field(name, value);
    (this._fields ??= new Map()).set(field.key, field);
    return this;
  },
  appendHeader(name, value) {
    const old = this._fields?.get(validateHeaderName(name));
    return old ? this.setHeader(old.name, [].concat(old.value, value)) : this.setHeader(name, value);
  },
  setHeaders(headers) {
    if (this._header) throw headersSent('set');
    if (typeof headers?.get !== 'function') throw invalidType('headers', 'an instance of Headers or Map', headers);
    const cookies = [];
    for (const [name, value] of headers) {
      if (name === 'set-cookie') cookies.push(value);
      else this.setHeader(name, value);
    }
    if (cookies.length > 0) this.setHeader('set-cookie', cookies.flat());
    return this;
  },
  getHeader(name) {
    const key = lowerCaseOf(name);
    return this._fields?.get(key)?.value;
  },
  hasHeader(name) {
    return this.getHeader(name) !== undefined;
  },
  getHeaderNames() {
    return [...(this._fields?.keys() ?? [])];
  },
  getRawHeaderNames() {
    return Array.from(this._fields?.values() ?? [], (field) => field.name);
  },
  getHeaders() {
    return Object.setPrototypeOf(Object.fromEntries(Array.from(this._fields ?? [], ([key, field]) => [key, field.value])), null);
  },
  removeHeader(name) {
    if (this._header) throw headersSent('remove');
    const key = lowerCaseOf(name);
    if (key === 'date') this.sendDate = false;
    (this._removed ??= new Set()).add(key);
    this._fields?.delete(key);
  },
  addTrailers(trailers) {
    this._trailer = linesOfAll(trailers, this._uniqueHeaders, 'trailer');
  },

  _storeHeader(firstLine, fields = this._fields) {
    this._header = makeHead(this, firstLine, fields);
  },
  _implicitHeader() {
    throw streamError('ERR_METHOD_NOT_IMPLEMENTED', '_implicitHeader()');
  },
  _writeRaw(data, callback) {
    return output(this, data, 'latin1', callback);
  },
  /** It has got its socket. */
  _flush() {
    const { _outbox: outbox, socket } = this;
    if (outbox === undefined) return;
    this._outbox = undefined;
    socket.cork();
    for (const entry of outbox) socket.write(...entry);
    socket.uncork();
    this.outputSize = 0;
    if (!socket.writableNeedDrain) this._drained();
  },
  _drained() {
    if (!this._needsDrain || this.finished) return;
    this._needsDrain = false;
    this.emit('drain');
  },
  _close() {
    if (this._closed) return;
    this._closed = this.destroyed = true;
    this.emit('close');
  },

  flushHeaders() {
    if (!this._header) this._implicitHeader();
    send(this, '');
  },
  write(chunk, encoding, callback) {
    if (typeof encoding === 'function') [encoding, callback] = [undefined, encoding];
    checkChunk(chunk);
    if (this.finished || this.destroyed) return refuse(this, callback);
    if (!this._header) this._implicitHeader();
    checkBody(this, chunk, encoding, false);
    const hasRoom = sendChunk(this, chunk, encoding, callback);
    if (!hasRoom) this._needsDrain = true;
    return hasRoom;
  },
  end(chunk, encoding, callback) {
    if (typeof chunk === 'function') [chunk, callback] = [undefined, chunk];
    else if (typeof encoding === 'function') [encoding, callback] = [undefined, encoding];
    if (chunk) checkChunk(chunk);
    if (this.finished) {
      if (chunk) refuse(this, callback);
      else if (callback && this.writableFinished) nextTick(callback, streamError('ERR_STREAM_ALREADY_FINISHED', 'end'));
      else if (callback) this.once('finish', callback);
      return this;
    }
    if (!this._header) {
      this._contentLength = chunk ? Buffer.byteLength(chunk, encoding) : 0;
      this._implicitHeader();
    }
    checkBody(this, chunk, encoding, true);
    if (typeof callback === 'function') this.once('finish', callback);
    const finish = (error) => {
      if (error) return;
      this.writableFinished = true;
      this._owner?.onFinish(this);
      this.emit('finish');
    };
    if (chunk && this.chunkedEncoding) sendChunk(this, chunk, encoding);
    if (this.chunkedEncoding) send(this, `0\r\n${this._trailer}\r\n`, 'latin1', finish);
    else if (chunk && this._hasBody) send(this, chunk, encoding, finish);
    else send(this, '', undefined, finish);
    while (this.socket?._writableState?.corked > 0) this.socket.uncork();
    this.finished = true;
    return this;
  },
  destroy(error) {
    if (this.destroyed) return this;
    this.destroyed = true;
    this.errored = error;
    if (this.socket) this.socket.destroy(error);
    else this.once('socket', (socket) => socket.destroy(error));
    return this;
  },
  setTimeout(delay, callback) {
    if (callback) this.on('timeout', callback);
    if (this.socket) this.socket.setTimeout(delay);
    else this.once('socket', (socket) => socket.setTimeout(delay));
    return this;
  },
  cork() {
    this.socket?.cork();
  },
  uncork() {
    this.socket?.uncork();
  },

  get headersSent() {
    return Boolean(this._header);
  },
  get writableEnded() {
    return this.finished;
  },
  get closed() {
    return this._closed;
  },
  get writableLength() {
    return this.outputSize + (this.socket?.writableLength ?? 0);
  },
  get writableHighWaterMark() {
    return this.socket?.writableHighWaterMark ?? highWaterMarks.bytes;
  },
  get writableNeedDrain() {
    return this._needsDrain && !this.destroyed && !this.finished;
  },
  get writableCorked() {
    return this.socket?.writableCorked ?? 0;
  },
  get writableObjectMode() {
    return false;
  },
  get connection() {
    return this.socket;
  },
  set connection(value) {
    this.socket = value;
  },
  [Symbol.for('nodejs.rejection')](error) {
    this.destroy(error);
  },
});

module.exports = { OutgoingMessage, headersSent };
