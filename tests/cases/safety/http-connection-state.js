// What a server does with a connection's bytes after a close, an upgrade, a limit or a timeout.
const [http, net] = [require('http'), require('net')];

/** Sends `pieces`, of which a number is a pause, and gives what the server saw and said. */
function exchange(pieces, { options, prepare, answer = (_, response) => setTimeout(() => response.end(), 20) } = {}) {
  return new Promise((resolve) => {
    const seen = [];
    const server = http.createServer({ connectionsCheckingInterval: 20, ...options }, (request, response) => {
      seen.push(request.url);
      answer(request.on('error', () => {}).resume(), response, seen);
    });
    prepare?.(server, seen);
    server.listen(0, '127.0.0.1', async () => {
      let reply = '';
      const socket = net.connect(server.address().port, '127.0.0.1').on('data', (data) => (reply += data)).on('error', () => {});
      const pause = (time) => new Promise((wake) => setTimeout(wake, time));
      for (const piece of [...pieces, 1000]) await (typeof piece === 'number' ? pause(piece) : socket.writable && socket.write(piece));
      const said = reply.match(/(?<=HTTP\/1.1 )\d+|close|max=\d+|Link: .*>/g) ?? [];
      resolve(`saw [${seen}], said [${said}], ${socket.destroyed ? 'closed' : 'open'}`);
    });
  });
}

const get = (path, ...lines) => [`GET ${path} HTTP/1.1`, 'Host: x', ...lines, '', ''].join('\r\n');
const UPGRADE = ['Connection: upgrade', 'Upgrade: x'];
const CHUNKED = get('/a', 'Transfer-Encoding: chunked');
const limits = { headersTimeout: 300, requestTimeout: 600 };
const upgrading = (server, seen) => server.on('upgrade', (request, stream, head) => {
  let [body, rest] = ['', `${head}`];
  request.on('data', (data) => (body += data));
  stream.on('data', (data) => (rest += data)).write('HTTP/1.1 101 OK\r\n\r\n');
  setTimeout(() => seen.push(`body ${body}`, `rest ${rest}`), 800);
});
const headers = (count) => Array.from({ length: count }, (_, nth) => `h${nth}:`);

const cases = {
  'after close': [[get('/a', 'Connection: x, Close') + get('/b')]],
  'after close, later': [[get('/a', 'Connection: close'), 100, get('/b')], { answer() {} }],
  'after Proxy-Connection': [[get('/a', 'Proxy-Connection: close') + get('/b')]],
  'after HTTP/1.0': [[`GET /a HTTP/1.0\r\n\r\n${get('/b')}`]],
  'after close in the trailers': [[`${CHUNKED}0\r\nConnection: close\r\n\r\n${get('/b')}`]],
  'a word that is not close': [[get('/a', 'Connection: x close') + get('/b')]],
  'a tab after chunked': [[`${get('/a', 'Transfer-Encoding: chunked\t')}0\r\n\r\n${get('/b')}`]],
  'an empty coding': [[get('/a', 'Transfer-Encoding:') + get('/b')]],
  'a coding in the trailers': [[`${CHUNKED}0\r\nTransfer-Encoding: chunked\r\n\r\n${get('/b')}`]],
  'a chunk that is too long': [[`${CHUNKED}1\r\nAB`]],
  'a byte at a time': [[...`${CHUNKED}1;a="b"\r\nA\r\n0\r\nA: b\r\n\r\n${get('/b')}`].flatMap((byte) => [byte, 1])],
  'a blank line after a request': [[`${get('/a')}\r\n`], { options: limits }],
  'a slow head': [['GET /a HTTP/1.1\r\n', 200, 'A: b\r\n', 200, 'Host: x\r\n\r\n'], { options: { ...limits, requestTimeout: 5000 } }],
  'a slow body': [[get('/a', 'Content-Length: 9'), 400, 'a', 400, 'b'], { options: limits, answer() {} }],
  'a slow answer': [[get('/a')], { options: limits, answer: (_, response) => setTimeout(() => response.end(), 700) }],
  'keepAliveTimeoutBuffer': [[get('/a')], { options: { keepAliveTimeout: 100, keepAliveTimeoutBuffer: 50 } }],
  'upgrade': [[`${get('/a', ...UPGRADE)}one`, 50, 'two'], { options: limits, prepare: upgrading }],
  'upgrade with a body': [[`${get('/a', ...UPGRADE, 'Content-Length: 2')}abone`], { options: limits, prepare: upgrading }],
  'upgrade with a slow body': [[`${get('/a', ...UPGRADE, 'Content-Length: 2')}a`, 50, 'bone', 50, 'two'], { options: limits, prepare: upgrading }],
  'shouldUpgradeCallback': [[get('/a', ...UPGRADE), 400, get('/b')], { options: { shouldUpgradeCallback: () => false }, prepare: upgrading }],
  'no leave to continue': [[get('/a', 'Expect: 100-continue', 'Content-Length: 5')], {
    prepare: (server) => server.on('checkContinue', (_, response) => response.writeHead(403).end()),
  }],
  'maxRequestsPerSocket': [[get('/a') + get('/b') + get('/c')], {
    prepare: (server, seen) => Object.assign(server, { maxRequestsPerSocket: 2 }).on('dropRequest', ({ url }) => seen.push(`dropped ${url}`)),
  }],
  'too many headers': [[get('/a', ...headers(1000))]],
  'maxHeadersCount': [[get('/a', ...headers(4)), 400, get('/b', ...headers(5))], { prepare: (server) => (server.maxHeadersCount = 5) }],
  'maxHeadersCount 0': [[get('/a', ...headers(1500))], { prepare: (server) => (server.maxHeadersCount = 0) }],
  'chunks of a 204': [[get('/a')], { answer: (_, response) => response.writeHead(204, { 'Transfer-Encoding': 'chunked' }).end() }],
  'early hints': [[get('/a')], { answer: (_, response) => (response.writeEarlyHints({ link: ['</a>; rel=preload', '</b>'] }), response.end()) }],
  'optimizeEmptyRequests': [[get('/a')], {
    options: { optimizeEmptyRequests: true },
    answer: (request, response, seen) => seen.push(request.readableEnded) && response.end(),
  }],
  'header injection': [[get('/a')], {
    answer(_, response, seen) {
      const bad = 'a\r\nb: c';
      for (const action of [
        () => response.setHeader('a', ['a', bad]), () => response.setHeader(bad, 'a'), () => response.setHeader('a', '\u010a'),
        () => response.addTrailers({ a: bad }), () => response.writeEarlyHints({ link: `<${bad}>` }),
        () => response.writeEarlyHints({ link: '</a>', a: bad }), () => response.writeInformation(110, { [bad]: 'a' }),
        () => response.writeHead(200, ['a']), () => response.writeHead(200, { a: bad }), () => response.writeHead(200, bad),
      ]) {
        try {
          seen.push(action() && 'accepted');
        } catch (error) {
          seen.push(error.code);
        }
      }
    },
  }],
};
Promise.all(Object.entries(cases).map(async ([name, row]) => `${name}: ${await exchange(...row)}`)).then((lines) => {
  console.log(lines.join('\n'));
  process.exit();
});
