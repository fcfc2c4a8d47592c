// `tls.Server`.
'use strict';

const { checkType, coded, defineMissing, inherit } = require('internal/errors');
const { Server: NetServer } = require('internal/net/server');
const { contextOf, readProtocols, toContext } = require('internal/tls/context');
const { TLSSocket, refuseListener } = require('internal/tls/socket');

const HANDSHAKE_TIMEOUT = 120000;

function Server(options, onConnection) {
  if (!(this instanceof Server)) return new Server(options, onConnection);
  if (typeof options === 'function') [options, onConnection] = [undefined, options];
  options = checkType(options ?? {}, 'options', 'object');
  NetServer.call(this, options);
  for (const name of ['SNICallback', 'ALPNCallback']) if (options[name]) checkType(options[name], `options.${name}`, 'function');
  this.requestCert = Boolean(options.requestCert);
  this.rejectUnauthorized = options.rejectUnauthorized !== false;
  this.ALPNCallback = options.ALPNCallback;
  this.ALPNProtocols = options.ALPNProtocols && readProtocols(options);
  this._SNICallback = options.SNICallback;
  /** What `addContext` has added, the newest first. */
  this._contexts = [];
  this._handshakeTimeout = checkType(options.handshakeTimeout || HANDSHAKE_TIMEOUT, 'options.handshakeTimeout', 'number');
  this.setSecureContext(options);
  this.on('newListener', refuseListener).on('connection', (inner) => shakeHands(this, inner));
  if (onConnection) this.on('secureConnection', onConnection);
}

function shakeHands(server, inner) {
  const { requestCert, rejectUnauthorized, ALPNProtocols, ALPNCallback, highWaterMark, _contexts: contexts } = server;
  const byPattern = (name, callback) => callback(null, contexts.find(({ pattern }) => pattern.test(name))?.context);
  const SNICallback = server._SNICallback || (contexts.length > 0 ? byPattern : undefined);
  const options = { requestCert, rejectUnauthorized, ALPNProtocols, ALPNCallback, SNICallback, highWaterMark };
  const socket = new TLSSocket(inner, { ...options, secureContext: server._context, isServer: true });
  socket.server = server;
  if (server.listenerCount('keylog') > 0) socket.on('keylog', (line) => server.emit('keylog', line, socket));
  const fail = (error) => server.emit('tlsClientError', error, socket);
  const expire = () => socket.destroy(coded(Error, 'ERR_TLS_HANDSHAKE_TIMEOUT', 'TLS handshake timeout'));
  const timer = require('timers').setTimeout(expire, server._handshakeTimeout).unref();
  socket.on('error', fail).once('close', () => timer.close()).once('secure', () => {
    timer.close();
    if (server.pauseOnConnect) socket.pause();
    // As in Node, what a client does wrong later on does not end a process that has no listener for it.
    server.emit('secureConnection', socket.off('error', fail).on('error', () => {}));
  });
}

inherit(Server, NetServer, {
  setSecureContext(options) {
    this._context = contextOf({ __proto__: checkType(options, 'options', 'object'), honorCipherOrder: options.honorCipherOrder ?? true });
  },
  addContext(hostname, context) {
    if (!hostname) throw coded(Error, 'ERR_TLS_REQUIRED_SERVER_NAME', '"servername" is required parameter for Server.addContext');
    const pattern = new RegExp(`^${hostname.split('*').map((part) => RegExp.escape(part)).join('[^.]*')}$`, 'i');
    this._contexts.unshift({ pattern, context: toContext(context) });
  },
});
defineMissing(Server.prototype, 'tls.Server', 'getTicketKeys setTicketKeys');

exports.Server = Server;
