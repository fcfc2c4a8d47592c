// HTTP over TLS.
'use strict';

const { Buffer } = require('buffer');
const http = require('http');
const tls = require('tls');
const { checkType, inherit } = require('internal/errors');
const { toOptions } = require('internal/http/client');
const { members, serve } = require('internal/http/server');
const { SECURITY_OPTIONS, SecureContext, rejectsUnauthorized } = require('internal/tls/context');

const identities = new WeakMap();
let lastIdentity = 0;

/** A value for JSON, which differs for options that differ. */
function toKey(value) {
  if (typeof value === 'function' || value instanceof SecureContext) {
    if (!identities.has(value)) identities.set(value, ++lastIdentity);
    return identities.get(value);
  }
  if (Array.isArray(value)) return value.map(toKey);
  if (value?.buf !== undefined) return { buf: toKey(value.buf), passphrase: value.passphrase };
  return ArrayBuffer.isView(value) ? [Buffer.from(value.buffer, value.byteOffset, value.byteLength).toString('latin1')] : value;
}

function Server(options, onRequest) {
  if (!(this instanceof Server)) return new Server(options, onRequest);
  if (typeof options === 'function') [options, onRequest] = [undefined, options];
  const { noDelay = true, ALPNCallback, ALPNProtocols = ALPNCallback ? undefined : ['http/1.1'] } = checkType(options ?? {}, 'options', 'object');
  tls.Server.call(this, { ...options, noDelay, ALPNProtocols, allowHalfOpen: true, pauseOnConnect: false });
  serve(this, 'secureConnection', options ?? {}, onRequest);
  this.on('tlsClientError', (error, socket) => this.emit('clientError', error, socket));
}
inherit(Server, tls.Server, members);

function Agent(options) {
  if (!(this instanceof Agent)) return new Agent(options);
  http.Agent.call(this, options);
  this.defaultPort = options?.defaultPort ?? 443;
  this.protocol = options?.protocol ?? 'https:';
}

inherit(Agent, http.Agent, {
  createConnection(...args) {
    const socket = tls.connect(...args.filter((part) => typeof part !== 'function'));
    if (this.listenerCount('keylog') > 0) socket.on('keylog', (line) => this.emit('keylog', line, socket));
    return socket;
  },
  /** A connection is reused only by a request that would have made the same one. */
  getName(options = {}) {
    const servername = options.servername ?? options.host ?? 'localhost';
    const security = [rejectsUnauthorized(options), ...SECURITY_OPTIONS.map((name) => toKey(name === 'servername' ? servername : options[name]))];
    return `${http.Agent.prototype.getName(options)}:${JSON.stringify(security)}`;
  },
});

function request(...args) {
  const [options, callback] = toOptions(args);
  return new http.ClientRequest({ ...options, _defaultAgent: exports.globalAgent }, callback);
}

Object.assign(exports, {
  Agent, Server, request,
  globalAgent: new Agent({ keepAlive: true, timeout: 5000 }),
  createServer: (options, onRequest) => new Server(options, onRequest),
  get: (...args) => request(...args).end(),
});
