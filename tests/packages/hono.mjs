import { serve } from '@hono/node-server';
import { serveStatic } from '@hono/node-server/serve-static';
import { Hono } from 'hono';
import { compress } from 'hono/compress';
import { setCookie } from 'hono/cookie';
import { streamSSE } from 'hono/streaming';

const app = new Hono();
app.use('/large', compress());
app.get('/users/:id', (c) => c.json({ id: c.req.param('id'), ...c.req.query() }));
app.post('/echo', async (c) => c.json(await c.req.json(), 201));
app.post('/upload', async (c) => {
  const { note, file } = await c.req.parseBody();
  return c.text(`${note} ${file.name} ${await file.text()}`);
});
app.get('/large', (c) => c.text('word '.repeat(1000)));
app.get('/login', (c) => {
  setCookie(c, 'a', '1');
  setCookie(c, 'b', '2');
  return c.redirect('/users/7');
});
app.get('/events', (c) => streamSSE(c, async (stream) => {
  for (const data of ['one', 'two']) await stream.writeSSE({ data });
}));
app.use(serveStatic({ root: `${import.meta.dirname}/fixtures/static` }));

const server = serve({ fetch: app.fetch, hostname: '127.0.0.1', port: 0 }, async ({ port }) => {
  async function show(path, init) {
    const response = await fetch(`http://127.0.0.1:${port}${path}`, { redirect: 'manual', ...init });
    const headers = [...response.headers].filter(([name]) => /^(content-(type|encoding)|location|set-cookie)$/.test(name));
    console.log(path, response.status, headers.join(' | '), JSON.stringify((await response.text()).slice(0, 40)));
  }
  const form = new FormData();
  form.set('note', 'é');
  form.set('file', new File(['contents'], 'a.txt'));
  await show('/users/7?name=a%20b');
  await show('/echo', { method: 'POST', body: '{"list":[1,"é"]}' });
  await show('/upload', { method: 'POST', body: form });
  for (const path of ['/large', '/login', '/events', '/hello.txt', '/absent']) await show(path);
  server.close();
});
