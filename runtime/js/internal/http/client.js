// `ClientRequest`.
'use strict';

const { nextTick } = binding('loop');
const { Buffer } = require('buffer');
const { activeChannels } = require('internal/diagnostics/active');
const { checkType, coded, inherit, invalidType, onAbort, outOfRange } = require('internal/errors');
const { forEachHeader } = require('internal/http/head');
const { IncomingMessage, parts } = require('internal/http/incoming');
const { connectionReset, validateHeaderName } = require('internal/http/names');
const { readMessageOptions, refuseProxyOfEnvironment } = require('internal/http/options');
const { OutgoingMessage } = require('internal/http/outgoing');
const { NO_BODY, Parser, RESPONSE, UPGRADED } = require('internal/http/parser');

const BODILESS = ['GET', 'HEAD', 'DELETE', 'OPTIONS', 'TRACE', 'CONNECT'];
const DEFAULT_HEADERS = ['connection', 'content-length', 'transfer-encoding'];

/** `([url][, options][, callback])`, as options and that callback. */
function toOptions(args) {
  const { URL, urlToHttpOptions } = require('url');
  const toFields = (part) => (typeof part === 'string' || part instanceof URL ? urlToHttpOptions(typeof part === 'string' ? new URL(part) : part) : part);
  return [Object.assign({}, ...args.filter((part) => typeof part !== 'function').map(toFields)), args.find((part) => typeof part === 'function')];
}

function chooseAgent({ agent, createConnection }, usual) {
  if (agent === false) return new usual.constructor();
  if (agent != null && typeof agent.addRequest !== 'function') throw invalidType('options.agent', 'one of Agent-like Object, undefined, or false', agent);
  const chosen = agent ?? (createConnection ? null : usual);
  if (chosen === usual) refuseProxyOfEnvironment();
  return chosen;
}

function setFirstHeaders(request, { headers, auth, setDefaultHeaders = true, setHost = setDefaultHeaders }, hostHeader) {
  if (!setDefaultHeaders) request._removed = new Set(DEFAULT_HEADERS);
  forEachHeader(headers ?? {}, (name, value) => request[Array.isArray(headers) ? 'appendHeader' : 'setHeader'](name, value));
  // An agent takes the name for TLS from the first of a list's.
  if (Array.isArray(headers)) request._firstHost = [request.getHeader('host')].flat()[0];
  if (setHost && !request.hasHeader('host')) request.setHeader('Host', hostHeader);
  if (auth && !request.hasHeader('authorization')) request.setHeader('Authorization', `Basic ${Buffer.from(auth).toString('base64')}`);
}

function connectWithoutAgent(request, options) {
  let isDone = false;
  const done = (error, socket) => {
    if (isDone) return;
    isDone = true;
    request.onSocket(error ? undefined : socket, error);
  };
  try {
    const socket = options.createConnection({ ...options, path: options.socketPath, signal: undefined, encoding: null }, done);
    if (socket) done(null, socket);
  } catch (error) {
    done(error);
  }
}

function ClientRequest(...args) {
  OutgoingMessage.call(this);
  this._context = binding('loop').getContext();
  const [options, callback] = toOptions(args);
  const usual = options._defaultAgent ?? require('http').globalAgent;
  const agent = chooseAgent(options, usual);
  const protocol = options.protocol || usual.protocol;
  const expected = agent?.protocol ?? usual.protocol;
  if (protocol !== expected) throw coded(TypeError, 'ERR_INVALID_PROTOCOL', `Protocol "${protocol}" not supported. Expected "${expected}"`);
  for (const name of ['hostname', 'host']) {
    if (typeof (options[name] ?? '') !== 'string') throw invalidType(`options.${name}`, 'of type string or one of undefined or null', options[name]);
  }
  checkType(options.method ?? '', 'options.method', 'string');
  const method = options.method || 'GET';
  validateHeaderName(method, 'Method');
  const defaultPort = options.defaultPort || agent?.defaultPort || usual.defaultPort;
  const host = options.hostname || options.host || 'localhost';
  const port = options.port || defaultPort;
  Object.assign(this, { agent, protocol, host, path: options.path || '/', method: method.toUpperCase() }, readMessageOptions(options));
  Object.assign(this, { res: null, aborted: false, reusedSocket: false });
  this.timeout = options.timeout ?? agent?.options?.timeout;
  if (options.timeout !== undefined && checkType(options.timeout, 'timeout', 'number') < 0) throw outOfRange('timeout', 'a non-negative finite number', options.timeout);
  this.useChunkedEncodingByDefault = !BODILESS.includes(this.method);
  this.shouldKeepAlive = Boolean(agent?.keepAlive || Number.isFinite(agent?.maxSockets));
  if (callback) this.once('response', callback);
  setFirstHeaders(this, options, `${/:.*:/.test(host) && host[0] !== '[' ? `[${host}]` : host}${+port === +defaultPort ? '' : `:${port}`}`);
  if (this.hasHeader('expect')) this.flushHeaders();
  if (options.signal) this.once('close', onAbort(options.signal, (error) => this.destroy(error)));
  if (agent) agent.addRequest(this, { ...options, host, port });
  else connectWithoutAgent(this, { ...options, host, port });
  activeChannels.get('http.client.request.created')?.publish({ request: this });
}

function emitError(request, error) {
  activeChannels.get('http.client.request.error')?.publish({ request, error });
  request.emit('error', error);
}

/** One request's use of a socket. It is the parser's sink. */
class Exchange {
  keepsAlive = false;
  hasFailed = false;
  hasTimedOut = false;

  constructor(request, socket) {
    this.request = request;
    this.socket = socket;
    this.parser = new Parser(RESPONSE, request, this);
    this.listeners = {
      data: (bytes) => this.parser.feed(bytes),
      drain: () => request._drained(),
      timeout: () => this.onTimeout(),
      error: (error) => this.fail(error),
      end: () => {
        this.parser.finish();
        socket.destroy();
      },
      close: () => this.onClose(),
    };
    for (const [name, listener] of Object.entries(this.listeners)) {
      // The socket may have been opened for another request, whose AsyncLocalStorage is not this one's.
      this.listeners[name] = (value) => {
        binding('loop').setContext(request._context);
        listener(value);
      };
      socket.on(name, this.listeners[name]);
    }
  }

  detach() {
    for (const name of Object.keys(this.listeners)) this.socket.off(name, this.listeners[name]);
    this.socket._httpMessage = null;
  }

  fail(error) {
    if (this.hasFailed) return;
    this.hasFailed = true;
    emitError(this.request, error);
  }

  onError(error) {
    this.socket.destroy();
    this.fail(error);
  }

  onTimeout() {
    const isFirst = !this.hasTimedOut;
    this.hasTimedOut = true;
    if (isFirst) this.request.emit('timeout');
    this.request.res?.emit('timeout');
  }

  onHead(head) {
    const { request, socket } = this;
    const status = head.first;
    if (request.res) {
      // Nothing asked for this response.
      this.parser.stop();
      return void socket.destroy();
    }
    const response = Object.assign(parts.head(new IncomingMessage(socket), head, request), { statusCode: status, statusMessage: head.second, req: request });
    if (status >= 100 && status < 200 && status !== 101) {
      if (status === 100) request.emit('continue');
      request.emit('information', response);
      return NO_BODY;
    }
    request.res = response;
    response.upgrade = (status === 101 && head.upgrades) || request.method === 'CONNECT';
    if (response.upgrade) return UPGRADED;
    this.keepsAlive = head.keepsAlive && !request._last && status !== 101;
    request.shouldKeepAlive &&= head.keepsAlive;
    activeChannels.get('http.client.response.finish')?.publish({ request, response });
    response.on('end', () => this.release());
    if (request.destroyed || !request.emit('response', response)) response._dump();
    return request.method === 'HEAD' || status === 101 || status === 204 || status === 304 ? NO_BODY : undefined;
  }

  onBody(bytes) {
    parts.body(this.request.res, bytes, this.socket);
  }

  onEnd(trailers) {
    if (this.request.res) parts.end(this.request.res, trailers);
    if (this.request.res?.upgrade) return;
    // What follows is some other protocol, although the server has not said which.
    if (this.request.res?.statusCode === 101) this.parser.stop();
    this.socket.resume();
  }

  onUpgrade(rest) {
    const { request, socket } = this;
    this.detach();
    socket.emit('agentRemove');
    socket.readableFlowing = null;
    if (!request.emit(request.method === 'CONNECT' ? 'connect' : 'upgrade', request.res, socket, rest)) socket.destroy();
    request._close();
  }

  /** The response has been read. */
  release() {
    const { request, socket } = this;
    // What has come after the response would be taken for the start of the next.
    if (!this.keepsAlive || !this.parser.isBetweenMessages) return socket.destroySoon ? socket.destroySoon() : socket.end();
    if (!request.writableFinished) return request.once('finish', () => this.release());
    if (socket.destroyed) return undefined;
    this.detach();
    // With no agent, nothing else would hear of an error on a socket that the program keeps.
    if (!request.agent && socket.listenerCount('error') === 0) socket.on('error', () => {});
    request.destroyed = true;
    request.res.socket = null;
    socket._keepAliveHint = request.res.headers['keep-alive'];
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
  get path() {
    return this._path;
  },
  set path(value) {
    const path = `${value}`;
    if (/[^\x21-\xff]/.test(path)) throw coded(TypeError, 'ERR_UNESCAPED_CHARACTERS', 'Request path contains unescaped characters');
    this._path = path;
  },
  write(chunk, encoding, callback) {
    // Without framing, a server would take the body of a GET for another request.
    if (!this._header && chunk?.length > 0 && this.method !== 'CONNECT' && !this.hasHeader('upgrade')) this.useChunkedEncodingByDefault = true;
    return OutgoingMessage.prototype.write.call(this, chunk, encoding, callback);
  },
  setTimeout(delay, callback) {
    // Its socket may serve another request by now.
    if (this.destroyed) return this;
    if (callback) this.on('timeout', callback);
    // Until it has connected, the option `timeout` holds.
    whenSocket(this, (socket) => (socket.connecting ? socket.once('connect', () => socket.setTimeout(delay)) : socket.setTimeout(delay)));
    return this;
  },
  clearTimeout(callback) {
    this.setTimeout(0);
    if (callback) this.off('timeout', callback);
  },
  _implicitHeader() {
    validateHeaderName(this.method, 'Method');
    this._storeHeader(`${this.method} ${this.path} HTTP/1.1\r\n`);
    activeChannels.get('http.client.request.start')?.publish({ request: this });
  },
  onSocket(socket, error) {
    // It may fail before the next tick.
    const exchange = socket && new Exchange(this, socket);
    nextTick(() => {
      binding('loop').setContext(this._context);
      if (!socket || this.destroyed) {
        exchange?.detach();
        // An error may be on its way already.
        if (socket?.errored) socket.on('error', () => {});
        error ??= socket?.errored ?? undefined;
        // A connection that the request has not used is as good as any.
        if (this.agent?.keepAlive && socket?.writable && !socket.connecting) socket.emit('free');
        else socket?.destroy();
        if (!exchange?.hasFailed && (error || !this.aborted)) emitError(this, error ?? this.errored ?? connectionReset('socket hang up'));
        return this._close();
      }
      socket._httpMessage = this;
      this.socket = socket;
      if (this.timeout !== undefined || this.reusedSocket) socket.setTimeout?.(this.timeout ?? 0);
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
