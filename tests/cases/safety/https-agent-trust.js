// An agent reuses a connection only for a request that would have made the same one, and nothing is sent to a peer that fails.
const [https, tls] = [require('https'), require('tls')];
const { authority, localhost } = require('./fixtures/certificates.cjs');

const root = authority('Root');
const ca = root.cert;
let handled = 0;
const server = https.createServer(localhost(root), (request, response) => response.end(`${handled++}`));
const get = (options) => new Promise((resolve) => {
  const request = https.get({ host: '127.0.0.1', port: server.address().port, ...options }, (response) => {
    const { socket } = response;
    const outcome = `${request.reusedSocket ? 'reused' : 'new'} ${socket.getProtocol()} ${socket.getCipher().name}`;
    response.resume().on('end', () => setImmediate(resolve, outcome));
  });
  request.on('error', (error) => resolve(error.code));
});

server.listen(0, '127.0.0.1', async () => {
  const refuse = () => Object.assign(new Error(), { code: 'PINNED' });
  for (const [name, options] of [
    ['unchecked', { rejectUnauthorized: false }], ['default', {}], ['ca', { ca }], ['again', { ca }], ['empty ca', { ca: [] }],
    ['ciphers', { ca, ciphers: 'TLS_CHACHA20_POLY1305_SHA256' }], ['host', { ca, headers: { host: 'b.test:1' } }],
    ['servername', { ca, servername: 'localhost', headers: { host: 'b.test' } }], ['no servername', { ca, servername: '', headers: { host: 'b.test' } }],
    ['pinned', { ca, checkServerIdentity: refuse, agent: false }], ['context', { secureContext: tls.createSecureContext({ ca }), agent: false }],
    ["agent's ca", { agent: new https.Agent({ ca }) }],
  ]) console.log(`${name}:`, await get(options));
  console.log('handled:', handled);
  server.close();
});
