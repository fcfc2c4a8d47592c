// `fetch` sends an empty query, and hears a server that refuses a large body before reading it.
import { once } from 'node:events';
import { createServer } from 'node:http';

const server = createServer((request, response) => {
  response.writeHead(request.method === 'POST' ? 413 : 200, { connection: 'close' }).end(request.url);
});
await once(server.listen(0, '127.0.0.1'), 'listening');
const origin = `http://127.0.0.1:${server.address().port}`;
for (const path of ['/a?', '/a?#x', '/a#x?', '/a?b?']) console.log(await (await fetch(origin + path)).text());
const refusal = await fetch(`${origin}/large`, { method: 'POST', body: Buffer.alloc(8e6) });
console.log(refusal.status, await refusal.text());
server.close();
