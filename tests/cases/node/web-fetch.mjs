// `fetch`, against two servers of its own.
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { deflateRawSync, deflateSync, gzipSync } from 'node:zlib';

const CODINGS = { gzip: gzipSync, deflate: deflateSync, raw: deflateRawSync };
let closed;

async function serve(request, response) {
  const { pathname, searchParams: query } = new URL(request.url, 'http://localhost');
  const body = await text(request);
  const { authorization, cookie, 'content-length': length, 'content-type': type, 'transfer-encoding': coding } = request.headers;
  if (pathname === '/redirect') return response.writeHead(Number(query.get('status')), { location: query.get('to') }).end('moved');
  if (pathname === '/loop') return response.writeHead(302, { location: '/loop' }).end();
  if (pathname === '/coded') return response.writeHead(200, { 'content-encoding': query.get('as') ?? query.get('by') }).end(CODINGS[query.get('by')]('packed'));
  if (pathname === '/large') return response.end(Buffer.alloc(3e6, 'x'));
  if (pathname === '/cut') return response.writeHead(200, { 'content-length': 10 }).write('half', () => response.destroy());
  if (pathname === '/plain') return response.setHeader('set-cookie', ['a=1', 'b=2']).end('plain');
  if (pathname !== '/endless') return response.end(JSON.stringify({ method: request.method, authorization, cookie, length, type, coding, body }));
  closed = once(response, 'close');
  return response.write('first');
}

const servers = [createServer(serve), createServer(serve)];
await Promise.all(servers.map((server) => once(server.listen(0, '127.0.0.1'), 'listening')));
const [here, there] = servers.map((server) => `http://127.0.0.1:${server.address().port}`);
const show = async (label, path, init) => {
  try {
    const response = await fetch(here + path, init);
    console.log(label, response.status, response.redirected, await response.text());
  } catch (error) {
    console.log(label, error.name, error.message);
  }
};

const plain = await fetch(`${here}/plain#fragment`);
console.log(plain.url === `${here}/plain`, plain.type, plain.statusText, plain.headers.getSetCookie(), await plain.clone().text(), await plain.text());
await show('text', '/', { method: 'POST', body: 'é' });
await show('empty', '/', { method: 'PUT' });
await show('stream', '/', { method: 'POST', body: new Blob(['a', 'b']).stream(), duplex: 'half' });
await show('head', '/plain', { method: 'HEAD' });
await show('wrong length', '/', { method: 'POST', body: 'abc', headers: { 'content-length': '2' } });

const secrets = { method: 'POST', body: 'b', headers: { authorization: 'secret', cookie: 'c=1' } };
await show('same origin', '/redirect?status=307&to=/', secrets);
await show('other origin', `/redirect?status=307&to=${there}`, secrets);
await show('there and back', `/redirect?status=308&to=${encodeURIComponent(`${there}/redirect?status=308&to=${here}`)}`, secrets);
await show('becomes a GET', '/redirect?status=302&to=/', secrets);
await show('manual', '/redirect?status=301&to=/', { redirect: 'manual' });
await show('refused', '/redirect?status=301&to=/', { redirect: 'error' });
await show('not HTTP', '/redirect?status=301&to=data:,x');
await show('loop', '/loop');

for (const query of ['by=gzip', 'by=deflate', 'by=raw&as=deflate']) await show(query, `/coded?${query}`);
await show('wrong coding', '/coded?by=raw&as=gzip');
await show('cut', '/cut');
console.log((await (await fetch(`${here}/large`)).arrayBuffer()).byteLength);
await show('integrity', '/plain', { integrity: `sha256-${createHash('sha256').update('plain').digest('base64')}` });
await show('no integrity', '/plain', { integrity: 'sha256-AAAA' });

await show('aborted before', '/', { signal: AbortSignal.abort() });
const controller = new AbortController();
const reader = (await fetch(`${here}/endless`, { signal: controller.signal })).body.getReader({ mode: 'byob' });
console.log((await reader.read(new Uint8Array(9))).value.length);
controller.abort('stop');
console.log(await reader.read(new Uint8Array(9)).catch((reason) => reason));
await closed;
await (await fetch(`${here}/endless`)).body.cancel();
await closed;
for (const server of servers) server.close().closeAllConnections();
