const { execFile } = require('node:child_process');
const { promisify } = require('node:util');
const express = require('express');

const app = express();
app.use(express.json(), express.static(`${__dirname}/fixtures/static`, { etag: false, lastModified: false }));
app.get('/users/:id', (request, response) => response.json({ ...request.params, ...request.query }));
app.post('/echo', (request, response) => response.status(201).send(request.body));
app.use((error, request, response, next) => response.status(error.status).send(error.type));

const server = app.listen(0, '127.0.0.1', async () => {
  async function curl(path, ...flags) {
    const url = `http://127.0.0.1:${server.address().port}${path}`;
    const { stdout } = await promisify(execFile)('curl', ['--silent', '--include', '--noproxy', '*', ...flags, url]);
    console.log(stdout.replace(/^Date: .*\r\n/m, '').replaceAll('\r', ''));
  }
  await curl('/users/7?name=a%20b');
  await curl('/echo', '--json', '{"list":[1,"é"]}');
  await curl('/echo', '--json', '{broken');
  await curl('/hello.txt');
  await curl('/hello.txt', '--range', '0-4');
  await curl('/absent');
  server.close();
});
