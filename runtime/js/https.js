// HTTP over TLS.
'use strict';

const http = require('http');
const tls = require('tls');
const { inherit } = require('internal/errors');
const { toOptions } = require('internal/http/client');
const { members, serve } = require('internal/http/server');

/** A connection is reused only by a request that would have trusted it. */
const TRUST = ['ca', 'cert', 'key', 'servername', 'rejectUnauthorized', 'minVersion', 'maxVersion'];
const identities = new WeakMap();
let lastIdentity = 0;

function identityOf(object) {
  if (object && !identities.has(object)) identities.set(object, ++lastIdentity);
  return identities.get(object);
}

function Server(options, onRequest) {
  if (!(this instanceof Server)) return new Server(options, onRequest);
  tls.Server.call(this, { noDelay: true, ALPNProtocols: ['http/1.1'], ...options, allowHalfOpen: true });
  serve(this, 'secureConnection', options, onRequest);
  this.on('tlsClientError', (error, socket) => this.emit('clientError', error, socket));
}
inherit(Server, tls.Server, members);

function Agent(options) {
  if (!(this instanceof Agent)) return new Agent(options);
  http.Agent.call(this, options);
  Object.assign(this, { defaultPort: 443, protocol: 'https:' });
}

inherit(Agent, http.Agent, {
  createConnection: (options) => tls.connect(options),
  getName: (options = {}) => [
    http.Agent.prototype.getName(options), ...TRUST.map((name) => options[name]), identityOf(options.checkServerIdentity), identityOf(options.secureContext),
  ].join(':'),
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
