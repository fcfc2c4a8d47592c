// A server that has run out of descriptors serves again once some are free.
const { spawn } = require('node:child_process');
const { once } = require('node:events');
const net = require('node:net');

async function main() {
  const child = spawn('sh', ['-c', 'ulimit -n 64 && exec "$0" "$1" serve', process.execPath, __filename]);
  const port = Number(String(await once(child.stdout, 'data')));
  const sockets = [];
  const isServed = () => new Promise((resolve) => {
    const socket = net.connect(port, '127.0.0.1');
    sockets.push(socket.on('data', () => resolve(true)).on('error', () => {}).on('close', () => resolve(false)));
  });
  while (await isServed());
  console.log('served some, then refused one:', sockets.length > 10);
  for (const socket of sockets) socket.destroy();
  while (child.exitCode === null && !(await isServed()));
  console.log('still serving:', child.exitCode === null);
  child.kill();
}

if (process.argv[2] === 'serve') {
  const server = net.createServer((socket) => socket.on('error', () => {}).resume().write('hello'));
  server.listen(0, '127.0.0.1', () => console.log(server.address().port));
} else main();
