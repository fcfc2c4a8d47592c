// A client that does not read stops an endless response from being produced.
const http = require('node:http');
const net = require('node:net');
const { Readable } = require('node:stream');

const chunk = Buffer.alloc(1 << 16);
let produced = 0;
function* endless() {
  for (;;) {
    produced += chunk.length;
    yield chunk;
  }
}

const server = http.createServer((request, response) => Readable.from(endless()).pipe(response));
server.listen(0, '127.0.0.1', () => {
  const client = net.connect(server.address().port, '127.0.0.1').pause();
  client.write('GET / HTTP/1.1\r\nHost: a\r\n\r\n');
  let before = -1;
  const watch = setInterval(() => {
    const hasStopped = produced > 0 && produced === before;
    before = produced;
    if (!hasStopped && produced < 2 ** 26) return;
    console.log('held back:', hasStopped);
    clearInterval(watch);
    client.destroy();
    server.close();
  }, 100);
});
