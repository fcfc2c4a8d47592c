// The options of a handshake take effect, on either side.
const tls = require('tls');
const { constants } = require('crypto');
const { authority, certificate, localhost } = require('./fixtures/certificates.cjs');
const { handshake, withKey } = require('./fixtures/handshake.cjs');

const root = authority('Root');
const own = localhost(root);
const other = certificate('b.test', { issuer: root, extensions: ['subjectAltName=DNS:*.b.test'] });
const rsa = withKey('rsa:2048');
const edwards = withKey('ed25519');
const ca = [root.cert, rsa.cert, edwards.cert];
const OLD = { maxVersion: 'TLSv1.2' };
const suite = (socket) => `${socket.getProtocol()} ${socket.getCipher().name}`;
const name = (socket) => `${socket.servername} ${socket.getPeerCertificate().subject?.CN}`;
const protocol = (socket) => socket.alpnProtocol;

async function show(title, server, client, see, prepare) {
  const seen = await handshake({ ...own, ...server }, { ca, ...client }, see, prepare);
  const said = (outcome) => (/^(ERR_SSL|ERR_NOT_IMPLEMENTED|ECONNRESET|EPROTO|undefined)/.test(outcome) ? 'refused' : outcome);
  console.log(`${title}:`, seen.thrown ? `throws ${seen.thrown}` : `server ${said(seen.server)}, client ${said(seen.client)}`);
}

(async () => {
  for (const ciphers of [
    'ECDHE-ECDSA-CHACHA20-POLY1305', 'ECDHE-RSA-AES128-GCM-SHA256', 'ECDHE+AESGCM:!AES256', 'ECDHE+AESGCM:-AES256:CHACHA20:+AES128', '!AES:ALL',
    'AES128+AESGCM:CHACHA20:@STRENGTH', 'ECDHE+AESGCM,!aECDSA', 'TLS_AES_128_GCM_SHA256', 'nonsense', 'TLS_NONSENSE', 7,
  ]) await show(`ciphers ${ciphers}`, { ciphers }, OLD, suite);
  await show('ciphers of a client', {}, { ciphers: 'TLS_AES_128_GCM_SHA256' }, suite);
  await show('ciphers of 1.2 leave 1.3', { ciphers: 'ECDHE-ECDSA-CHACHA20-POLY1305' }, {}, suite);
  await show('no common cipher', { ciphers: 'TLS_AES_256_GCM_SHA384' }, { ciphers: 'TLS_AES_128_GCM_SHA256' });
  for (const honorCipherOrder of [undefined, false]) {
    await show(`honorCipherOrder ${honorCipherOrder}`, { honorCipherOrder }, { ciphers: 'TLS_AES_128_GCM_SHA256:TLS_AES_256_GCM_SHA384' }, suite);
  }
  await show('no common curve', { ecdhCurve: 'P-384' }, { ecdhCurve: 'X25519:prime256v1' });
  await show('a common curve', { ecdhCurve: 'P-384' }, { ecdhCurve: 'X25519:secp384r1' });
  await show('no such curve', { ecdhCurve: 'nonsense' }, {});
  await show('NO_TLSv1_3', {}, { secureOptions: constants.SSL_OP_NO_TLSv1_3 | constants.SSL_OP_NO_TLSv1 }, (socket) => socket.getProtocol());
  await show('maxVersion 1.1', {}, { maxVersion: 'TLSv1.1' });
  await show('TLSv1_method', {}, { secureProtocol: 'TLSv1_method' });
  await show('minVersion 1', {}, { minVersion: 'TLSv1' }, (socket) => socket.getProtocol());
  await show('minVersion 1.3', OLD, { minVersion: 'TLSv1.3' });
  await show('no such method', {}, { secureProtocol: 'SSLv3_method' });
  await show('method and version', {}, { secureProtocol: 'TLS_method', minVersion: 'TLSv1.2' });
  await show('restrictions of a context', {}, { secureContext: tls.createSecureContext({ ca, ...OLD }) }, (socket) => socket.getProtocol());
  await show('no context', {}, { secureContext: { ca } });

  console.log('inherited options:', (await handshake({ __proto__: { ...own, ...OLD } }, { ca }, (socket) => socket.getProtocol())).client);

  await show('RSA', rsa, OLD);
  await show('Ed25519', edwards, {});
  await show('two keys', { key: [rsa.key, own.key], cert: [own.cert, rsa.cert] }, { ...OLD, ciphers: 'ECDHE-RSA-AES128-GCM-SHA256' });
  await show('wrong key', { key: other.key }, {});
  await show('no certificate', { cert: 'nonsense' }, {});
  await show('needless passphrase', { passphrase: 'x' }, {});
  await show('bytes', { key: Buffer.from(own.key), cert: Buffer.from(own.cert) }, { ca: new TextEncoder().encode(root.cert) });
  for (const version of [{}, OLD]) {
    await show('client certificate', { ca, requestCert: true }, { ...other, ...version }, name);
    await show('untrusted client', { ca: rsa.cert, requestCert: true }, { ...other, ...version });
    await show('no client certificate', { ca, requestCert: true }, version);
  }

  const servername = 'x.b.test';
  const context = tls.createSecureContext(other);
  await show('no SNI for a host', {}, { host: 'localhost', family: 4 }, name);
  await show('an address as SNI', {}, { servername: '127.0.0.1' });
  await show('SNICallback', { SNICallback: (_, then) => setTimeout(then, 5, null, context) }, { servername }, name);
  await show('SNICallback declines', { SNICallback: (_, then) => then(null) }, { servername }, name);
  await show('SNICallback fails', { SNICallback: (_, then) => then(Object.assign(new Error(), { code: 'MINE' })) }, { servername });
  await show('SNICallback keeps restrictions', { minVersion: 'TLSv1.3', SNICallback: (_, then) => then(null, context) }, { servername, ...OLD });
  await show('addContext', {}, { servername }, name, (server) => server.addContext('*.b.test', other));
  await show('ALPNProtocols', { ALPNProtocols: ['b', 'a'] }, { ALPNProtocols: Buffer.from('\x01a\x01b') }, protocol);
  await show('no common protocol', { ALPNProtocols: Buffer.from('\x01a') }, { ALPNProtocols: ['b'] }, protocol);
  await show('ALPNCallback', { ALPNCallback: ({ protocols }) => protocols[1] }, { ALPNProtocols: ['a', 'b'] }, protocol);
  await show('ALPNCallback declines', { ALPNCallback: () => undefined }, { ALPNProtocols: ['a'] }, protocol);

  const pin = (_, { issuerCertificate }) => Object.assign(new Error(), { code: `PINNED_${issuerCertificate.subject.CN}` });
  await show('checkServerIdentity', {}, { checkServerIdentity: pin });
  await show('checkServerIdentity is no function', {}, { checkServerIdentity: false });
  const { server, client } = await handshake(own, { ca }, (socket) => socket.exportKeyingMaterial(16, 'label').toString('hex'));
  console.log('keying material:', server === client, server.length);

  const rich = certificate('a.test/O=One, Two/OU=x/OU=y/emailAddress=x@a.test/ST=s', {
    issuer: root,
    extensions: ['subjectAltName=DNS:a.test,IP:::1,email:x@a.test,URI:https://a.test/', 'extendedKeyUsage=serverAuth', 'authorityInfoAccess=OCSP;URI:http://a.test/'],
  });
  for (const [identity, host] of [[rich, 'a.test'], [rsa, undefined]]) {
    const seen = (await handshake(identity, { ca, servername: host }, (socket) => socket.getPeerCertificate())).client;
    const { subject, subjectaltname, infoAccess, bits, exponent, nistCurve, ext_key_usage } = seen;
    console.log(Object.keys(seen).join(), /^\w{3} [ \d]\d [\d:]{8} \d{4} GMT$/.test(seen.valid_to), seen.pubkey.length, seen.ca);
    console.log(JSON.stringify({ subject, subjectaltname, infoAccess, bits, exponent, nistCurve, ext_key_usage }));
  }

  console.log('bundled:', tls.rootCertificates.length > 100);
  await show('beside the bundled', {}, { ca: [...tls.rootCertificates, root.cert] });
  tls.setDefaultCACertificates([root.cert]);
  await show('setDefaultCACertificates', {}, { ca: undefined });
  tls.setDefaultCACertificates([]);
  await show('no default authorities', {}, { ca: undefined });
  process.env.NODE_TLS_REJECT_UNAUTHORIZED = '0';
  await show('the variable', {}, { ca: [] });
  await show('the variable and the option', {}, { ca: [], rejectUnauthorized: undefined });
})();
