// Files, processes, threads and sockets. Every server is the operation's own, on the loopback address.
'use strict';

const { execFileSync } = require('node:child_process');
const dgram = require('node:dgram');
const dns = require('node:dns/promises');
const { once } = require('node:events');
const fs = require('node:fs');
const http = require('node:http');
const net = require('node:net');
const os = require('node:os');
const path = require('node:path');
const tls = require('node:tls');
const tty = require('node:tty');
const { MessageChannel, Worker, receiveMessageOnPort } = require('node:worker_threads');
const { names, on, prose, sized, users } = require('../inputs.js');

const LOOPBACK = '127.0.0.1';

function folder() {
  const made = fs.mkdtempSync(path.join(os.tmpdir(), 'upshift-wide-'));
  process.on('exit', () => fs.rmSync(made, { recursive: true }));
  return made;
}

function file(size) {
  const name = path.join(folder(), 'text');
  fs.writeFileSync(name, prose(size));
  return name;
}

function fullFolder(size) {
  const made = folder();
  for (const name of names(size / 4)) fs.writeFileSync(path.join(made, name), '');
  return made;
}

async function length(stream) {
  let total = 0;
  for await (const chunk of stream) total += chunk.length;
  return total;
}

const portOf = (server) => once(server.listen(0, LOOPBACK), 'listening').then(() => server.address().port);

module.exports = {
  ...sized({
    'read-file-sync': on(file, (name) => fs.readFileSync(name, 'utf8').length),
    'read-file-promise': on(file, async (name) => (await fs.promises.readFile(name)).length),
    'read-stream': on(file, (name) => length(fs.createReadStream(name))),
    'write-at': on((size) => [fs.openSync(file(size), 'r+'), Buffer.from(prose(size))], ([fd, data]) => fs.writeSync(fd, data, 0, data.length, 0)),
    'list-folder': on(fullFolder, (name) => fs.readdirSync(name, { withFileTypes: true }).filter((entry) => entry.isFile()).length),
    'message-port': on((size) => [new MessageChannel(), users(size)], ([{ port1, port2 }, all]) => {
      port1.postMessage(all);
      return receiveMessageOnPort(port2).message.length;
    }),
    'http-get': (size) => {
      const body = prose(size);
      const listening = portOf(http.createServer((_, response) => response.end(body)));
      return async () => length((await once(http.get({ host: LOOPBACK, port: await listening }), 'response'))[0]);
    },
  }),
  'file-exists': on(() => file(1), (name) => fs.existsSync(name) + fs.existsSync(`${name}.absent`)),
  'file-times': on(() => file(1), (name) => fs.lstatSync(name).size + (fs.statSync(name).mtime > 0)),
  'file-absent': on(folder, (name) => +!fs.statSync(`${name}/absent`, { throwIfNoEntry: false })),
  'real-path': on(() => file(1), (name) => +fs.realpathSync(name).endsWith('text')),
  'stat-promise': on(() => file(1), async (name) => (await fs.promises.stat(name)).size),
  'require-again': () => () => +(require('../inputs.js').on === on) + +(require('node:fs') === fs),
  'require-resolve': () => () => +require.resolve('../inputs.js').endsWith('.js'),
  'import-again': () => async () => +((await import('node:path')).sep === '/'),
  'environment': () => () => (process.env.UPSHIFT_ABSENT === undefined) + (process.env.PATH !== ''),
  'clocks': () => () => (performance.now() > 0) + (process.hrtime.bigint() > 0n) + process.hrtime().length,
  'process-facts': () => () => (process.cwd() !== '') + (process.uptime() > 0) + tty.isatty(99),
  'memory-usage': () => () => +(process.memoryUsage().heapUsed > 0),
  'os-facts': () => () => (os.hostname() !== '') + (os.tmpdir() !== '') + (os.freemem() > 0),
  'performance-marks': () => () => {
    performance.mark('start');
    const { name } = performance.measure('work', 'start');
    performance.clearMarks();
    performance.clearMeasures();
    return name.length;
  },
  'spawn': () => () => execFileSync('echo', ['hello']).length,
  'worker-round-trip': () => {
    const worker = new Worker("const port = require('node:worker_threads').parentPort; port.on('message', (n) => port.postMessage(n));", { eval: true });
    return async (i) => worker.postMessage(i) ?? (await once(worker, 'message'))[0];
  },
  'tcp-round-trip': () => {
    const connected = portOf(net.createServer((socket) => socket.pipe(socket))).then((port) => net.connect(port, LOOPBACK));
    return async () => {
      const socket = await connected;
      socket.write('!');
      return (await once(socket, 'data'))[0].length;
    };
  },
  'udp-round-trip': () => {
    const socket = dgram.createSocket('udp4');
    const bound = once(socket.bind(0, LOOPBACK), 'listening').then(() => socket.address().port);
    return async () => socket.send('ping', await bound, LOOPBACK) ?? (await once(socket, 'message'))[0].length;
  },
  'lookup-address': () => async () => (await dns.lookup(LOOPBACK)).family,
  'is-ip': () => (i) => net.isIP(i & 1 ? '192.0.2.1' : '2001:db8::1'),
  'tls-identity': () => () => +!tls.checkServerIdentity('www.example.org', { subject: {}, subjectaltname: 'DNS:example.org, DNS:*.example.org' }),
};
