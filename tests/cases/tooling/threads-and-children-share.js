// Broadcasts, a shared environment, a worker's limits and options, and what a child can be sent.
const { fork } = require('child_process');
const { once } = require('events');
const net = require('net');
const { SHARE_ENV, Worker } = require('worker_threads');
const start = (code, options) => new Worker(`const threads = require('worker_threads'); ${code}`, { eval: true, ...options });
async function main() {
  const channel = new BroadcastChannel('news');
  const heard = once(channel, 'message');
  await once(start('const own = new BroadcastChannel("news"); own.postMessage(new Set([1])); own.close(); process.env.TOLD = "yes"', { env: SHARE_ENV }), 'exit');
  console.log((await heard)[0].data, process.env.TOLD);
  channel.close();
  const limited = start('threads.parentPort.postMessage([threads.resourceLimits.maxOldGenerationSizeMb, process.noDeprecation])', { resourceLimits: { maxOldGenerationSizeMb: 20 }, execArgv: ['--no-deprecation'] });
  console.log(await once(limited, 'message'));
  const hog = start('for (const kept = []; ; ) try { kept.push(new Array(1e5).fill(1.5)); } catch {}', { resourceLimits: { maxOldGenerationSizeMb: 16 } });
  console.log((await once(hog, 'error'))[0].code);
  try {
    start('', { execArgv: ['--no-such-option'] });
  } catch (error) {
    console.log(error.code);
  }
  const child = fork(__filename, { serialization: 'advanced' });
  const server = net.createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address();
  child.send(new Map([[1n, Buffer.alloc(200_000)]]), server);
  const [[[key, bytes]]] = await once(child, 'message');
  server.close();
  console.log(key, bytes.length, `${await once(net.connect(port, '127.0.0.1'), 'data')}`);
  child.disconnect();
}
if (!process.send) main();
else process.on('message', (message, server) => process.send(message, server.on('connection', (socket) => socket.end('from the child', () => server.close())) && undefined));
