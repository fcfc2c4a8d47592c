// TLS over any stream.
'use strict';

const { getCACertificates, setDefaultCACertificates } = require('internal/tls/authorities');
const { checkServerIdentity } = require('internal/tls/certificate');
const { SUITES, defaults } = require('internal/tls/ciphers');
const { SecureContext } = require('internal/tls/context');
const { Server } = require('internal/tls/server');
const { TLSSocket, connect } = require('internal/tls/socket');

// A program may assign to the defaults, so they live on the object that it sees.
module.exports = Object.assign(defaults, {
  SecureContext, Server, TLSSocket, checkServerIdentity, connect, getCACertificates, setDefaultCACertificates,
  createServer: (options, onConnection) => new Server(options, onConnection),
  createSecureContext: (options) => new SecureContext(options ?? {}),
  getCiphers: () => SUITES.map((suite) => suite.name.toLowerCase()).sort(),
  getCertificateCompressionAlgorithms: () => [],
});
Object.defineProperty(module.exports, 'rootCertificates', { enumerable: true, get: () => getCACertificates('bundled') });
