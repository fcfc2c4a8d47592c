// None of these loses data, passes it to the wrong place, or leaves a descriptor behind.
const cp = require('child_process');
const { once } = require('events');
const fs = require('fs');
const { text } = require('stream/consumers');
const { Worker } = require('worker_threads');
const zlib = require('zlib');

const read = (name) => fs.readFileSync(name, 'utf8');
const failure = (body) => Promise.try(body).then(() => 'done', (error) => error.code);
const inShell = (script, code) => cp.execFileSync('/bin/sh', ['-c', script, process.execPath, code], { encoding: 'utf8' });
const inWorker = async (code, options) => (await once(new Worker(`require('worker_threads').parentPort.postMessage(${code})`, { eval: true, ...options }), 'message'))[0];
const ODD = Buffer.from([0x61, 0xe9]);
const under = (folder) => Buffer.concat([Buffer.from(`${folder}/`), ODD]);

require('../options/fixtures/outcomes.js')({
  async 'rm of a link with a slash, and of a dot'() {
    fs.mkdirSync('d');
    fs.writeFileSync('d/x', 'kept');
    fs.symlinkSync('d', 'link');
    for (const name of ['link/', 'link/.', 'd/.']) await failure(() => fs.promises.rm(name, { recursive: true }));
    return read('d/x');
  },
  'rm with a string for recursive': () => fs.rmSync('.', { recursive: 'false' }),
  'cpSync with an async filter': () => fs.cpSync(__filename, 'b', { filter: async () => false }),
  'cp with a string for force': () => fs.promises.cp(__filename, 'b', { force: 'false' }),
  async 'cp of a named pipe'() {
    cp.execFileSync('mkfifo', ['pipe']);
    await fs.promises.cp('pipe', 'b');
  },
  'names that are not UTF-8'() {
    fs.mkdirSync(under('d'), { recursive: true });
    fs.symlinkSync(ODD, 'link');
    fs.cpSync('d', 'e', { recursive: true });
    return [fs.readdirSync('e', 'buffer'), fs.readlinkSync('link', 'buffer'), fs.realpathSync.native(under('d'), 'buffer').subarray(-2), fs.mkdtempSync(ODD, 'hex').slice(0, 4)];
  },
  'copyFile of a device, over a longer file, and onto itself'() {
    fs.copyFileSync('/dev/zero', 'zero');
    fs.writeFileSync('a', 'short', { mode: 0o600 });
    fs.writeFileSync('b', 'rather longer');
    fs.copyFileSync('a', 'b', fs.constants.COPYFILE_FICLONE);
    fs.copyFileSync('a', 'a');
    return [read('zero'), read('a'), read('b'), (fs.statSync('b').mode & 0o777).toString(8)];
  },
  async 'writeFile of a sequence that was aborted'() {
    fs.writeFileSync('a', 'kept');
    return [await failure(() => fs.promises.writeFile('a', ['new'], { signal: AbortSignal.abort() })), read('a')];
  },
  async 'closing a handle under its stream'() {
    const handle = await fs.promises.open('a', 'w');
    const stream = handle.createWriteStream();
    stream.write('one');
    stream.write('two');
    await handle.close();
    return read('a');
  },
  async 'one child piped to another'() {
    const first = cp.spawn('seq', ['100000']);
    const second = cp.spawn('sh', ['-c', 'sleep 0.2; wc -l'], { stdio: [first.stdout, 'pipe', 'ignore'] });
    return (await text(second.stdout)).trim();
  },
  async 'a child piped to one that reads only after its end'() {
    const first = cp.spawn('seq', ['1000']);
    const second = cp.spawn('sh', ['-c', 'read go; wc -l <&3'], { stdio: ['pipe', 'pipe', 'ignore', first.stdout] });
    await once(first, 'exit');
    setTimeout(() => second.stdin.end('go\n'), 20);
    return (await text(second.stdout)).trim();
  },
  'exec of a child that outlives a signal': () => new Promise((resolve) => {
    const child = cp.exec('trap "" TERM; echo a; (sleep 0.4; echo c) & sleep 0.1; echo b', (_, output) => resolve(output));
    child.stdout.once('data', () => child.kill());
  }),
  'exec whose timeout comes after the exit': () => new Promise((resolve) => cp.exec('echo a; (sleep 2; echo b) &', { timeout: 500 }, (_, output) => resolve(output))),
  'a uid that is a string': () => cp.spawnSync('id', { uid: '12345' }).status,
  'a timeout that is a string': () => cp.spawnSync('true', { timeout: 'soon' }).status,
  'a zero in a variable': () => cp.spawnSync('true', { env: { A: 'a\0b' } }).status,
  'kill of no process': () => process.kill(null, 0),
  'a mask that is no number': () => process.umask('rwx'),
  'an inherited descriptor': () => inShell('exec 7</dev/null; exec "$0" -p "$1"', 'child_process.spawnSync("test", ["-e", "/proc/self/fd/7"]).status'),
  "a child's ignored signals": () => inShell('trap "" HUP QUIT USR2; exec "$0" -p "$1"', 'parseInt(/SigIgn:\\s*\\w{8}(\\w+)/.exec(child_process.execSync("exec cat /proc/self/status"))[1], 16) & 0x7fffffff'),
  "the flags of standard input after SIGTERM": () => inShell('(echo a; sleep 1; echo b) | { "$0" -e "$1"; cat; } 2>/dev/null', 'process.stdin.once("data", () => process.kill(process.pid))'),
  'chdir in a worker': () => inWorker('process.chdir("/")'),
  'umask in a worker': () => inWorker('process.umask(0)'),
  async "a worker's open files"() {
    const isOpen = [];
    for (const trackUnmanagedFds of [true, false]) {
      const worker = new Worker('require("fs").openSync(require("worker_threads").workerData, "w")', { eval: true, workerData: `file-${trackUnmanagedFds}`, trackUnmanagedFds });
      await once(worker, 'exit');
      isOpen.push(cp.execSync(`ls -l /proc/${process.pid}/fd 2>&1; true`).includes(`file-${trackUnmanagedFds}`));
    }
    return isOpen;
  },
  async "a worker's time zone"() {
    process.env.TZ = 'Asia/Tokyo';
    return [await inWorker('new Date(0).getHours()'), await inWorker('new Date(0).getHours()', { env: { TZ: 'UTC' } })];
  },
  'hrtime in another process'() {
    const before = process.hrtime.bigint();
    return BigInt(inShell('exec "$0" -p "$1"', '`${process.hrtime.bigint()}`')) > before;
  },
  'a cloned key': () => structuredClone(require('crypto').createSecretKey('key')).export().toString(),
  'a cloned DOMException': () => structuredClone(new DOMException('a', 'AbortError')).name,
  async 'a port that is only in the transfer list'() {
    const { port1, port2 } = new MessageChannel();
    port1.postMessage(1, new Set([new MessageChannel().port1]));
    const { ports } = await new Promise((resolve) => (port2.onmessage = resolve));
    port1.close();
    return ports.length;
  },
  'realpath of a link and two dots'() {
    fs.mkdirSync('d/e', { recursive: true });
    fs.symlinkSync('d/e', 'link');
    return [fs.realpathSync, fs.realpathSync.native].map((realpath) => realpath('link/..').replace(process.cwd(), ''));
  },
  'output cut at maxBuffer': () => new Promise((resolve) => cp.exec('echo éééé', { maxBuffer: 3 }, (_, output) => resolve(output))),
  'a cloned URL': () => structuredClone(new URL('http://a.test/')),
  'gunzip of a damaged second member': () => zlib.gunzipSync(Buffer.concat([zlib.gzipSync('a'), zlib.gzipSync('b').subarray(1)])),
  'copy into wider elements'() {
    const target = new Uint16Array(2);
    Buffer.from([1, 2, 3, 4]).copy(target);
    return target;
  },
});
