// Workers share one port, each gets connections, and all leave when asked.
const cluster = require('node:cluster');
const { once } = require('node:events');
const http = require('node:http');

async function whoAnswers(port) {
  const [response] = await once(http.get({ host: '127.0.0.1', port, agent: false }), 'response');
  return (await response.toArray()).join('');
}

async function main() {
  const [[first], [second]] = await Promise.all([cluster.fork(), cluster.fork()].map((worker) => once(worker, 'listening')));
  console.log(first.port === second.port);
  const seen = new Set();
  while (seen.size < 2) seen.add(await whoAnswers(first.port));
  console.log([...seen].sort());
  cluster.disconnect(() => console.log('disconnected'));
}

if (cluster.isPrimary) main();
else http.createServer((request, response) => response.end(String(cluster.worker.id))).listen(0, '127.0.0.1');
