// `ServerResponse`.
'use strict';

const { activeChannels } = require('internal/diagnostics/active');
const { checkInteger, checkType, coded, inherit, invalidValue } = require('internal/errors');
const { Field, forEachHeader, linesOfAll } = require('internal/http/head');
const { STATUS_CODES, isText } = require('internal/http/names');
const { OutgoingMessage, headersSent } = require('internal/http/outgoing');

const LINK = /^<[^>\r\n]*>(?:\s*;\s*[^;"\s=]+(?:=(?:"[^"]*"|[^;"\s]*))?)*$/;

const phraseOf = (code) => STATUS_CODES[code] ?? 'unknown';

function checkPhrase(given) {
  const phrase = `${given}`;
  if (!isText(phrase)) throw coded(TypeError, 'ERR_INVALID_CHAR', 'Invalid character in statusMessage');
  return phrase;
}

/** The fields of the head. Headers that `writeHead` is given join those that were set, if any were. */
function fieldsWith(response, headers) {
  if (response._fields === undefined) {
    const fields = [];
    forEachHeader(headers, (name, value) => fields.push(new Field(name, value)));
    return fields;
  }
  if (Array.isArray(headers)) forEachHeader(headers, (name) => response.removeHeader(name));
  forEachHeader(headers, (name, value) => response[Array.isArray(headers) ? 'appendHeader' : 'setHeader'](name, value));
  return response._fields;
}

function ServerResponse(request) {
  OutgoingMessage.call(this);
  this.req = request;
  this.sendDate = true;
  this.statusCode = 200;
  this.statusMessage = undefined;
  this._hasBody = request.method !== 'HEAD';
  if (request.httpVersionMinor < 1) this.useChunkedEncodingByDefault = this.shouldKeepAlive = false;
  if (activeChannels.size > 0) activeChannels.get('http.server.response.created')?.publish({ request, response: this });
}

inherit(ServerResponse, OutgoingMessage, {
  /** The client waits for leave to send its body. */
  _owesContinue: false,
  _implicitHeader() {
    this.writeHead(this.statusCode);
  },
  writeHead(statusCode, reason, headers) {
    if (this._header) throw headersSent('write');
    const code = statusCode | 0;
    if (code < 100 || code > 999) throw coded(RangeError, 'ERR_HTTP_INVALID_STATUS_CODE', require('util').format('Invalid status code: %s', statusCode));
    if (typeof reason === 'string') this.statusMessage = reason;
    else headers ??= reason;
    const phrase = this.statusMessage ? checkPhrase(this.statusMessage) : phraseOf(code);
    this.statusMessage = phrase;
    this.statusCode = code;
    if (code === 204 || code === 304 || code < 200) this._hasBody = false;
    // It may or may not send the body all the same, so there is no telling where the next request would begin.
    if (this._owesContinue) this.shouldKeepAlive = false;
    const firstLine = code === 200 && phrase === 'OK' ? 'HTTP/1.1 200 OK\r\n' : `HTTP/1.1 ${code} ${phrase}\r\n`;
    this._storeHeader(firstLine, headers ? fieldsWith(this, headers) : undefined);
    return this;
  },
  writeInformation(statusCode, headers, callback) {
    if (typeof headers === 'function') [headers, callback] = [undefined, headers];
    if (this._header) throw headersSent('write');
    if (checkInteger(statusCode, 'statusCode', 100, 199) === 101) throw coded(RangeError, 'ERR_HTTP_INVALID_STATUS_CODE', 'Invalid status code: 101');
    const lines = linesOfAll(headers ?? {});
    if (statusCode === 100) this._owesContinue = false;
    return this._writeRaw(`HTTP/1.1 ${statusCode} ${phraseOf(statusCode)}\r\n${lines}\r\n`, callback);
  },
  writeContinue(callback) {
    this.writeInformation(100, undefined, callback);
  },
  writeProcessing(callback) {
    this.writeInformation(102, undefined, callback);
  },
  writeEarlyHints(hints, callback) {
    const { link, ...others } = checkType(hints, 'hints', 'object');
    const links = [link ?? []].flat();
    if (!links.every((each) => typeof each === 'string' && LINK.test(each))) {
      throw invalidValue('hints', link, 'must be an array or string of format "</styles.css>; rel=preload; as=style"');
    }
    if (links.length > 0) this.writeInformation(103, { Link: links.join(', '), ...others }, callback);
  },
  assignSocket(socket) {
    socket._httpMessage = this;
    this.socket = socket;
    if (this._eventsCount > 0) this.emit('socket', socket);
    this._flush();
  },
  detachSocket(socket) {
    socket._httpMessage = this.socket = null;
  },
});

exports.ServerResponse = ServerResponse;
