// `http.Server`.
'use strict';

const { checkInteger, checkType, inherit, outOfRange } = require('internal/errors');
const { Connection } = require('internal/http/connection');
const { IncomingMessage } = require('internal/http/incoming');
const { readMessageOptions } = require('internal/http/options');
const { ServerResponse } = require('internal/http/response');
const net = require('internal/net/server');

/** A value must be of the type of its default. */
const DEFAULTS = {
  IncomingMessage,
  ServerResponse,
  requireHostHeader: true,
  rejectNonStandardBodyWrites: false,
  optimizeEmptyRequests: false,
  keepAliveTimeout: 5000,
  keepAliveTimeoutBuffer: 1000,
  headersTimeout: 60000,
  requestTimeout: 300000,
  maxRequestsPerSocket: 0,
  /** How late a time limit may be noticed. Here each has a timer, so none is late. */
  connectionsCheckingInterval: 30000,
  shouldUpgradeCallback() {
    return this.listenerCount('upgrade') > 0;
  },
};

/** Makes a server of sockets speak HTTP on each one that it emits as `event`. */
function serve(server, event, options, onRequest) {
  for (const [name, usual] of Object.entries(DEFAULTS)) {
    const value = options[name] ?? usual;
    server[name] = typeof usual === 'number' ? checkInteger(value, name, 0) : checkType(value, `options.${name}`, typeof usual);
  }
  if (server.requestTimeout > 0 && server.headersTimeout > server.requestTimeout) {
    if (options.headersTimeout != null) throw outOfRange('headersTimeout', '<= requestTimeout', options.headersTimeout);
    server.headersTimeout = server.requestTimeout;
  }
  Object.assign(server, readMessageOptions(options), { timeout: 0, httpAllowHalfOpen: false, _open: new Set(), _isClosing: false });
  server.on(event, (socket) => new Connection(server, socket)).on('listening', () => (server._isClosing = false));
  if (onRequest) server.on('request', onRequest);
}

const members = {
  setTimeout(delay, callback) {
    this.timeout = delay;
    return callback ? this.on('timeout', callback) : this;
  },
  close(callback) {
    this._isClosing = true;
    this.closeIdleConnections();
    return net.Server.prototype.close.call(this, callback);
  },
  /** With `captureRejections`, a handler that fails gives a bare 500. */
  [Symbol.for('nodejs.rejection')](error, event, ...args) {
    if (event !== 'request') return net.Server.prototype[Symbol.for('nodejs.rejection')].call(this, error, event, ...args);
    const response = args[1];
    if (response.headersSent || response.writableEnded) return response.destroy();
    for (const name of response.getHeaderNames()) response.removeHeader(name);
    response.statusCode = 500;
    return response.end('Internal Server Error');
  },
  closeIdleConnections() {
    for (const { responses, parser, socket } of this._open) if (responses.length === 0 && parser.isBetweenMessages) socket.destroy();
  },
  closeAllConnections() {
    for (const { socket } of this._open) socket.destroy();
  },
};

function Server(options, onRequest) {
  if (!(this instanceof Server)) return new Server(options, onRequest);
  if (typeof options === 'function') [options, onRequest] = [undefined, options];
  options = checkType(options ?? {}, 'options', 'object');
  net.Server.call(this, { ...options, noDelay: options.noDelay ?? true, allowHalfOpen: true, pauseOnConnect: false });
  serve(this, 'connection', options, onRequest);
}
inherit(Server, net.Server, members);

module.exports = { Server, members, serve };
