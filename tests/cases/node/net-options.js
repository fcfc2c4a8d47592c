// The options of sockets and servers take effect, and wrong ones throw.
const [dgram, fs, net, { once }] = ['dgram', 'fs', 'net', 'events'].map((name) => require(name));

const host = '127.0.0.1';
const codeOf = (action) => {
  try {
    return action() && 'no error';
  } catch (error) {
    return error.code;
  }
};
const listen = async (server, where = { host, port: 0 }) => (await once(server.listen(where), 'listening'), server);
const outcome = (socket) => new Promise((resolve) => {
  let text = '';
  socket.on('data', (data) => (text += data)).on('error', (error) => (text += error.code)).on('close', () => resolve(text));
});
const finding = (...addresses) => (_, { all }, callback) => callback(null, ...(all ? [addresses.map((address) => ({ address, family: 4 }))] : [addresses[0], 4]));

function blockLists() {
  const list = new net.BlockList();
  list.addAddress('127.0.0.1');
  list.addRange('127.0.1.1', '127.0.1.9');
  list.addSubnet('127.2.3.4', 16);
  list.addSubnet('fd00::', 8, 'ipv6');
  const copy = new net.BlockList();
  copy.fromJSON(JSON.stringify(list));
  console.log(copy.rules.toSorted());
  console.log(['127.0.0.1', '127.0.0.2', '127.0.1.9', '127.0.1.10', '127.2.255.255', '127.3.0.0', 'x'].map((address) => copy.check(address)).join());
  console.log(['::ffff:127.0.0.1', '::ffff:7f02:1', 'FDFF::1', 'fe00::'].map((address) => copy.check(address, 'ipv6')).join());
  console.log(JSON.stringify([net.SocketAddress.parse('[0::1]:81'), net.SocketAddress.parse('x:1'), new net.SocketAddress({ port: 1 })]));
  console.log(codeOf(() => list.addAddress('::1')), codeOf(() => list.addSubnet(host, 33)), codeOf(() => list.addRange('127.0.0.2', host)));
  console.log(['::1%lo', '::1%', '127.0.0.1%lo', '127.0.0.01'].map(net.isIP).join());
  return list;
}

async function streams(blockList) {
  const server = await listen(net.createServer((socket) => socket.on('error', () => {}).end('hello')));
  const { port } = server.address();
  for (const options of [{ localAddress: 'x' }, { lookup: 1 }, { autoSelectFamily: 1 }, { port: true }, { blockList: {} }, { typeOfService: 256 }, { objectMode: true }]) {
    console.log(JSON.stringify(options), codeOf(() => net.connect({ host: 'localhost', port, ...options })));
  }
  console.log('listen:', codeOf(() => net.createServer().listen({ host })), codeOf(() => new net.Socket().setTimeout(-1)));
  console.log('blocked:', await outcome(net.connect({ host, port, blockList })));
  console.log('blocked after a look-up:', await outcome(net.connect({ host: 'a.test', port, blockList, lookup: finding(host) })));
  console.log('no address:', await outcome(net.connect({ host: 'a.test', port, lookup: finding('b.test') })));
  for (const autoSelectFamily of [true, false]) {
    const socket = net.connect({ host: 'a.test', port, autoSelectFamily, lookup: finding('127.0.0.2', host) });
    socket.on('connectionAttemptFailed', (address) => console.log('failed at', address));
    console.log(`autoSelectFamily ${autoSelectFamily}:`, await outcome(socket));
  }
  console.log('aborted:', await outcome(new net.Socket({ signal: AbortSignal.abort() })));
  const marked = net.connect({ host, port, typeOfService: 16 });
  await once(marked, 'connect');
  console.log('typeOfService:', marked.getTypeOfService(), await outcome(marked));

  const pieces = [];
  const callback = (count, buffer) => void pieces.push(buffer.toString('latin1', 0, count));
  await once(net.connect({ host, port, onread: { buffer: Buffer.alloc(2), callback } }), 'close');
  console.log('onread:', pieces);

  const again = net.connect(port, host).setEncoding('hex');
  console.log('twice:', await outcome(again), await outcome(again.connect(port, host)));
  server.maxConnections = 0;
  const [[dropped]] = await Promise.all([once(server, 'drop'), outcome(net.connect(port, host))]);
  console.log('dropped:', dropped.localPort === port, dropped.remoteAddress);
  server.close();

  const guarded = await listen(net.createServer({ blockList }, (socket) => socket.end('admitted')));
  for (const localAddress of [host, '127.0.0.2']) console.log(localAddress, await outcome(net.connect({ host, port: guarded.address().port, localAddress })));
  guarded.close();

  const folder = fs.mkdtempSync(`${require('os').tmpdir()}/case-`);
  process.umask(0o077);
  const local = await listen(net.createServer(), { path: `${folder}/socket`, readableAll: true });
  console.log('readableAll:', (fs.statSync(`${folder}/socket`).mode & 0o077).toString(8));
  local.close();
  fs.rmSync(folder, { recursive: true });
}

async function datagrams(blockList) {
  const bind = async (options, address = host) => {
    const socket = dgram.createSocket({ type: 'udp4', ...options });
    await once(socket.bind(0, address), 'listening');
    return socket;
  };
  const receiver = await bind({ receiveBlockList: blockList, recvBufferSize: 10000, sendBufferSize: 20000 });
  const { port } = receiver.address();
  const blocked = await bind({});
  const allowed = await bind({}, '127.0.0.2');
  const careful = await bind({ sendBlockList: blockList });
  const send = (socket, ...args) => new Promise((resolve) => socket.send(...args, (error, size) => resolve(error?.code ?? size)));
  const received = once(receiver, 'message');
  console.log('buffers:', receiver.getRecvBufferSize(), receiver.getSendBufferSize());
  console.log('sent:', await send(careful, 'a', port, host), await send(blocked, 'b', port, host), await send(allowed, 'xcx', 1, 1, port, host));
  console.log('received:', `${(await received)[0]}`);
  await once((allowed.connect(port, host), allowed), 'connect');
  console.log(codeOf(() => allowed.send('a', 0, 1, port, host)), codeOf(() => allowed.send('a', 0, 2)), codeOf(() => blocked.send('a', 0, host)));
  allowed.disconnect();
  console.log(codeOf(() => allowed.remoteAddress()), allowed.setTTL(9), codeOf(() => allowed.setTTL(0)), codeOf(() => allowed.setMulticastInterface('x')));
  for (const socket of [receiver, blocked, allowed, careful]) socket.close();
}

const list = blockLists();
streams(list).then(() => datagrams(list));
