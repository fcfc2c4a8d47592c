// The head of an outgoing message. Making it decides how the body is framed, and whether the connection is kept.
'use strict';

const { coded, invalidValue } = require('internal/errors');
const { validateHeaderName, validateHeaderValue } = require('internal/http/names');

/** Which of the headers that are otherwise added a message has. */
const HAS_DATE = 1;
const HAS_CONNECTION = 2;
const HAS_KEEP_ALIVE = 4;
const HAS_LENGTH = 8;
const HAS_CODING = 16;
const HAS_TRAILER = 32;

/** A header whose name and value were valid when it was made. */
class Field {
  constructor(name, value) {
    this.key = validateHeaderName(name);
    this.name = name;
    this.value = value;
    validateHeaderValue(name, value);
  }
}

/** Calls `visit(name, value)` for each header of an object, of pairs, or of a flat list of names and values. */
function forEachHeader(headers, visit) {
  if (!Array.isArray(headers)) {
    if (typeof headers.entries === 'function') for (const pair of headers.entries()) visit(pair[0], pair[1]);
    else for (const name of Object.keys(headers)) visit(name, headers[name]);
  } else if (Array.isArray(headers[0])) {
    for (const pair of headers) visit(pair[0], pair[1]);
  } else {
    if (headers.length % 2 !== 0) throw invalidValue('headers', headers);
    for (let index = 0; index < headers.length; index += 2) visit(headers[index], headers[index + 1]);
  }
}

/** Each value is checked as it becomes text, since an array or an object may have changed since it was set. */
function linesOf(name, value, unique, place) {
  if (Array.isArray(value)) {
    const key = name.toLowerCase();
    if (key === 'cookie' || unique?.has(key)) return linesOf(name, value.join('; '), undefined, place);
    return value.map((each) => linesOf(name, each, undefined, place)).join('');
  }
  const text = typeof value === 'number' || value === undefined ? value : `${value}`;
  validateHeaderValue(name, text, place);
  return `${name}: ${text}\r\n`;
}

/** The lines of trailers, or of an interim response. `place` is `header` or `trailer`. */
function linesOfAll(headers, unique, place) {
  let lines = '';
  forEachHeader(headers, (name, value) => {
    validateHeaderName(name, place === 'trailer' ? 'Trailer name' : undefined);
    lines += linesOf(name, value, unique, place);
  });
  return lines;
}

let dateLine = '';
let dateSecond = 0;
// A mock of `Date` must not reach the wire.
const RealDate = Date;
const { now } = Date;

function currentDateLine() {
  const second = Math.floor(now() / 1000);
  if (second !== dateSecond) {
    dateSecond = second;
    dateLine = `Date: ${new RealDate(second * 1000).toUTCString()}\r\n`;
  }
  return dateLine;
}

/** The lines for the last timeout and limit that were asked for, which seldom change. */
const keepAlive = { timeout: 0, most: 0, lines: '' };

function connectionLines(message, found) {
  const { _keepAliveTimeout: timeout, _maxRequests: most } = message;
  if (message._last || message._announcesClose) return 'Connection: close\r\n';
  if (found & HAS_KEEP_ALIVE || !(timeout > 0)) return 'Connection: keep-alive\r\n';
  if (timeout !== keepAlive.timeout || most !== keepAlive.most) {
    const lines = `Connection: keep-alive\r\nKeep-Alive: timeout=${Math.floor(timeout / 1000)}${most > 0 ? `, max=${most | 0}` : ''}\r\n`;
    Object.assign(keepAlive, { timeout, most, lines });
  }
  return keepAlive.lines;
}

/** Takes note of what a header says about its message, and gives its bit. */
function heed(message, key, value) {
  switch (key) {
    case 'content-length':
      message._contentLength = value;
      return HAS_LENGTH;
    case 'transfer-encoding':
      message.chunkedEncoding ||= /\bchunked\b/i.test(value);
      return HAS_CODING;
    case 'connection':
      message._last ||= /\bclose\b/i.test(value);
      return HAS_CONNECTION;
    case 'date':
      return HAS_DATE;
    case 'keep-alive':
      return HAS_KEEP_ALIVE;
    default:
      return key === 'trailer' ? HAS_TRAILER : 0;
  }
}

/** Gives the end of the head, with the line that frames the body if the program has given none. */
function frame(message, found) {
  if (!message._hasBody) {
    // A client that heeds the coding would take the next response for this one's body.
    message._last ||= message.chunkedEncoding && (message.statusCode === 204 || message.statusCode === 304);
    message.chunkedEncoding = false;
  } else if (found & HAS_CODING) {
    message._last ||= !message.chunkedEncoding;
  } else if (found & HAS_LENGTH) {
    return '\r\n';
  } else if (!message.useChunkedEncodingByDefault && !(message.agent !== undefined && message._contentLength > 0)) {
    message._last ||= message.agent === undefined;
  } else if (message._contentLength !== null && !(found & HAS_TRAILER) && !message._removed?.has('content-length')) {
    return `Content-Length: ${message._contentLength}\r\n\r\n`;
  } else if (message._removed?.has('transfer-encoding')) {
    message._last = true;
  } else {
    message.chunkedEncoding = true;
    return 'Transfer-Encoding: chunked\r\n\r\n';
  }
  return '\r\n';
}

/** `fields` is a Map or an array of `Field`s, or `undefined`. */
function makeHead(message, firstLine, fields) {
  let head = firstLine;
  let found = 0;
  if (fields !== undefined) {
    for (const { key, name, value } of fields.values()) {
      head += typeof value === 'string' ? `${name}: ${value}\r\n` : linesOf(name, value, message._uniqueHeaders);
      found |= heed(message, key, value);
    }
  }
  if (message.sendDate && !(found & HAS_DATE)) head += currentDateLine();
  const end = frame(message, found);
  if (found & HAS_TRAILER && !message.chunkedEncoding) throw coded(Error, 'ERR_HTTP_TRAILER_INVALID', 'Trailers are invalid with this transfer encoding');
  message._last ||= !message.shouldKeepAlive;
  if (!(found & HAS_CONNECTION) && !message._removed?.has('connection')) head += connectionLines(message, found);
  return head + end;
}

module.exports = { Field, forEachHeader, linesOfAll, makeHead };
