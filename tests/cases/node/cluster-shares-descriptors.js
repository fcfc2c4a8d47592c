// Under SCHED_NONE, and for UDP, the workers share the primary's socket itself.
const [cluster, dgram, net, { once }] = ['cluster', 'dgram', 'net', 'events'].map((name) => require(name));

async function primary() {
  cluster.schedulingPolicy = cluster.SCHED_NONE;
  const [[first], [second]] = await Promise.all([cluster.fork(), cluster.fork()].map((worker) => once(worker, 'message')));
  console.log('same ports:', first.tcp === second.tcp, first.udp === second.udp);
  console.log(`${await once(net.connect(first.tcp, '127.0.0.1'), 'data')}`);
  const socket = dgram.createSocket('udp4');
  socket.send('over UDP', first.udp, '127.0.0.1');
  console.log(`${(await once(socket, 'message'))[0]}`);
  socket.close();
  cluster.disconnect(() => console.log('disconnected'));
}

async function worker() {
  const server = net.createServer((socket) => socket.end('over TCP')).listen(0, '127.0.0.1');
  const socket = dgram.createSocket('udp4', (message, from) => socket.send(message, from.port, from.address)).bind(0, '127.0.0.1');
  await Promise.all([once(server, 'listening'), once(socket, 'listening')]);
  process.send({ tcp: server.address().port, udp: socket.address().port });
}

if (cluster.isPrimary) primary();
else worker();
