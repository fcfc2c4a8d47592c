// `http.Server`. Whatever a client does wrong costs its own connection and no more.
'use strict';

const { nextTick } = binding('loop');
const system = binding('process');
const { Deadline } = require('internal/deadline');
const { coded, inherit } = require('internal/errors');
const { IncomingMessage, parts } = require('internal/http/incoming');
const { MAX_HEADER_SIZE, METHODS, STATUS_CODES } = require('internal/http/names');
const { Parser, REQUEST, UPGRADED } = require('internal/http/parser');
const { ServerResponse } = require('internal/http/response');
const net = require('internal/net/server');

const KNOWN_METHODS = new Set(METHODS);
const ERROR_STATUSES = { HPE_HEADER_OVERFLOW: 431, ERR_HTTP_REQUEST_TIMEOUT: 408 };
/** With this many requests unanswered, a connection is not read. */
const MOST_PIPELINED = 256;
/** A client that reuses a connection at the last moment should not find it closed. */
const KEEP_ALIVE_GRACE = 1000;
const DEFAULTS = {
  IncomingMessage, ServerResponse, maxHeaderSize: MAX_HEADER_SIZE, requireHostHeader: true, keepAliveTimeout: 5000,
  headersTimeout: 60000, requestTimeout: 300000, maxRequestsPerSocket: 0,
};
const isMeasuring = system.isMeasuring();

class Connection {
  /** The responses that are not finished, oldest first, and the request whose body is arriving. */
  responses = [];
  incoming;
  count = 0;
  isIdle = false;
  isBlocked = false;

  constructor(server, socket) {
    [this.server, this.socket] = [server, socket];
    this.parser = new Parser(REQUEST, server.maxHeaderSize, this);
    this.deadline = new Deadline(() => (this.isIdle ? socket.destroy() : this.onError(coded(Error, 'ERR_HTTP_REQUEST_TIMEOUT', 'Request timeout'))));
    this.listeners = {
      data: (bytes) => this.onData(bytes),
      end: () => this.onSocketEnd(),
      drain: () => this.onDrain(),
      error: (error) => this.onError(error),
      timeout: () => this.onTimeout(),
      close: () => this.onClose(),
    };
    for (const name of Object.keys(this.listeners)) socket.on(name, this.listeners[name]);
    socket.server = server;
    if (server.timeout) socket.setTimeout(server.timeout);
    server._open.add(this);
    this.awaitHead();
  }

  awaitHead() {
    const { headersTimeout, requestTimeout } = this.server;
    this.isIdle = false;
    this.deadline.set(Math.min(headersTimeout || requestTimeout, requestTimeout || headersTimeout));
  }

  onData(bytes) {
    const { count, parser } = this;
    const wasBetween = parser.isBetweenMessages;
    parser.feed(bytes);
    // More of a head that has begun already does not put its deadline off.
    if (!parser.isBetweenMessages && this.incoming === undefined && (wasBetween || count !== this.count) && this.listeners) this.awaitHead();
    else if (this.incoming !== undefined && count !== this.count) this.deadline.set(this.server.requestTimeout);
  }

  onHead(head) {
    const { server, socket } = this;
    if (!KNOWN_METHODS.has(head.first)) return this.onError(Object.assign(new Error('Parse Error: invalid method'), { code: 'HPE_INVALID_METHOD' }));
    const request = parts.head(new server.IncomingMessage(socket), head);
    request.method = head.first;
    request.url = head.second;
    this.incoming = request;
    this.isIdle = false;
    this.count++;
    request.upgrade = head.first === 'CONNECT' || (head.upgrades && server.listenerCount('upgrade') > 0);
    if (request.upgrade) return UPGRADED;

    const response = new server.ServerResponse(request);
    response.shouldKeepAlive = head.keepsAlive && !(this.count === server.maxRequestsPerSocket) && !server._isClosing;
    response._keepAliveTimeout = server.keepAliveTimeout;
    const start = isMeasuring ? system.now() : 0;
    response.on('finish', () => this.onFinish(response, start));
    if (this.responses.push(response) === 1) response.assignSocket(socket);
    if (this.responses.length >= MOST_PIPELINED || socket.writableNeedDrain) {
      this.isBlocked = true;
      socket.pause();
    }
    return void this.dispatch(request, response);
  }

  dispatch(request, response) {
    const { server } = this;
    const { host, expect } = request.headers;
    if (request.httpVersionMinor === 0) return server.emit('request', request, response);
    if (host === undefined && server.requireHostHeader) return response.writeHead(400, ['Connection', 'close']).end();
    if (expect === undefined) return server.emit('request', request, response);
    if (expect.toLowerCase() !== '100-continue') return server.emit('checkExpectation', request, response) || response.writeHead(417).end();
    if (server.emit('checkContinue', request, response)) return true;
    response.writeContinue();
    return server.emit('request', request, response);
  }

  onBody(bytes) {
    parts.body(this.incoming, bytes, this.socket);
  }

  onEnd(trailers) {
    const request = this.incoming;
    this.incoming = undefined;
    this.deadline.set(0);
    parts.end(request, trailers);
    this.proceed();
  }

  onUpgrade(rest) {
    const { server, socket, incoming: request } = this;
    for (const name of Object.keys(this.listeners)) socket.off(name, this.listeners[name]);
    this.listeners = undefined;
    this.release();
    socket.readableFlowing = null;
    parts.end(request);
    if (!server.emit(request.method === 'CONNECT' ? 'connect' : 'upgrade', request, socket, rest)) socket.destroy();
  }

  onFinish(response, start) {
    const { socket, responses } = this;
    if (responses[0] !== response) return;
    if (isMeasuring) system.measure('request', system.now() - start);
    responses.shift();
    if (!response.req._consuming) response.req._dump();
    response.detachSocket(socket);
    nextTick(close, response);
    if (response._last) {
      this.parser.stop();
      socket.destroySoon();
    } else if (responses.length > 0) {
      responses[0].assignSocket(socket);
    }
    this.proceed();
  }

  /** Reads on if it can, and times the wait for another request. */
  proceed() {
    const { server, socket, responses } = this;
    if (this.isBlocked && responses.length < MOST_PIPELINED / 2 && !socket.writableNeedDrain) this.isBlocked = false;
    if (!this.isBlocked && (this.incoming === undefined || this.incoming._dumped) && socket.isPaused()) socket.resume();
    if (responses.length > 0 || !this.parser.isBetweenMessages) return;
    this.isIdle = true;
    if (server._isClosing) socket.destroySoon();
    else this.deadline.set(server.keepAliveTimeout && server.keepAliveTimeout + KEEP_ALIVE_GRACE);
  }

  onDrain() {
    this.responses[0]?._drained();
    if (this.isBlocked) this.proceed();
  }

  onTimeout() {
    const { server, socket, incoming, responses } = this;
    const handled = [incoming?.emit('timeout', socket), responses[0]?.emit('timeout', socket), server.emit('timeout', socket)];
    if (!handled.includes(true)) socket.destroy();
  }

  onSocketEnd() {
    const { socket, responses } = this;
    if (!this.parser.isBetweenMessages && socket.writable) this.onError(Object.assign(new Error('Parse Error'), { code: 'HPE_INVALID_EOF_STATE' }));
    else if (this.server.httpAllowHalfOpen && responses.length > 0) responses.at(-1)._last = true;
    else socket.end();
  }

  onError(error) {
    const { server, socket } = this;
    this.parser.stop();
    if (server.emit('clientError', error, socket)) return;
    const status = ERROR_STATUSES[error.code] ?? 400;
    while (socket.writableCorked > 0) socket.uncork();
    if (socket.writable && !this.responses[0]?._headerSent) socket.write(`HTTP/1.1 ${status} ${STATUS_CODES[status]}\r\nConnection: close\r\n\r\n`);
    socket.destroy();
  }

  release() {
    this.deadline.stop();
    this.server._open.delete(this);
  }

  onClose() {
    this.release();
    this.parser.stop();
    if (this.incoming) parts.abort(this.incoming);
    for (const response of this.responses.splice(0)) {
      parts.abort(response.req);
      response._close();
    }
  }
}

const close = (response) => response._close();

/** Makes a server of sockets speak HTTP on each one that it emits as `event`. */
function serve(server, event, options, onRequest) {
  for (const name of Object.keys(DEFAULTS)) server[name] = options?.[name] ?? DEFAULTS[name];
  Object.assign(server, { timeout: 0, httpAllowHalfOpen: false, _open: new Set(), _isClosing: false });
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
  net.Server.call(this, { noDelay: true, ...options, allowHalfOpen: true });
  serve(this, 'connection', options, onRequest);
}
inherit(Server, net.Server, members);

module.exports = { Server, members, serve };
