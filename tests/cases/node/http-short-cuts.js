// What a server skips when nobody is listening must still happen when somebody is.
const { once } = require('node:events');
const http = require('node:http');
const { finished } = require('node:stream/promises');
const { buffer, text } = require('node:stream/consumers');

const LARGE = 'é'.repeat(4e6);
const allOf = (emitter, ...events) => events.map((event) => once(emitter, event).then(() => event));
let checked;

const ROUTES = {
  '/unwatched'(request, response) {
    response.end();
    checked = new Promise(setImmediate).then(() => finished(request)).then(() => console.log(request.readableEnded, request.destroyed, response.closed));
  },
  '/listeners-after-the-end'(request, response) {
    response.end('a');
    checked = Promise.all([...allOf(request, 'end', 'close'), ...allOf(response, 'finish', 'close')]).then(console.log);
  },
  async '/read-later'(request, response) {
    await new Promise(setImmediate);
    response.end(`[${await text(request)}]`);
  },
  '/latin1-head'(_, response) {
    response.writeHead(200, { 'x-name': 'é', 'content-length': 3 }).end(Buffer.from('€'));
  },
  '/too-large-for-one-write'(_, response) {
    const before = response.socket.bytesWritten;
    response.end(LARGE, () => console.log('sent'));
    console.log(response.req.socket.bytesWritten - before > 2 * LARGE.length);
  },
  '/patched-socket'(_, response) {
    const { socket } = response;
    socket.write = function (...args) {
      delete socket.write;
      console.log('seen by the patch');
      return socket.write(...args);
    };
    response.end('b');
  },
  '/array-changed-later'(_, response) {
    const values = ['a'];
    response.setHeader('x-list', values);
    values.push('b');
    response.setHeaders(new Headers([['set-cookie', 'a=1'], ['set-cookie', 'b=2']])).end(JSON.stringify(response.getHeaders()));
  },
};

const server = http.createServer((request, response) => ROUTES[request.url](request, response));
server.listen(0, '127.0.0.1', async () => {
  for (const path of Object.keys(ROUTES)) {
    const [response] = await once(http.get({ host: '127.0.0.1', port: server.address().port, path }), 'response');
    const body = `${await buffer(response)}`;
    await checked;
    console.log(path, response.headers['x-name'], body === LARGE || body);
  }
  server.close();
});
