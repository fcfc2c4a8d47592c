// What the network modules lack is refused, and where Node's own checks have gaps, ours do not. It checks itself.
const assert = require('assert');
const [cluster, http, https, net, tls] = ['cluster', 'http', 'https', 'net', 'tls'].map((name) => require(name));
const { authority, certificate, localhost } = require('./fixtures/certificates.cjs');
const { handshake, openssl } = require('./fixtures/handshake.cjs');

const root = authority('Root');
const own = localhost(root);
const refuses = (action) => assert.throws(action, { code: 'ERR_NOT_IMPLEMENTED' });
const listen = (server) => new Promise((resolve) => server.listen(0, '127.0.0.1', () => resolve({ host: '127.0.0.1', port: server.address().port })));

function checkOptions(place) {
  for (const options of [
    { crl: 'x' }, { sigalgs: 'ECDSA+SHA256' }, { dhparam: 'auto' }, { ticketKeys: Buffer.alloc(48) }, { pskCallback() {} },
    { certificateCompression: ['zlib'] }, { privateKeyEngine: 'x' }, { enableTrace: true }, { requestOCSP: true }, { session: Buffer.of(1) },
    { ciphers: 'HIGH:@SECLEVEL=3' }, { ecdhCurve: 'P-521' }, { secureOptions: 0x40000 },
  ]) {
    refuses(() => tls.createServer({ ...own, ...options }));
    refuses(() => tls.connect({ ...place, ...options }));
    refuses(() => https.get({ ...place, ...options }));
  }
  tls.createServer({ ...own, crl: [], certificateCompression: [], enableTrace: false, secureOptions: 0, ecdhCurve: 'auto', sessionTimeout: 300 });
  refuses(() => tls.createServer(own).on('OCSPRequest', () => {}));
  for (const options of [{ insecureHTTPParser: true }, { httpValidation: 'relaxed' }]) {
    refuses(() => http.createServer(options));
    refuses(() => http.get({ ...place, ...options }));
  }
  http.createServer({ insecureHTTPParser: false, httpValidation: 'strict' });
  const proxyEnv = { HTTP_PROXY: `http://127.0.0.1:${place.port}` };
  refuses(() => new http.Agent({ proxyEnv }));
  Object.assign(process.env, proxyEnv, { NODE_USE_ENV_PROXY: '1' });
  refuses(() => http.get(place));
  delete process.env.NODE_USE_ENV_PROXY;
  refuses(() => cluster.setupPrimary({ inspectPort: 0 }));
  refuses(() => new net.Socket({ handle: {} }));
}

async function checkConstraints() {
  for (const [limits, subject, extension, servername] of [
    ['permitted;DNS:a.test', 'localhost', 'keyUsage=digitalSignature', 'localhost'],
    ['permitted;DNS:a.test', '*.b.test', 'keyUsage=digitalSignature', 'x.b.test'],
    ['permitted;DNS:a.test', 'b.test.', 'keyUsage=digitalSignature', 'b.test'],
    ['excluded;DNS:x.a.test', 'leaf', 'subjectAltName=DNS:*.a.test', 'x.a.test'],
    ['excluded;DNS:a.test', 'leaf', 'subjectAltName=DNS:a.test.', 'a.test'],
  ]) {
    const issuer = authority('Bound', { issuer: root, extensions: [`nameConstraints=${limits}`] });
    const { key, cert } = certificate(subject, { issuer, extensions: [extension] });
    assert.strictEqual((await handshake({ key, cert: cert + issuer.cert }, { ca: root.cert, servername })).client, 'UNSPECIFIED');
  }
}

async function checkReuse(place) {
  const get = (options) => new Promise((resolve) => {
    https.get({ ...place, ...options }, (response) => response.resume().on('end', () => setImmediate(resolve, 'ok'))).on('error', (error) => resolve(error.code));
  });
  tls.setDefaultCACertificates([root.cert]);
  assert.strictEqual(await get({}), 'ok');
  assert.strictEqual(await get({ ca: [] }), 'UNABLE_TO_VERIFY_LEAF_SIGNATURE');
}

/** Each way of sending a second request that a proxy would not see. */
async function checkFraming() {
  const HIDDEN = 'GET /hidden HTTP/1.1\r\nHost: x\r\n\r\n';
  const seen = [];
  const server = http.createServer((request, response) => {
    seen.push(request.url);
    request.on('error', () => {}).resume().on('end', () => response.end());
  });
  const place = await listen(server);
  for (const first of [
    'POST / HTTP/1.0\r\nConnection: keep-alive\r\nTransfer-Encoding: chunked\r\n\r\n0\r\n\r\n',
    'GET / HTTP/1.0\r\nConnection: keep-alive, close\r\n\r\n',
    'GET / HTTP/1.1\r\nHost: x\r\nConnection: upgrade\r\nUpgrade: x\r\n\r\n',
  ]) await new Promise((resolve) => net.connect(place).on('close', resolve).resume().write(first + HIDDEN));
  await new Promise((resolve) => {
    const request = http.request({ ...place, method: 'DELETE' }, (response) => response.resume().on('end', resolve));
    request.write(HIDDEN);
    request.end();
  });
  assert.deepStrictEqual(seen, ['/', '/', '/', '/']);
  server.close();
}

(async () => {
  const server = https.createServer(own, (_, response) => response.end());
  const place = await listen(server);
  checkOptions(place);
  await checkConstraints();
  await checkReuse(place);
  await checkFraming();
  server.close();
  console.log('done');
})();
