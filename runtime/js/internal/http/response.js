// `ServerResponse`.
'use strict';

const { coded, inherit } = require('internal/errors');
const { STATUS_CODES, validateHeaderValue } = require('internal/http/names');
const { OutgoingMessage, headersSent, pairsOf } = require('internal/http/outgoing');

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
    let pairs = headers ? pairsOf(headers) : undefined;
    if (pairs !== undefined && this._fields !== undefined) {
      if (Array.isArray(headers)) for (const [name] of pairs) this.removeHeader(name);
      for (const [name, value] of pairs) this[Array.isArray(headers) ? 'appendHeader' : 'setHeader'](name, value);
      pairs = undefined;
    }
    this._storeHeader(`HTTP/1.1 ${code} ${this.statusMessage}\r\n`, pairs);
    return this;
  },
  writeContinue(callback) {
    this._writeRaw('HTTP/1.1 100 Continue\r\n\r\n', callback);
  },
  writeProcessing(callback) {
    this._writeRaw('HTTP/1.1 102 Processing\r\n\r\n', callback);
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
require('internal/errors').defineMissing(ServerResponse.prototype, 'http.ServerResponse', 'writeEarlyHints');

exports.ServerResponse = ServerResponse;
