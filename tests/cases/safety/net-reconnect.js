// A socket that has closed can connect again, read and close again.
const net = require('net');
const server = net
  .createServer((s) => s.end('abc'))
  .listen(0, '127.0.0.1', () => {
    const { port } = server.address();
    let n = 0;
    const c = net.connect(port, '127.0.0.1').resume();
    c.on('close', () => {
      console.log(c.bytesRead);
      if (n++) server.close();
      else c.connect(port, '127.0.0.1');
    });
  });
setTimeout(() => (console.log('still waiting'), process.exit(1)), 5000).unref();
