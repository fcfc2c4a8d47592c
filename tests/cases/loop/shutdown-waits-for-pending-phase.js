// The callback of a shutdown runs in a pending phase: right after poll if it was asked for there, else in the next turn.
const net = require('net');

const connect = (port) => new Promise((resolve) => {
  const socket = net.connect(port, '127.0.0.1', () => resolve(socket));
});

function endAndClose(ending, closing) {
  const order = [];
  setImmediate(() => order.push('immediate'));
  ending.end(() => order.push('finish'));
  closing.destroy().on('close', () => order.push('close'));
  return new Promise((resolve) => ending.resume().on('close', () => resolve(order)));
}

const server = net.createServer((socket) => socket.resume()).listen(0, '127.0.0.1', async () => {
  const { port } = server.address();
  console.log('from poll:', await endAndClose(await connect(port), await connect(port)));
  const sockets = [await connect(port), await connect(port)];
  await new Promise(setImmediate);
  console.log('from check:', await endAndClose(...sockets));
  server.close();
});
