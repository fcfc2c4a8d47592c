// `ServerResponse`.
'use strict';

const { checkInteger, checkType, coded, inherit, invalidValue } = require('internal/errors');
const { STATUS_CODES, validateHeaderName, validateHeaderValue } = require('internal/http/names');
const { OutgoingMessage, headersSent, linesOf, pairsOf } = require('internal/http/outgoing');

const LINK = /^<[^>\r\n]*>(?:\s*;\s*[^;"\s=]+(?:=(?:"[^"]*"|[^;"\s]*))?)*$/;

function ServerResponse(request) {
  OutgoingMessage.call(this);
  this.req = request;
  this.sendDate = true;
  this.statusCode = 200;
  this.statusMessage = undefined;
  this._hasBody = request.method !== 'HEAD';
  if (request.httpVersionMinor < 1) this.useChunkedEncodingByDefault = this.shouldKeepAlive = false;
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
    if (code < 100 || code > 999) throw coded(RangeError, 'ERR_HTTP_INVALID_STATUS_CODE', `Invalid status code: ${statusCode}`);
    if (typeof reason === 'string') this.statusMessage = reason;
    else headers ??= reason;
    if (this.statusMessage) validateHeaderValue('statusMessage', (this.statusMessage = `${this.statusMessage}`));
    this.statusMessage ||= STATUS_CODES[code] ?? 'unknown';
    this.statusCode = code;
    if (code === 204 || code === 304 || code < 200) this._hasBody = false;
    // It may or may not send the body all the same, so there is no telling where the next request would begin.
    if (this._owesContinue) this.shouldKeepAlive = false;
    let pairs = headers ? pairsOf(headers) : undefined;
    if (pairs !== undefined && this._fields !== undefined) {
      if (Array.isArray(headers)) for (const [name] of pairs) this.removeHeader(name);
      for (const [name, value] of pairs) this[Array.isArray(headers) ? 'appendHeader' : 'setHeader'](name, value);
      pairs = undefined;
    }
    this._storeHeader(`HTTP/1.1 ${code} ${this.statusMessage}\r\n`, pairs);
    return this;
  },
  writeInformation(statusCode, headers, callback) {
    if (typeof headers === 'function') [headers, callback] = [undefined, headers];
    if (this._header) throw headersSent('write');
    if (checkInteger(statusCode, 'statusCode', 100, 199) === 101) throw coded(RangeError, 'ERR_HTTP_INVALID_STATUS_CODE', 'Invalid status code: 101');
    const lines = pairsOf(headers ?? {}).map(([name, value]) => validateHeaderName(name) && linesOf(name, value));
    if (statusCode === 100) this._owesContinue = false;
    return this._writeRaw(`HTTP/1.1 ${statusCode} ${STATUS_CODES[statusCode] ?? 'unknown'}\r\n${lines.join('')}\r\n`, callback);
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
    this.emit('socket', socket);
    this._flush();
  },
  detachSocket(socket) {
    socket._httpMessage = this.socket = null;
  },
});

exports.ServerResponse = ServerResponse;
