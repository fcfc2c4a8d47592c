// `ClientRequest`.
'use strict';

const { nextTick } = binding('loop');
const { Buffer } = require('buffer');
const { coded, inherit, onAbort } = require('internal/errors');
const { IncomingMessage, parts } = require('internal/http/incoming');
const { MAX_HEADER_SIZE, connectionReset, validateHeaderName } = require('internal/http/names');
const { OutgoingMessage, pairsOf } = require('internal/http/outgoing');
const { NO_BODY, Parser, RESPONSE, UPGRADED } = require('internal/http/parser');

const BODILESS = ['GET', 'HEAD', 'DELETE', 'OPTIONS', 'TRACE', 'CONNECT'];

/** `([url][, options][, callback])`, as options and that callback. */
function toOptions(args) {
  const { URL, urlToHttpOptions } = require('url');
  const toFields = (part) => (typeof part === 'string' || part instanceof URL ? urlToHttpOptions(new URL(part)) : part);
  return [Object.assign({}, ...args.filter((part) => typeof part !== 'function').map(toFields)), args.find((part) => typeof part === 'function')];
}

function ClientRequest(...args) {
  OutgoingMessage.call(this);
  const [options, callback] = toOptions(args);
  const usual = options._defaultAgent ?? require('http').globalAgent;
  const agent = options.agent === false ? new usual.constructor() : (options.agent ?? (options.createConnection ? null : usual));
  const [protocol, expected] = [options.protocol ?? usual.protocol, agent?.protocol ?? usual.protocol];
  if (protocol !== expected) throw coded(TypeError, 'ERR_INVALID_PROTOCOL', `Protocol "${protocol}" not supported. Expected "${expected}"`);
  const [path, method] = [`${options.path || '/'}`, options.method || 'GET'];
  if (/[^\x21-\xff]/.test(path)) throw coded(TypeError, 'ERR_UNESCAPED_CHARACTERS', 'Request path contains unescaped characters');
  validateHeaderName(method, 'Method');
  const defaultPort = options.defaultPort ?? agent?.defaultPort ?? usual.defaultPort;
  const [host, port] = [options.hostname || options.host || 'localhost', options.port || defaultPort];
  Object.assign(this, { agent, protocol, host, path, method: method.toUpperCase(), res: null, aborted: false, reusedSocket: false });
  this.timeout = options.timeout ?? agent?.options?.timeout;
  this.maxHeaderSize = options.maxHeaderSize ?? MAX_HEADER_SIZE;
  this.useChunkedEncodingByDefault = !BODILESS.includes(this.method);
  this.shouldKeepAlive = Boolean(agent?.keepAlive || Number.isFinite(agent?.maxSockets));
  if (callback) this.once('response', callback);
  for (const [name, value] of pairsOf(options.headers ?? {})) this[Array.isArray(options.headers) ? 'appendHeader' : 'setHeader'](name, value);
  if (!this.hasHeader('host') && options.setHost !== false) {
    this.setHeader('Host', `${/:.*:/.test(host) && host[0] !== '[' ? `[${host}]` : host}${+port === defaultPort ? '' : `:${port}`}`);
  }
  if (options.auth && !this.hasHeader('authorization')) this.setHeader('Authorization', `Basic ${Buffer.from(options.auth).toString('base64')}`);
  if (this.hasHeader('expect')) this.flushHeaders();
  this.once('close', onAbort(options.signal, (error) => this.destroy(error)));
  if (agent) {
    agent.addRequest(this, { ...options, host, port });
  } else {
    const socket = options.createConnection({ ...options, host, port, path: options.socketPath }, (error, made) => made && this.onSocket(made, error));
    if (socket) this.onSocket(socket);
  }
}

/** One request's use of a socket. It is the parser's sink. */
class Exchange {
  keepsAlive = false;
  hasFailed = false;

  constructor(request, socket) {
    [this.request, this.socket] = [request, socket];
    this.parser = new Parser(RESPONSE, request.maxHeaderSize, this);
    this.listeners = {
      data: (bytes) => this.parser.feed(bytes),
      drain: () => request._drained(),
      timeout: () => [request, request.res].forEach((each) => each?.emit('timeout')),
      error: (error) => this.fail(error),
      end: () => {
        this.parser.finish();
        socket.destroy();
      },
      close: () => this.onClose(),
    };
    for (const name of Object.keys(this.listeners)) socket.on(name, this.listeners[name]);
  }

  detach() {
    for (const name of Object.keys(this.listeners)) this.socket.off(name, this.listeners[name]);
    this.socket._httpMessage = null;
  }

  fail(error) {
    if (this.hasFailed) return;
    this.hasFailed = true;
    this.request.emit('error', error);
  }

  onError(error) {
    this.socket.destroy();
    this.fail(error);
  }

  onHead(head) {
    const { request, socket } = this;
    if (request.res) return this.onError(Object.assign(new Error('Parse Error: a second response'), { code: 'HPE_CLOSED_CONNECTION' }));
    const response = Object.assign(parts.head(new IncomingMessage(socket), head), { statusCode: head.first, statusMessage: head.second, req: request });
    if (head.first < 200 && head.first !== 101) {
      if (head.first === 100) request.emit('continue');
      request.emit('information', response);
      return NO_BODY;
    }
    request.res = response;
    response.upgrade = head.first === 101 || request.method === 'CONNECT';
    if (response.upgrade) return UPGRADED;
    this.keepsAlive = head.keepsAlive && !request._last;
    response.on('end', () => this.release());
    if (request.destroyed || !request.emit('response', response)) response._dump();
    return request.method === 'HEAD' || head.first === 204 || head.first === 304 ? NO_BODY : undefined;
  }

  onBody(bytes) {
    parts.body(this.request.res, bytes, this.socket);
  }

  onEnd(trailers) {
    if (this.request.res) parts.end(this.request.res, trailers);
    this.socket.resume();
  }

  onUpgrade(rest) {
    const { request, socket } = this;
    this.detach();
    socket.emit('agentRemove');
    socket.readableFlowing = null;
    parts.end(request.res);
    if (!request.emit(request.method === 'CONNECT' ? 'connect' : 'upgrade', request.res, socket, rest)) socket.destroy();
    request._close();
  }

  /** The response has been read. */
  release() {
    const { request, socket } = this;
    if (!this.keepsAlive || !request.agent) return socket.destroySoon?.();
    if (!request.writableFinished) return request.once('finish', () => this.release());
    if (socket.destroyed) return undefined;
    this.detach();
    request.destroyed = true;
    request.res.socket = null;
    return nextTick(() => {
      request._close();
      socket.emit('free');
    });
  }

  onClose() {
    const { request } = this;
    this.parser.finish();
    if (!request.res) this.fail(connectionReset('socket hang up'));
    else if (!request.res.complete) parts.abort(request.res);
    request._close();
  }
}

const whenSocket = (request, action) => void (request.socket ? action(request.socket) : request.once('socket', action));

inherit(ClientRequest, OutgoingMessage, {
  _implicitHeader() {
    this._storeHeader(`${this.method} ${this.path} HTTP/1.1\r\n`);
  },
  onSocket(socket, error) {
    // It may fail before the next tick.
    const exchange = socket && new Exchange(this, socket);
    nextTick(() => {
      if (!socket || this.destroyed) {
        exchange?.detach();
        socket?.destroy();
        if (!exchange?.hasFailed && !this.aborted) this.emit('error', error ?? this.errored ?? connectionReset('socket hang up'));
        return this._close();
      }
      socket._httpMessage = this;
      this.socket = socket;
      if (this.timeout !== undefined) socket.setTimeout?.(this.timeout);
      this.emit('socket', socket);
      return this._flush();
    });
  },
  destroy(error) {
    if (!this.destroyed) this.res?._dump();
    return OutgoingMessage.prototype.destroy.call(this, error);
  },
  abort() {
    if (!this.aborted) nextTick(() => this.emit('abort'));
    this.aborted = true;
    this.destroy();
  },
  setNoDelay(enable) {
    whenSocket(this, (socket) => socket.setNoDelay(enable));
  },
  setSocketKeepAlive(enable, delay) {
    whenSocket(this, (socket) => socket.setKeepAlive(enable, delay));
  },
});

module.exports = { ClientRequest, toOptions };
