// `IncomingMessage`: a request at a server, or a response at a client.
'use strict';

const { nextTick } = binding('loop');
const { inherit } = require('internal/errors');
const { connectionReset, validateHeaderName } = require('internal/http/names');
const { Readable } = require('internal/streams/readable');

/** Of these, only the first counts. */
const SINGLE = new Set(('age authorization content-length content-type etag expires from host if-modified-since if-unmodified-since ' +
  'last-modified location max-forwards proxy-authorization referer retry-after server user-agent').split(' '));

function joined(raw, joinsAll) {
  const fields = {};
  for (let index = 0; index < raw.length; index += 2) {
    const name = validateHeaderName(raw[index]);
    const value = raw[index + 1];
    if (name === 'set-cookie') (fields[name] ??= []).push(value);
    else if (typeof fields[name] !== 'string') fields[name] = value;
    else if (joinsAll || !SINGLE.has(name)) fields[name] += (name === 'cookie' ? '; ' : ', ') + value;
  }
  return fields;
}

function distinct(raw) {
  const fields = { __proto__: null };
  for (let index = 0; index < raw.length; index += 2) (fields[raw[index].toLowerCase()] ??= []).push(raw[index + 1]);
  return fields;
}

function IncomingMessage(socket) {
  Readable.call(this);
  // Nothing is read ahead until there is a consumer.
  this._readableState.readingMore = true;
  if (socket?._readableState) this._readableState.highWaterMark = socket._readableState.highWaterMark;
  this.socket = socket;
  this.httpVersionMajor = this.httpVersionMinor = 1;
  this.httpVersion = '1.1';
  this.complete = this.aborted = this.upgrade = this._consuming = this._dumped = false;
  this.rawHeaders = [];
  this.rawTrailers = [];
  this._headers = this._trailers = undefined;
  this.url = '';
  this.method = this.statusCode = this.statusMessage = null;
}

inherit(IncomingMessage, Readable, {
  joinDuplicateHeaders: false,
  /** It is aborted when the message is cut short, or when a server's request has lost its connection before its answer. */
  get signal() {
    this._abortion ??= new (require('internal/abort').AbortController)();
    if (this.aborted || this._isAbandoned) this._abortion.abort();
    return this._abortion.signal;
  },
  set signal(value) {
    Object.defineProperty(this, 'signal', { value, writable: true, enumerable: true, configurable: true });
  },
  get headers() {
    return (this._headers ??= joined(this.rawHeaders, this.joinDuplicateHeaders));
  },
  set headers(value) {
    this._headers = value;
  },
  get trailers() {
    return this.complete ? (this._trailers ??= joined(this.rawTrailers, this.joinDuplicateHeaders)) : (this._trailers ?? {});
  },
  set trailers(value) {
    this._trailers = value;
  },
  get headersDistinct() {
    return distinct(this.rawHeaders);
  },
  get trailersDistinct() {
    return distinct(this.rawTrailers);
  },
  get connection() {
    return this.socket;
  },
  set connection(value) {
    this.socket = value;
  },
  setTimeout(delay, callback) {
    if (callback) this.on('timeout', callback);
    this.socket?.setTimeout(delay);
    return this;
  },
  _read() {
    if (!this._consuming) this._readableState.readingMore = false;
    this._consuming = true;
    if (!this.complete) this.socket?.resume?.();
  },
  _destroy(error, callback) {
    if (!this.readableEnded || !this.complete) {
      this.aborted = true;
      this.emit('aborted');
      this._abortion?.abort();
      this.socket?.destroy(error);
    }
    nextTick(() => callback(this.listenerCount('error') > 0 ? error : null));
  },
  /** Throws the rest away. */
  _dump() {
    if (this._dumped) return;
    this._dumped = true;
    if (this._events.data !== undefined) this.removeAllListeners('data');
    this.resume();
  },
});

function isUnwatched(message) {
  const state = message._readableState;
  return message._eventsCount === 0 && !message._consuming && state.length === 0 && state.flowing === null && message.push === Readable.prototype.push;
}

/** What a parser's sink does with a message's parts. */
const parts = {
  head(message, { minor, headers }, { joinDuplicateHeaders }) {
    if (joinDuplicateHeaders) message.joinDuplicateHeaders = true;
    message.rawHeaders = headers;
    if (minor === 0) Object.assign(message, { httpVersionMinor: 0, httpVersion: '1.0' });
    return message;
  },
  body(message, bytes, socket) {
    if (!message._dumped && !message.destroyed && !message.push(bytes)) socket.pause();
  },
  end(message, trailers) {
    if (trailers) message.rawTrailers = trailers;
    message.complete = true;
    // With nothing to read and nobody to tell, it needs no ticks.
    if (isUnwatched(message)) message._readableState.ended = true;
    else message.push(null);
  },
  /** The message has no body, and emits no events. */
  skipBody(message) {
    const state = message._readableState;
    message._dumped = true;
    state.ended = state.endEmitted = state.destroyed = state.closed = state.closeEmitted = true;
  },
  /** Nobody will read a server's request any more. */
  discard(message) {
    if (message.complete && isUnwatched(message) && message._destroy === IncomingMessage.prototype._destroy) parts.skipBody(message);
    else if (!message._consuming) message._dump();
  },
  abort(message) {
    message._isAbandoned = true;
    message._abortion?.abort();
    message.destroy(connectionReset('aborted'));
  },
};

module.exports = { IncomingMessage, parts };
