// The options of fs take effect.
const { once } = require('events');
const fs = require('fs');
const { setTimeout: sleep } = require('timers/promises');

async function watched(options, names) {
  fs.mkdirSync('sub');
  const seen = new Set();
  const watcher = fs.watch('.', options, (_, name) => seen.add(`${name}`));
  for (const name of [...names, 'z']) fs.writeFileSync(name, '');
  while (!seen.has('z') && !seen.has('7a')) await sleep(10);
  await sleep(50);
  watcher.close();
  return [...seen].sort();
}

require('./fixtures/outcomes.js')({
  'readFile into a buffer'() {
    fs.writeFileSync('a', 'abc');
    const buffer = Buffer.alloc(4);
    return [fs.readFileSync('a', { buffer }), buffer, fs.readFileSync('a', { buffer: Buffer.alloc, encoding: 'hex' })];
  },
  'readFile into too small a buffer': () => fs.readFileSync(__filename, { buffer: Buffer.alloc(4) }),
  'rmdir with recursive': () => fs.rmdirSync('a', { recursive: true }),
  'mkdir with recursive': () => fs.mkdirSync('a/b', { recursive: true }),
  'a type of link': () => fs.symlinkSync('a', 'b', 'folder'),
  'a mode of copyFile': () => fs.copyFileSync(__filename, 'b', 8),
  'a flag that only looks right': () => fs.openSync('a', 'rx'),
  'bufferSize of opendir': () => fs.opendirSync('.', { bufferSize: 0 }),
  'retries of rm': () => fs.rmSync('a', { maxRetries: -1 }),
  async 'cp with preserveTimestamps, verbatimSymlinks and filter'() {
    fs.mkdirSync('d');
    for (const name of ['d/a', 'd/secret']) fs.writeFileSync(name, '');
    fs.utimesSync('d/a', 1000, 2000);
    fs.symlinkSync('a', 'd/link');
    await fs.promises.cp('d', 'e', { recursive: true, preserveTimestamps: true, verbatimSymlinks: true, filter: async (name) => name !== 'd/secret' });
    return [fs.readdirSync('e'), fs.statSync('e/a').mtimeMs, fs.readlinkSync('e/link')];
  },
  async 'a read stream with its own fs'() {
    const chunks = ['ab', ''];
    const own = { open: (...args) => args.at(-1)(null, 99), close: (_, done) => done(), read: (_, buffer, ...rest) => rest.at(-1)(null, buffer.write(chunks.shift()), buffer) };
    return fs.createReadStream('none', { fs: own, encoding: 'utf8' }).toArray();
  },
  'a stream whose fs lacks a function': () => fs.createWriteStream('a', { fs: { open() {}, close() {} } }),
  'watch with a glob': () => watched({ ignore: ['*.{log,tmp}', (name) => name === 'c'] }, ['a.log', 'b.tmp', 'c', 'd.txt']),
  'watch with a glob, in depth': () => watched({ ignore: ['sub/**/[a-b]?', '*.log'], recursive: true }, ['sub/a1', 'sub/c1', 'sub/x.log', 'a1']),
  'watch with an encoding': () => watched({ encoding: 'hex' }, []),
  async 'two watchers of one folder'() {
    const first = fs.watch('.');
    const second = fs.watch('.');
    first.close();
    fs.writeFileSync('a', '');
    const event = await once(second, 'change');
    second.close();
    return event;
  },
  async 'watch with maxQueue'() {
    const changes = fs.promises.watch('.', { maxQueue: 1, overflow: 'error' });
    const first = changes.next();
    for (const name of 'abcde') fs.writeFileSync(name, '');
    await first;
    await sleep(100);
    for await (const change of changes) void change;
  },
  async 'watchFile with bigint'() {
    const [current] = await once(fs.watchFile('none', { bigint: true }, () => {}), 'change');
    fs.unwatchFile('none');
    return current.mtimeNs;
  },
});
