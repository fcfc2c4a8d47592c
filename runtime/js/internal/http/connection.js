// One connection of a server. Whatever a client does wrong costs its own connection and no more.
//
// One deadline stands for all the server's time limits. While a request arrives it is that of `headersTimeout` or
// `requestTimeout`, counted from the request's first byte. With nothing to read or answer it is that of
// `keepAliveTimeout`. While the program has a whole request, and once the connection is upgraded, there is none.
'use strict';

const { nextTick, now } = binding('loop');
const system = binding('process');
const { Deadline } = require('internal/deadline');
const { activeChannels } = require('internal/diagnostics/active');
const { coded } = require('internal/errors');
const { parts } = require('internal/http/incoming');
const { METHODS, STATUS_CODES } = require('internal/http/names');
const { Parser, REQUEST, UPGRADED, UPGRADED_AFTER_BODY, parseError } = require('internal/http/parser');

const KNOWN_METHODS = new Set(METHODS);
const ERROR_STATUSES = { HPE_HEADER_OVERFLOW: 431, HPE_CHUNK_EXTENSIONS_OVERFLOW: 413, ERR_HTTP_REQUEST_TIMEOUT: 408 };
const CONTINUE = /(?:^|\W)100-continue(?:$|\W)/i;
/** With this many requests unanswered, a connection is not read. */
const MOST_PIPELINED = 256;
const isMeasuring = system.isMeasuring();

const close = (response) => response._close();
const ignore = () => {};

function refuseEncoding() {
  throw coded(Error, 'ERR_HTTP_SOCKET_ENCODING', 'Changing the socket encoding is not allowed per RFC7230 Section 3.');
}

class Connection {
  /** The responses that are not finished, oldest first, and the request whose body is arriving. */
  responses = [];
  incoming;
  /** When the request that is arriving began. */
  startTime = now();
  isIdle = false;
  isBlocked = false;
  /** The unfinished response to a request whose upgrade was declined. */
  declining;
  /** A request whose upgrade was accepted, and the stream that the program has got for it if its body was still to come. */
  upgrading;
  tunnel;

  constructor(server, socket) {
    this.server = server;
    this.socket = socket;
    this.parser = new Parser(REQUEST, server, this);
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
    socket.setEncoding = refuseEncoding;
    if (server.timeout) socket.setTimeout?.(server.timeout);
    server._open.add(this);
    this.timeRequest();
  }

  timeRequest() {
    const { headersTimeout, requestTimeout } = this.server;
    const limit = Math.min((this.incoming === undefined && headersTimeout) || Infinity, requestTimeout || Infinity);
    this.isIdle = false;
    this.deadline.set(Math.max(1, this.startTime + limit - now()));
  }

  onData(bytes) {
    const { parser } = this;
    const { count, isBetweenMessages: wasBetween } = parser;
    parser.feed(bytes);
    if (parser.isBetweenMessages || parser.isStopped) return;
    if (wasBetween || count !== parser.count) this.startTime = now();
    this.timeRequest();
    if (this.upgrading !== undefined && this.tunnel === undefined) this.openTunnel();
  }

  onHead(head) {
    const { server, socket } = this;
    if (!KNOWN_METHODS.has(head.first)) return this.onError(parseError('HPE_INVALID_METHOD'));
    // The client has not waited for the answer, so these bytes may be meant for the other protocol.
    if (this.declining !== undefined) return this.endAfter(this.declining);
    const request = parts.head(new server.IncomingMessage(socket), head, server);
    request.method = head.first;
    request.url = head.second;
    this.incoming = request;
    this.isIdle = false;
    request.upgrade = head.first === 'CONNECT' || (head.upgrades && Boolean(server.shouldUpgradeCallback(request)));
    if (request.upgrade) {
      this.upgrading = request;
      return head.first === 'CONNECT' ? UPGRADED : UPGRADED_AFTER_BODY;
    }
    if (server.optimizeEmptyRequests && !head.isFramed) parts.skipBody(request);

    const response = new server.ServerResponse(request);
    response.shouldKeepAlive = head.keepsAlive && !server._isClosing;
    response._keepAliveTimeout = server.keepAliveTimeout;
    response._uniqueHeaders = server._uniqueHeaders;
    if (server.rejectNonStandardBodyWrites) response._rejectsBody = true;
    if (head.upgrades) this.declining = response;
    if (isMeasuring) response._startTime = system.now();
    response._owner = this;
    if (this.responses.push(response) === 1) response.assignSocket(socket);
    if (this.responses.length >= MOST_PIPELINED || socket.writableNeedDrain) {
      this.isBlocked = true;
      socket.pause();
    }
    if (activeChannels.size > 0) this.publish('http.server.request.start', response);
    return void this.dispatch(request, response, head);
  }

  publish(name, response) {
    activeChannels.get(name)?.publish({ request: response.req, response, socket: this.socket, server: this.server });
  }

  /** Reads no more requests. */
  endAfter(response) {
    this.parser.stop();
    response._last = true;
  }

  /** It reads `request.headers` only if it must, since they are gathered when they are first read. */
  dispatch(request, response, { hasHost, hasExpect }) {
    const { server } = this;
    if (request.httpVersionMinor === 0) return server.emit('request', request, response);
    if (!hasHost && server.requireHostHeader) return response.writeHead(400, ['Connection', 'close']).end();
    if (server.maxRequestsPerSocket > 0) {
      response._maxRequests = server.maxRequestsPerSocket;
      response._announcesClose = this.parser.count + 1 >= server.maxRequestsPerSocket;
      if (this.parser.count >= server.maxRequestsPerSocket) {
        server.emit('dropRequest', request, this.socket);
        return response.writeHead(503).end();
      }
    }
    if (!hasExpect) return server.emit('request', request, response);
    if (!CONTINUE.test(request.headers.expect)) return server.emit('checkExpectation', request, response) || response.writeHead(417).end();
    response._owesContinue = true;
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
    this.deadline.clear();
    parts.end(request, trailers);
    if (this.upgrading === undefined) this.proceed();
  }

  announceUpgrade(stream, rest) {
    const request = this.upgrading;
    if (!this.server.emit(request.method === 'CONNECT' ? 'connect' : 'upgrade', request, stream, rest)) stream.destroy();
  }

  /** The socket is still needed for the request's body, so the program gets a stream of what will follow that. */
  openTunnel() {
    const { socket, upgrading: request } = this;
    this.tunnel = new (require('internal/streams/duplex').Duplex)({
      read: () => void (request.complete ? socket : request).resume(),
      write: (chunk, encoding, callback) => void socket.write(chunk, encoding, callback),
      final: (callback) => void socket.end(callback),
      destroy(error, callback) {
        socket.destroy();
        callback(error);
      },
    });
    socket.on('error', (error) => this.tunnel.destroy(error)).on('close', () => socket.readableEnded || this.tunnel.destroy());
    this.announceUpgrade(this.tunnel, require('buffer').Buffer.alloc(0));
  }

  onUpgrade(rest) {
    const { socket, tunnel } = this;
    for (const name of Object.keys(this.listeners)) socket.off(name, this.listeners[name]);
    delete socket.setEncoding;
    this.release();
    if (tunnel === undefined) {
      socket.readableFlowing = null;
      return this.announceUpgrade(socket, rest);
    }
    tunnel.push(rest);
    return socket.on('data', (bytes) => tunnel.push(bytes) || socket.pause()).on('end', () => tunnel.push(null)).resume();
  }

  onFinish(response) {
    const { socket, responses } = this;
    if (responses[0] !== response) return;
    if (isMeasuring) system.measure('request', system.now() - response._startTime);
    if (activeChannels.size > 0) this.publish('http.server.response.finish', response);
    if (this.declining === response) this.declining = undefined;
    responses.shift();
    response.detachSocket(socket);
    if (response._eventsCount === 0) {
      parts.discard(response.req);
      response._close();
    } else {
      // A listener of `finish` may yet listen to the request.
      if (!response.req._consuming) response.req._dump();
      nextTick(close, response);
    }
    if (response._last) {
      this.parser.stop();
      if (socket.destroySoon) socket.destroySoon();
      else socket.end();
    } else if (responses.length > 0) {
      responses[0].assignSocket(socket);
    }
    if (this.upgrading === undefined) this.proceed();
  }

  /** Reads on if it can, and times the wait for another request. */
  proceed() {
    const { server, socket, responses } = this;
    if (this.isBlocked && responses.length < MOST_PIPELINED / 2 && !socket.writableNeedDrain) this.isBlocked = false;
    if (!this.isBlocked && (this.incoming === undefined || this.incoming._dumped) && socket.isPaused()) socket.resume();
    if (responses.length > 0 || !this.parser.isBetweenMessages) return;
    this.isIdle = true;
    if (server._isClosing) socket.end(() => socket.destroy());
    // A client that reuses a connection at the last moment should not find it closed.
    else this.deadline.set(server.keepAliveTimeout && server.keepAliveTimeout + server.keepAliveTimeoutBuffer);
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
    const { socket, responses, parser } = this;
    if (!parser.isBetweenMessages && !parser.isStopped && socket.writable) this.onError(parseError('HPE_INVALID_EOF_STATE'));
    else if (this.server.httpAllowHalfOpen && responses.length > 0) responses.at(-1)._last = true;
    else socket.end();
  }

  onError(error) {
    const { server, socket } = this;
    this.parser.stop();
    if (this.tunnel !== undefined) return void this.tunnel.destroy(error);
    if (server.emit('clientError', error, socket)) return;
    const status = ERROR_STATUSES[error.code] ?? 400;
    while (socket.writableCorked > 0) socket.uncork();
    if (socket.writable && !this.responses[0]?._headerSent) socket.write(`HTTP/1.1 ${status} ${STATUS_CODES[status]}\r\nConnection: close\r\n\r\n`);
    socket.off('error', this.listeners.error).on('error', ignore).destroy(error);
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

exports.Connection = Connection;
