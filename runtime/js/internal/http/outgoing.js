// `OutgoingMessage`: the head and the framed body of a request or a response. It keeps them until it has its socket.
'use strict';

const { nextTick } = binding('loop');
const { Buffer } = require('buffer');
const { checkType, coded, inherit, invalidType, invalidValue } = require('internal/errors');
const { validateHeaderName, validateHeaderValue } = require('internal/http/names');
const { Stream, highWaterMarks, streamError } = require('internal/streams/base');

const NOT_ASCII = /[\x80-\xff]/;
const headersSent = (verb) => coded(Error, 'ERR_HTTP_HEADERS_SENT', `Cannot ${verb} headers after they are sent to the client`);

let dateLine = '';
let dateSecond = 0;

function currentDateLine() {
  const second = Math.floor(Date.now() / 1000);
  if (second !== dateSecond) [dateSecond, dateLine] = [second, `Date: ${new Date(second * 1000).toUTCString()}\r\n`];
  return dateLine;
}

function OutgoingMessage() {
  Stream.call(this);
  this.socket = this._header = this._contentLength = null;
  /** Each `[name, value]`, by its name in lower case. */
  this._fields = undefined;
  this._outbox = [];
  this._outboxSize = 0;
  this._trailer = '';
  this._keepAliveTimeout = 0;
  this.writable = this.shouldKeepAlive = this.useChunkedEncodingByDefault = this._hasBody = true;
  this.finished = this.destroyed = this.chunkedEncoding = this.sendDate = this.writableFinished = false;
  this._headerSent = this._last = this._needsDrain = this._closed = false;
  this._removed = this._uniqueHeaders = undefined;
  this.errored = null;
}

/** An object, pairs, or a flat list of names and values, as pairs. */
function pairsOf(headers) {
  if (!Array.isArray(headers)) return typeof headers.entries === 'function' ? [...headers.entries()] : Object.entries(headers);
  if (Array.isArray(headers[0])) return headers;
  if (headers.length % 2 !== 0) throw invalidValue('headers', headers);
  return Array.from({ length: headers.length / 2 }, (_, nth) => headers.slice(2 * nth, 2 * nth + 2));
}

/** Each value is checked as it becomes text, since an array may have changed since it was set. */
function linesOf(name, value, unique) {
  if (Array.isArray(value)) {
    const key = name.toLowerCase();
    return key === 'cookie' || unique?.has(key) ? linesOf(name, value.join('; ')) : value.map((each) => linesOf(name, each)).join('');
  }
  const text = typeof value === 'number' || value === undefined ? value : `${value}`;
  validateHeaderValue(name, text);
  return `${name}: ${text}\r\n`;
}

function output(message, data, encoding, callback) {
  const { socket } = message;
  if (socket?.destroyed) return false;
  if (socket !== null && socket._httpMessage === message && message._outbox.length === 0) return socket.write(data, encoding, callback);
  message._outbox.push([data, encoding, callback]);
  message._outboxSize += data.length;
  return message._outboxSize < highWaterMarks.bytes;
}

/** Sends the head with the first data. */
function send(message, data, encoding, callback) {
  if (message._headerSent) return output(message, data, encoding, callback);
  message._headerSent = true;
  const head = message._header;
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

function connectionLines(message, hasKeepAlive) {
  if (message._last || message._announcesClose) return 'Connection: close\r\n';
  if (hasKeepAlive || !(message._keepAliveTimeout > 0)) return 'Connection: keep-alive\r\n';
  const most = message._maxRequests > 0 ? `, max=${message._maxRequests | 0}` : '';
  return `Connection: keep-alive\r\nKeep-Alive: timeout=${Math.floor(message._keepAliveTimeout / 1000)}${most}\r\n`;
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
    const key = validateHeaderName(name);
    validateHeaderValue(name, value);
    (this._fields ??= new Map()).set(key, [name, value]);
    return this;
  },
  appendHeader(name, value) {
    const old = this._fields?.get(validateHeaderName(name));
    return old ? this.setHeader(old[0], [].concat(old[1], value)) : this.setHeader(name, value);
  },
  setHeaders(headers) {
    if (this._header) throw headersSent('set');
    if (typeof headers?.get !== 'function') throw invalidType('headers', 'an instance of Headers or Map', headers);
    for (const [name, value] of headers) this.setHeader(name, value);
    return this;
  },
  getHeader(name) {
    return this._fields?.get(checkType(name, 'name', 'string').toLowerCase())?.[1];
  },
  hasHeader(name) {
    return this.getHeader(name) !== undefined;
  },
  getHeaderNames() {
    return [...(this._fields?.keys() ?? [])];
  },
  getRawHeaderNames() {
    return Array.from(this._fields?.values() ?? [], (field) => field[0]);
  },
  getHeaders() {
    return Object.setPrototypeOf(Object.fromEntries(Array.from(this._fields ?? [], ([key, field]) => [key, field[1]])), null);
  },
  removeHeader(name) {
    if (this._header) throw headersSent('remove');
    const key = checkType(name, 'name', 'string').toLowerCase();
    if (key === 'date') this.sendDate = false;
    (this._removed ??= new Set()).add(key);
    this._fields?.delete(key);
  },
  addTrailers(trailers) {
    this._trailer = pairsOf(trailers).map(([name, value]) => validateHeaderName(name, 'Trailer name') && linesOf(name, value, this._uniqueHeaders)).join('');
  },

  /** Makes the head, and decides how the body is framed and whether the connection is kept. */
  _storeHeader(firstLine, pairs = this._fields?.values() ?? []) {
    let head = firstLine;
    let [hasDate, hasConnection, hasKeepAlive, hasLength, hasCoding, hasTrailer] = [false, false, false, false, false, false];
    for (const pair of pairs) {
      const key = validateHeaderName(pair[0]);
      const value = pair[1];
      head += linesOf(pair[0], value, this._uniqueHeaders);
      if (key === 'content-length') {
        hasLength = true;
        this._contentLength = value;
      } else if (key === 'transfer-encoding') {
        hasCoding = true;
        this.chunkedEncoding ||= /\bchunked\b/i.test(value);
      } else if (key === 'connection') {
        hasConnection = true;
        this._last ||= /\bclose\b/i.test(value);
      } else {
        hasDate ||= key === 'date';
        hasKeepAlive ||= key === 'keep-alive';
        hasTrailer ||= key === 'trailer';
      }
    }
    if (this.sendDate && !hasDate) head += currentDateLine();
    let framing = '';
    if (!this._hasBody) {
      // A client that heeds the coding would take the next response for this one's body.
      this._last ||= this.chunkedEncoding && (this.statusCode === 204 || this.statusCode === 304);
      this.chunkedEncoding = false;
    } else if (hasCoding) {
      this._last ||= !this.chunkedEncoding;
    } else if (!hasLength) {
      const knowsLength = this._contentLength !== null && !hasTrailer && !this._removed?.has('content-length');
      if (!this.useChunkedEncodingByDefault && !(this.agent !== undefined && this._contentLength > 0)) this._last ||= this.agent === undefined;
      else if (knowsLength) framing = `Content-Length: ${this._contentLength}\r\n`;
      else if (this._removed?.has('transfer-encoding')) this._last = true;
      else [framing, this.chunkedEncoding] = ['Transfer-Encoding: chunked\r\n', true];
    }
    if (hasTrailer && !this.chunkedEncoding) throw coded(Error, 'ERR_HTTP_TRAILER_INVALID', 'Trailers are invalid with this transfer encoding');
    this._last ||= !this.shouldKeepAlive;
    if (!hasConnection && !this._removed?.has('connection')) head += connectionLines(this, hasKeepAlive);
    this._header = `${head}${framing}\r\n`;
  },
  _implicitHeader() {
    throw streamError('ERR_METHOD_NOT_IMPLEMENTED', '_implicitHeader()');
  },
  _writeRaw(data, callback) {
    return output(this, data, 'latin1', callback);
  },
  /** It has got its socket. */
  _flush() {
    const { socket } = this;
    if (this._outbox.length === 0) return;
    socket.cork();
    for (const entry of this._outbox.splice(0)) socket.write(...entry);
    socket.uncork();
    this._outboxSize = 0;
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
      this.emit('finish');
    };
    if (chunk && this.chunkedEncoding) sendChunk(this, chunk, encoding);
    if (this.chunkedEncoding) send(this, `0\r\n${this._trailer}\r\n`, 'latin1', finish);
    else if (chunk && this._hasBody) send(this, chunk, encoding, finish);
    else send(this, '', undefined, finish);
    while (this.socket?.writableCorked > 0) this.socket.uncork();
    this.finished = true;
    return this;
  },
  destroy(error) {
    if (this.destroyed) return this;
    [this.destroyed, this.errored] = [true, error ?? null];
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
    return this._outboxSize + (this.socket?.writableLength ?? 0);
  },
  get writableHighWaterMark() {
    return this.socket?.writableHighWaterMark ?? highWaterMarks.bytes;
  },
  get writableNeedDrain() {
    return this._needsDrain && !this.destroyed && !this.finished;
  },
  get connection() {
    return this.socket;
  },
});

module.exports = { OutgoingMessage, headersSent, linesOf, pairsOf };
