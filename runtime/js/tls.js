// TLS over any stream.
'use strict';

const { family } = binding('net');
const native = binding('tls');
const { Buffer } = require('buffer');
const { coded, defineMissing, inherit, notImplemented } = require('internal/errors');
const { connectionReset } = require('internal/http/names');
const { Server: NetServer } = require('internal/net/server');
const { Socket, connect: connectPlainly, toOptions } = require('internal/net/socket');

const NOTHING = Buffer.alloc(0);
const HANDSHAKE_TIMEOUT = 120000;
const UNSUPPORTED = ['pfx', 'passphrase', 'SNICallback', 'ALPNCallback', 'pskCallback', 'crl'];
const PROBLEMS = {
  DEPTH_ZERO_SELF_SIGNED_CERT: 'self-signed certificate', CERT_HAS_EXPIRED: 'certificate has expired',
  CERT_NOT_YET_VALID: 'certificate is not yet valid', UNABLE_TO_VERIFY_LEAF_SIGNATURE: 'unable to verify the first certificate',
  UNABLE_TO_GET_ISSUER_CERT: 'unable to get issuer certificate',
};

function createContext(given, isServer) {
  const options = { ...given.secureContext?.options, ...given };
  const unsupported = UNSUPPORTED.find((name) => options[name]);
  if (unsupported) throw notImplemented(`The TLS option '${unsupported}'`);
  const pem = (parts) => [parts ?? []].flat().map((part) => `${Buffer.from(part.pem ?? part)}\n`).join('');
  const protocols = Array.isArray(options.ALPNProtocols) ? options.ALPNProtocols : [];
  return native.createContext(isServer, pem(options.key), pem(options.cert), pem(options.ca), protocols, options.requestCert, options.minVersion, options.maxVersion);
}

function toCertificate([raw, subject, issuer, names, from, to]) {
  const fields = (name) => Object.fromEntries(name.split(/(?<!\\),/).reverse().map((part) => part.replace(/\\(.)/g, '$1').split(/=(.*)/s)));
  const digest = (hash) => require('crypto').hash(hash, raw).toUpperCase().replace(/..(?!$)/g, '$&:');
  // A name that has a comma in it must not read as two.
  const subjectaltname = names.map((name) => (/[,"]/.test(name) ? JSON.stringify(name).replaceAll(',', '\\u002c') : name)).join(', ') || undefined;
  const [valid_from, valid_to] = [from, to].map((time) => new Date(time).toUTCString());
  return { subject: fields(subject), issuer: fields(issuer), subjectaltname, valid_from, valid_to, fingerprint: digest('sha1'), fingerprint256: digest('sha256'), raw };
}

function checkServerIdentity(hostname, certificate) {
  const names = certificate.subjectaltname?.split(', ') ?? [];
  const valuesOf = (kind) => names.filter((name) => name.startsWith(kind)).map((name) => name.slice(kind.length));
  const host = hostname.toLowerCase().replace(/\.$/, '');
  const matches = (pattern) => pattern === host || (/^\*\.[^.]+\./.test(pattern) && host.replace(/^[^.]+/, '*') === pattern);
  const domains = valuesOf('DNS:').length > 0 ? valuesOf('DNS:') : [certificate.subject?.CN ?? ''];
  if (family(host) ? valuesOf('IP Address:').includes(host) : domains.some((name) => matches(name.toLowerCase()))) return undefined;
  const reason = `Host: ${host}. is not in the cert's altnames: ${certificate.subjectaltname ?? ''}`;
  const error = coded(Error, 'ERR_TLS_CERT_ALTNAME_INVALID', `Hostname/IP does not match certificate's altnames: ${reason}`);
  return Object.assign(error, { reason, host, cert: certificate });
}

class TLSSocket extends Socket {
  encrypted = true;
  authorized = false;
  authorizationError = null;
  #options;
  #session;
  #facts;
  #hostname;
  /** A write or an end that waits until the peer has been judged. */
  #waiting;

  constructor(inner, options = {}) {
    super({ allowHalfOpen: options.allowHalfOpen ?? inner.allowHalfOpen });
    [this.#options, this._inner, this.connecting] = [options, inner, Boolean(inner.connecting)];
    this.#hostname = options.servername || options.host || 'localhost';
    this.#session = native.open(options._context ?? createContext(options, Boolean(options.isServer)), this.#hostname);
    inner.allowHalfOpen = true;
    inner.on('data', (bytes) => this.#receive(bytes)).on('error', (error) => this.destroy(error));
    inner.on('connect', () => Object.assign(this, { connecting: false }).emit('connect'));
    const hungUp = () => this.destroy(connectionReset('Client network socket disconnected before secure TLS connection was established'));
    inner.on('end', () => (this.#facts ? this.#end() : hungUp()));
    inner.on('close', () => (this._readableState.ended && !this.readableEnded ? this.once('end', () => this.destroy()) : this.destroy()));
    this.#send(NOTHING, false);
  }

  #send(bytes, ends, callback) {
    const records = native.encrypt(this.#session, bytes, ends);
    this._bytesDispatched += bytes.length;
    this._touch();
    if (records.length > 0 && this._inner.writable) this._inner.write(records, callback);
    else callback?.();
  }

  #end() {
    this.push(null);
    this.read(0);
  }

  #receive(bytes) {
    if (this.destroyed) return;
    const [plain, state] = native.decrypt(this.#session, bytes);
    this.#send(NOTHING, false);
    if (!['handshaking', 'open', 'ended'].includes(state)) return void this.destroy(Object.assign(new Error(state), { code: 'EPROTO' }));
    if (state !== 'handshaking' && !this.#facts) this.#judge();
    if (this.destroyed) return;
    this.bytesRead += plain.length;
    if (plain.length > 0 && !this.push(plain)) this._inner.pause();
    if (state === 'ended') this.#end();
  }

  #judge() {
    const [version, cipher, protocol, servername, problem, certificate] = native.describe(this.#session);
    const { isServer, requestCert, rejectUnauthorized, checkServerIdentity: check = checkServerIdentity } = this.#options;
    this.#facts = { version: version.replace('_', '.'), cipher: cipher.replace('TLS13', 'TLS'), certificate };
    Object.assign(this, { alpnProtocol: protocol || false, servername: servername || this.#options.servername || false });
    let error = problem ? Object.assign(new Error(PROBLEMS[problem]), { code: problem }) : undefined;
    if (!isServer) error ??= check(this.#hostname, this.getPeerCertificate());
    [this.authorized, this.authorizationError] = [!error, error?.code ?? null];
    const insists = rejectUnauthorized ?? (isServer || binding('process').getEnv('NODE_TLS_REJECT_UNAUTHORIZED') !== '0');
    if (error && insists && (!isServer || requestCert)) return void this.destroy(error);
    this.emit('secure');
    if (!isServer) this.emit('secureConnect');
    this.#waiting?.();
    return this.read(0);
  }

  _read() {
    this._inner.resume();
  }

  _write(chunk, encoding, callback) {
    if (this.#facts) this.#send(typeof chunk === 'string' ? Buffer.from(chunk, encoding) : chunk, false, callback);
    else this.#waiting = () => this._write(chunk, encoding, callback);
  }

  _writev(entries, callback) {
    this._write(Buffer.concat(entries.map(({ chunk, encoding }) => (typeof chunk === 'string' ? Buffer.from(chunk, encoding) : chunk))), 'buffer', callback);
  }

  _final(callback) {
    if (this.#facts) this.#send(NOTHING, true, () => this._inner.end(() => callback()));
    else this.#waiting = () => this._final(callback);
  }

  _destroy(error, callback) {
    this._inner.destroy();
    super._destroy(error, callback);
  }

  getPeerCertificate() {
    return this.#facts?.certificate ? toCertificate(this.#facts.certificate) : {};
  }

  getProtocol() {
    return this.#facts?.version ?? null;
  }

  getCipher() {
    return this.#facts && { name: this.#facts.cipher, standardName: this.#facts.cipher, version: this.#facts.version };
  }
}
defineMissing(TLSSocket.prototype, 'tls.TLSSocket', 'getSession renegotiate exportKeyingMaterial getPeerX509Certificate');

function Server(options, onConnection) {
  if (!(this instanceof Server)) return new Server(options, onConnection);
  NetServer.call(this, { ...options, pauseOnConnect: false });
  this.setSecureContext(options);
  this.on('connection', (inner) => {
    const socket = new TLSSocket(inner, { ...options, _context: this._context, isServer: true });
    const fail = (error) => this.emit('tlsClientError', error, socket);
    const expire = () => socket.destroy(coded(Error, 'ERR_TLS_HANDSHAKE_TIMEOUT', 'TLS handshake timeout'));
    const timer = require('timers').setTimeout(expire, options.handshakeTimeout ?? HANDSHAKE_TIMEOUT).unref();
    socket.on('error', fail).once('close', () => timer.close()).once('secure', () => {
      timer.close();
      this.emit('secureConnection', socket.off('error', fail));
    });
  });
  if (onConnection) this.on('secureConnection', onConnection);
}

inherit(Server, NetServer, {
  setSecureContext(options) {
    this._context = createContext(options, true);
  },
});

function connect(...args) {
  const [place, callback] = toOptions(args);
  const options = Object.assign(place, ...args.slice(1).filter((part) => typeof part === 'object'));
  options._context = createContext(options, false);
  const socket = new TLSSocket(options.socket ?? connectPlainly({ ...options, timeout: 0 }), { allowHalfOpen: false, ...options });
  if (options.timeout) socket.setTimeout(options.timeout);
  return callback ? socket.once('secureConnect', callback) : socket;
}

module.exports = {
  Server, TLSSocket, checkServerIdentity, connect,
  createServer: (options, onConnection) => new Server(options, onConnection),
  createSecureContext: (options) => ({ options }),
  DEFAULT_MIN_VERSION: 'TLSv1.2',
  DEFAULT_MAX_VERSION: 'TLSv1.3',
};
defineMissing(module.exports, 'tls', 'getCiphers getCACertificates');
