// Its parser of HTTP is a WebAssembly module.
const http = require('node:http');
const { Client } = require('undici');

const server = http.createServer((request, response) => request.pipe(response.setHeader('x-path', request.url)));
server.listen(0, '127.0.0.1', async () => {
  const client = new Client(`http://127.0.0.1:${server.address().port}`);
  for (const size of [5, 500_000]) {
    const { statusCode, headers, body } = await client.request({ path: `/${size}`, method: 'POST', body: 'x'.repeat(size) });
    console.log(statusCode, headers['x-path'], (await body.text()).length);
  }
  await client.close();
  server.close();
});
