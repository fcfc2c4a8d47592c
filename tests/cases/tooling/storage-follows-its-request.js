// Requests that share a kept-alive socket each keep their own store, and leaving one storage leaves another as it is.
const { AsyncLocalStorage } = require('async_hooks');
const http = require('http');
const storage = new AsyncLocalStorage();
const other = new AsyncLocalStorage();
storage.run(1, () => other.enterWith('entered'));
console.log(storage.getStore(), other.getStore());

const agent = new http.Agent({ keepAlive: true, maxSockets: 1 });
const server = http.createServer((request, response) => response.end('body')).listen(0, '127.0.0.1', async () => {
  const ask = (name) => new Promise((resolve) => storage.run(name, () => {
    http.get({ agent, host: '127.0.0.1', port: server.address().port }, (response) => response.resume().on('end', () => resolve(storage.getStore())));
  }));
  console.log(await Promise.all([ask('first'), ask('queued')]), await ask('later'));
  agent.destroy();
  server.close();
});
