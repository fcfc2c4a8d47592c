// `tls.TLSSocket`: TLS over any stream.
//
// The handshake succeeds whatever the peer's certificate is worth, and then `#judge` decides. Until it has accepted the
// peer, nothing that the program wrote is sent, and nothing that came is delivered.
'use strict';

const { nextTick } = binding('loop');
const { family } = binding('net');
const native = binding('tls');
const { Buffer } = require('buffer');
const { activeChannels } = require('internal/diagnostics/active');
const { checkInteger, checkType, coded, defineMissing, invalidType, invalidValue, notImplemented } = require('internal/errors');
const { connectionReset } = require('internal/http/names');
const { Socket, connect: connectPlainly, toOptions } = require('internal/net/socket');
const { describePath } = require('internal/tls/certificate');
const { SUITES } = require('internal/tls/ciphers');
const { SecureContext, contextOf, readProtocols, rejectsUnauthorized, toContext } = require('internal/tls/context');

const keyLogFile = binding('process').option('tls-keylog');
const NOTHING = Buffer.alloc(0);
/** More than rustls takes for a hello. */
const LONGEST_HELLO = 1 << 17;
const PROBLEMS = {
  CERT_HAS_EXPIRED: 'certificate has expired',
  CERT_NOT_YET_VALID: 'certificate is not yet valid',
  CERT_SIGNATURE_FAILURE: 'certificate signature failure',
  DEPTH_ZERO_SELF_SIGNED_CERT: 'self-signed certificate',
  INVALID_CA: 'invalid CA certificate',
  INVALID_PURPOSE: 'unsuitable certificate purpose',
  PATH_LENGTH_EXCEEDED: 'path length constraint exceeded',
  SELF_SIGNED_CERT_IN_CHAIN: 'self-signed certificate in certificate chain',
  UNABLE_TO_GET_ISSUER_CERT: 'unable to get issuer certificate',
  UNABLE_TO_GET_ISSUER_CERT_LOCALLY: 'unable to get local issuer certificate',
  UNABLE_TO_VERIFY_LEAF_SIGNATURE: 'unable to verify the first certificate',
};
/** Node has no codes for these. */
const OTHER_PROBLEMS = {
  EXCLUDED_VIOLATION: 'excluded subtree violation',
  KEYUSAGE_NO_CERTSIGN: 'key usage does not include certificate signing',
  PERMITTED_VIOLATION: 'permitted subtree violation',
  UNHANDLED_CRITICAL_EXTENSION: 'unhandled critical extension',
  UNSUPPORTED_CONSTRAINT_SYNTAX: 'unsupported or invalid name constraint syntax',
  UNSUPPORTED_CONSTRAINT_TYPE: 'unsupported name constraint type',
  UNSUPPORTED_NAME_SYNTAX: 'unsupported or invalid name syntax',
};
/** OpenSSL names an alert by the version that brought it. That is TLS 1.0 for those not here. */
const ALERT_VERSIONS = { HANDSHAKE_FAILURE: 'SSL/TLS', BAD_CERTIFICATE: 'SSL/TLS', ILLEGAL_PARAMETER: 'SSL/TLS', CERTIFICATE_REQUIRED: 'TLSV13' };
let hasWarned = false;

const toBytes = (chunk, encoding) => (typeof chunk === 'string' ? Buffer.from(chunk, encoding) : chunk);
const trustError = (name) => Object.assign(new Error(PROBLEMS[name] ?? OTHER_PROBLEMS[name]), { code: name in PROBLEMS ? name : 'UNSPECIFIED' });

/** From the binding's `NAME: message`. As in Node, a failure that a write was waiting on is that write's. */
function protocolError(text, isWriting) {
  const [, name, message] = /^(.*?): (.*)$/s.exec(text);
  const alert = /^ALERT_(\w+)/.exec(name)?.[1].replace(/(?<=[a-z])(?=[A-Z])/g, '_').toUpperCase();
  const code = `ERR_SSL_${alert ? `${ALERT_VERSIONS[alert] ?? 'TLSV1'}_ALERT_${alert}` : name}`;
  const reason = code.slice('ERR_SSL_'.length).toLowerCase().replaceAll('_', ' ');
  return Object.assign(new Error(`SSL routines::${reason}: ${message}`), { library: 'SSL routines', reason, code: isWriting ? 'EPROTO' : code });
}

/** A listener that would wait for ever is refused. */
function refuseListener(name) {
  if (name === 'OCSPRequest') throw notImplemented(`The TLS event '${name}'`);
}

class TLSSocket extends Socket {
  encrypted = true;
  authorized = false;
  authorizationError = null;
  alpnProtocol = null;
  servername = null;
  #options;
  #context;
  #settings;
  #rejects;
  #session;
  /** While a server chooses its context: the reader of the client's hello, and the bytes that have come. */
  #hello;
  #early = NOTHING;
  #facts;
  #isAccepted = false;
  /** All that the program wrote has been sent. */
  #isEnding = false;
  /** A write or an end that waits until the peer has been judged. */
  #waiting;

  constructor(given, options = {}) {
    const inner = given ?? new Socket();
    const { highWaterMark, onread, signal, isServer, servername, requestCert, SNICallback, ALPNCallback } = options;
    const context = contextOf(options);
    const protocols = readProtocols(options);
    if (isServer && SNICallback) checkType(SNICallback, 'options.SNICallback', 'function');
    super({ allowHalfOpen: given && !options._isUnderTls ? given.allowHalfOpen : Boolean(options.allowHalfOpen), highWaterMark, onread, signal });
    this.#options = options;
    this.#context = context;
    this.#rejects = rejectsUnauthorized(options);
    this.#settings = { ...context._restrictions, isServer, protocols, servername: servername || '', requestsCertificate: isServer && requestCert };
    this.#settings.requiresCertificate = this.#settings.requestsCertificate && this.#rejects;
    this._inner = inner;
    this._host = inner._host;
    this.connecting = Boolean(inner.connecting);
    this.on('newListener', refuseListener);
    this.#listen(inner);
    if (isServer && (SNICallback || ALPNCallback)) this.#hello = native.awaitHello();
    else if (inner.pending && !inner.destroyed) inner.prependOnceListener('connect', () => this.#open());
    else this.#open();
  }

  #listen(inner) {
    const hangUp = () => {
      const message = this.#options.isServer ? 'socket hang up' : 'Client network socket disconnected before secure TLS connection was established';
      const { path, host, port, localAddress } = this.#options;
      this.destroy(Object.assign(connectionReset(message), !this.#options.isServer && { path, host, port, localAddress }));
    };
    inner.allowHalfOpen = true;
    inner.on('data', (bytes) => (this.#session ? this.#receive(bytes) : this.#readHello(bytes)));
    // A peer that has said all it had to may be gone before our last record reaches it.
    inner.on('error', (error) => this.destroy(this.#isEnding && this.readableEnded && error.code === 'EPIPE' ? undefined : error));
    inner.on('lookup', (...args) => this.emit('lookup', ...args));
    inner.on('connect', () => Object.assign(this, { connecting: false }).emit('connect'));
    inner.on('end', () => (this.#isAccepted ? this.#end() : hangUp()));
    inner.on('close', () => (this._readableState.ended && !this.readableEnded ? this.once('end', () => this.destroy()) : this.destroy()));
    if (inner.destroyed) nextTick(hangUp);
    inner.resume();
  }

  #open() {
    const { obstacle } = this.#settings;
    const session = obstacle ? undefined : native.open(this.#context._native, this.#settings);
    if (typeof session !== 'object') return nextTick(() => this.destroy(obstacle ? obstacle() : protocolError(session)));
    this.#session = session;
    this.#send(NOTHING, false);
    const early = this.#early;
    this.#early = NOTHING;
    return early.length > 0 && this.#receive(early);
  }

  #readHello(bytes) {
    this.#early = Buffer.concat([this.#early, bytes]);
    if (this.#early.length > LONGEST_HELLO) return void this.destroy(protocolError('EXCESSIVE_MESSAGE_SIZE: the hello is too long'));
    const hello = this.#hello && native.readHello(this.#hello, bytes);
    if (!hello) return undefined;
    const [servername, protocols] = hello;
    const { SNICallback, ALPNCallback } = this.#options;
    this.#hello = undefined;
    this.servername = servername || false;
    let isAnswered = false;
    const proceed = (error, context) => {
      if (isAnswered) return void this.destroy(coded(Error, 'ERR_MULTIPLE_CALLBACK', 'Callback called multiple times'));
      isAnswered = true;
      if (error || this.destroyed) return void this.destroy(error);
      if (context && !(context instanceof SecureContext)) return void this.destroy(coded(TypeError, 'ERR_TLS_INVALID_CONTEXT', 'Invalid SNI context'));
      // The restrictions stay those of the server.
      if (context) this.#context = context;
      if (protocols && ALPNCallback) this.#chooseProtocol(protocols);
      return this.destroyed || this.#open();
    };
    return servername && SNICallback ? SNICallback.call(this, servername, proceed) : proceed();
  }

  #chooseProtocol(protocols) {
    const choice = this.#options.ALPNCallback.call(this, { servername: this.servername, protocols });
    if (choice !== undefined && !protocols.includes(choice)) {
      this.destroy(coded(TypeError, 'ERR_TLS_ALPN_CALLBACK_INVALID_RESULT', `ALPN callback returned a value (${choice}) that did not match any of the client's offered protocols`));
    }
    // No client can offer the empty name, so with that alone the handshake fails with the right alert.
    this.#settings.protocols = [Buffer.from(`${choice ?? ''}`)];
  }

  #send(bytes, ends, callback) {
    const records = native.encrypt(this.#session, bytes, ends);
    this._bytesDispatched += bytes.length;
    this._touch();
    if (records.length > 0 && this._inner.writable) this._inner.write(records, callback);
    else callback?.(bytes.length > 0 ? coded(Error, 'EPIPE', 'The stream under this TLS socket has ended') : undefined);
  }

  #end() {
    this.push(null);
    this.read(0);
  }

  #receive(bytes) {
    if (this.destroyed) return;
    const logsKeys = !this.#facts && (keyLogFile !== undefined || this.listenerCount('keylog') > 0);
    const [plain, state, keyLines] = native.decrypt(this.#session, bytes, logsKeys);
    for (const line of keyLines) this.#logKey(line);
    const hasFailed = !['handshaking', 'open', 'ended'].includes(state);
    // The last messages of the handshake, which may have a client's certificate, go only to a peer that is accepted.
    if (!hasFailed && state !== 'handshaking' && !this.#facts) this.#judge();
    else this.#send(NOTHING, false);
    if (hasFailed) return void this.destroy(protocolError(state, this.#waiting !== undefined));
    if (this.destroyed || !this.#isAccepted) return;
    this.bytesRead += plain.length;
    if (plain.length > 0 && !this.push(plain)) this._inner.pause();
    if (state === 'ended') this.#end();
  }

  #logKey(line) {
    if (keyLogFile !== undefined) require('fs').appendFileSync(keyLogFile, line, { mode: 0o600 });
    this.emit('keylog', line);
  }

  /** What is wrong with the peer, if anything is. */
  #findFault(problem) {
    if (problem) return trustError(problem);
    const { isServer, servername, host, checkServerIdentity } = this.#options;
    if (isServer) return undefined;
    const check = checkServerIdentity ?? require('tls').checkServerIdentity;
    try {
      return check(servername || host || this._inner._host || 'localhost', this.getPeerCertificate(true));
    } catch (error) {
      this.destroy();
      throw error;
    }
  }

  #judge() {
    const [version, suite, protocol, servername, problem, path, sentCount] = native.describe(this.#session);
    const { isServer, requestCert } = this.#options;
    this.#facts = { version: version.replace('_', '.'), suite: SUITES.find((each) => each.id === suite), path, sentCount };
    this.alpnProtocol = protocol || false;
    this.servername = servername || this.#settings.servername || false;
    if (!isServer || requestCert) {
      const fault = this.#findFault(problem);
      this.authorized = !fault;
      this.authorizationError = fault ? fault.code || fault.message : null;
      if (fault && this.#rejects) return void this.destroy(isServer ? connectionReset('socket hang up') : fault);
    }
    this.#isAccepted = true;
    this.#send(NOTHING, false);
    this.emit('secure');
    if (!isServer) this.emit('secureConnect');
    const waiting = this.#waiting;
    this.#waiting = undefined;
    // A listener may have checked the peer for itself, and hung up.
    if (!this.destroyed) waiting?.();
    return this.read(0);
  }

  connect(...args) {
    const [options, callback] = toOptions(args);
    this.#options = { host: options.host, ...this.#options };
    this._inner.connect(options);
    this.connecting = true;
    return callback ? this.once('connect', callback) : this;
  }

  _read() {
    this._inner.resume();
  }

  _write(chunk, encoding, callback) {
    if (this.#isAccepted) return this.#send(toBytes(chunk, encoding), false, (error) => callback(error));
    this._unfinished = callback;
    this.#waiting = () => {
      this._unfinished = undefined;
      this._write(chunk, encoding, callback);
    };
    return undefined;
  }

  _writev(entries, callback) {
    this._write(Buffer.concat(entries.map(({ chunk, encoding }) => toBytes(chunk, encoding))), 'buffer', callback);
  }

  _final(callback) {
    this.#isEnding = this.#isAccepted;
    if (this.#isAccepted) this.#send(NOTHING, true, () => this._inner.end(() => callback()));
    else this.#waiting = () => this._final(callback);
  }

  _destroy(error, callback) {
    this._inner.destroy();
    super._destroy(error, callback);
  }

  getPeerCertificate(isDetailed) {
    return describePath(this.#facts?.path ?? [], isDetailed);
  }

  getCertificate() {
    const own = native.ownCertificate(this.#context._native);
    return describePath(own ? [own] : [], false);
  }

  getPeerX509Certificate() {
    const sent = this.#facts?.path.slice(0, this.#facts.sentCount) ?? [];
    return require('internal/tls/x509').fromPath(sent);
  }

  getX509Certificate() {
    const own = native.ownCertificate(this.#context._native);
    return own && require('internal/tls/x509').fromPath([own]);
  }

  /** For a server's `ALPNCallback`, which runs before the handshake has begun. */
  setKeyCert(context) {
    if (this.#session !== undefined) throw notImplemented('setKeyCert outside of ALPNCallback');
    this.#context = toContext(context);
  }

  getProtocol() {
    return this.#facts?.version ?? null;
  }

  getCipher() {
    return this.#facts && { name: this.#facts.suite.name, standardName: this.#facts.suite.standardName, version: this.#facts.version };
  }

  exportKeyingMaterial(length, label, context) {
    checkInteger(length, 'length', 1, 2 ** 32 - 1);
    if (context !== undefined && !ArrayBuffer.isView(context)) throw invalidType('context', 'an instance of Buffer, TypedArray, or DataView', context);
    if (!this.#isAccepted) throw coded(Error, 'ERR_TLS_INVALID_STATE', 'TLS socket connection must be securely established');
    return native.exportKeyingMaterial(this.#session, length, Buffer.from(checkType(label, 'label', 'string')), context);
  }

  isSessionReused() {
    return false;
  }

  /** rustls never renegotiates. */
  disableRenegotiation() {}
}
defineMissing(TLSSocket.prototype, 'tls.TLSSocket', `enableTrace getEphemeralKeyInfo getFinished getPeerFinished getSession
  getSharedSigalgs getTLSTicket renegotiate setMaxSendFragment setServername setSession`);

function warnOfVariable() {
  if (hasWarned) return;
  hasWarned = true;
  require('process').emitWarning("NODE_TLS_REJECT_UNAUTHORIZED is '0', so TLS connections do not verify certificates and are not secure.");
}

function connect(...args) {
  const [place, callback] = toOptions(args);
  const options = Object.assign(place, ...args.slice(1).filter((part) => typeof part === 'object'), { isServer: false });
  const { servername, checkServerIdentity, minDHSize = 1024 } = options;
  if (servername && family(checkType(servername, 'options.servername', 'string'))) {
    throw invalidValue('options.servername', servername, 'must not be an IP address');
  }
  if (checkServerIdentity !== undefined) checkType(checkServerIdentity, 'options.checkServerIdentity', 'function');
  // There is no such key exchange here, so the limit always holds.
  checkInteger(minDHSize, 'options.minDHSize', 1);
  if (!('rejectUnauthorized' in options) && !rejectsUnauthorized(options)) warnOfVariable();
  // Options that cannot be met are found before there is a connection to leave behind.
  options.secureContext = contextOf(options);
  readProtocols(options);
  options._isUnderTls = !options.socket;
  const inner = options.socket ?? connectPlainly({ ...options, timeout: 0, onread: undefined, signal: undefined, encoding: undefined });
  const socket = new TLSSocket(inner, options);
  if (!options.socket) activeChannels.get('net.client.socket')?.publish({ socket });
  if (options.timeout) socket.setTimeout(options.timeout);
  return callback ? socket.once('secureConnect', callback) : socket;
}

module.exports = { TLSSocket, connect, refuseListener };
