// An HTTP server on loopback, in one process for each core:
//
//   upshift examples/cluster-server.js 8000
const cluster = require('node:cluster');
const http = require('node:http');
const { availableParallelism } = require('node:os');

if (cluster.isPrimary) {
  for (let i = 0; i < availableParallelism(); i++) cluster.fork();
  cluster.on('listening', (worker, { port }) => console.log(`worker ${worker.id} is on http://127.0.0.1:${port}`));
} else {
  const server = http.createServer((request, response) => response.end(`Hello from worker ${cluster.worker.id}\n`));
  server.listen(Number(process.argv[2] ?? 8000), '127.0.0.1');
}
