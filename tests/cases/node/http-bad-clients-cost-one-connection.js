// The server outlives clients that send nonsense or too much, stall or reset.
const { once } = require('node:events');
const http = require('node:http');
const net = require('node:net');

const options = { headersTimeout: 3000, requestTimeout: 3000, connectionsCheckingInterval: 50 };
const server = http.createServer(options, (request, response) => {
  if (request.url === '/split') {
    try {
      response.setHeader('X-Name', 'a\r\nX-Injected: b');
    } catch (error) {
      console.log(error.code);
    }
  }
  request.resume().on('end', () => response.end('fine'));
});
const connect = () => net.connect(server.address().port, '127.0.0.1');
const get = (path, headers = '') => `GET ${path} HTTP/1.1\r\nHost: a\r\nConnection: close\r\n${headers}\r\n`;

async function send(name, text) {
  const socket = connect();
  socket.write(text);
  const [reply] = await once(socket, 'data');
  socket.destroy();
  console.log(`${name}:`, String(reply).split('\r\n')[0]);
}

server.listen(0, '127.0.0.1', async () => {
  await send('nonsense', '\x01\x02 what\r\n\r\n');
  await send('no colon', get('/', 'broken\r\n'));
  await send('two lengths', get('/', 'Content-Length: 1\r\nContent-Length: 2\r\n'));
  await send('length and chunks', get('/', 'Content-Length: 1\r\nTransfer-Encoding: chunked\r\n'));
  await send('bad chunk', `${get('/', 'Transfer-Encoding: chunked\r\n')}zz\r\n`);
  await send('large headers', get('/', `X: ${'x'.repeat(15_000)}\r\n`));
  await send('too large', get('/', `X: ${'x'.repeat(17_000)}\r\n`));
  await send('stalled', 'GET / HTTP/1.1\r\n');

  const socket = connect();
  socket.write(get('/', 'Content-Length: 9\r\n'));
  const [request] = await once(server, 'request');
  socket.resetAndDestroy();
  console.log('reset:', (await once(request, 'error'))[0].code);

  await send('line break', get('/split'));
  server.close();
});
