// The options of the smaller modules take effect.
const assert = require('assert');
const cp = require('child_process');
const crypto = require('crypto');
const events = require('events');
const { PassThrough, Readable, Writable } = require('stream');
const { buffer, text } = require('stream/consumers');
const { setTimeout: sleep } = require('timers/promises');
const url = require('url');
const util = require('util');
const { Worker } = require('worker_threads');
const zlib = require('zlib');

const messageOf = (body) => Promise.try(body).catch((error) => error.message);
const aborted = { signal: AbortSignal.abort() };
const TEXT = 'abcdefgh'.repeat(5000);
const broken = () => Object.assign(new Writable(), { write: () => assert.fail() });

require('./fixtures/outcomes.js')({
  'assert with values for its message': () => messageOf(() => assert.equal(1, 2, '%s and %d', 'a', 1)),
  'assert with a function for its message': () => messageOf(() => assert.equal(1, 2, (a, b) => `${a}/${b}`)),
  stackStartFn: function start() {
    return new assert.AssertionError({ message: 'a', stackStartFn: start }).stack.includes('start ');
  },
  'input in an encoding': () => cp.execSync('cat', { input: '6869', encoding: 'hex' }),
  'a cwd in a Buffer': () => cp.execSync('pwd', { cwd: Buffer.from('/'), encoding: 'utf8' }),
  'an unknown killSignal': () => cp.spawnSync('true', { killSignal: 'SIGNONE' }),
  'a console that ignores errors': () => new console.Console(broken()).log('a'),
  'a console that does not': () => new console.Console({ stdout: broken(), ignoreErrors: false }).log('a'),
  outputLength: () => crypto.createHash('md5', { outputLength: 3 }),
  'outputLength of a copy': () => crypto.createHash('md5').copy({ outputLength: 16 }).digest('hex'),
  'half a byte of hex': () => crypto.createHash('md5').update('abc', 'hex'),
  'a hash as a stream': () => crypto.createHash('md5', { encoding: 'hex' }).end('a').read(),
  'a key in base64': () => crypto.createHmac('sha512-224', 'a2V5', { encoding: 'base64' }).update('a').digest('hex'),
  'a format of a key': () => crypto.createSecretKey('a').export({ format: 'pem' }),
  'random floats': () => crypto.getRandomValues(new Float64Array(1)),
  async lowWaterMark() {
    const calls = [];
    const source = Object.assign(new events(), { pause: () => calls.push('pause'), resume: () => calls.push('resume') });
    const all = events.on(source, 'x', { highWaterMark: 3, lowWaterMark: 2 });
    for (let count = 0; count < 4; count++) source.emit('x', count);
    for (let count = 0; count < 4; count++) calls.push((await all.next()).value[0]);
    return calls;
  },
  'a passive listener'() {
    const target = new EventTarget();
    target.addEventListener('a', (event) => event.preventDefault(), { passive: true });
    return target.dispatchEvent(new Event('a', { cancelable: true }));
  },
  'userInfo in Buffers': () => Buffer.isBuffer(require('os').userInfo({ encoding: 'buffer' }).homedir),
  'a decoder that throws': () => ({ ...require('querystring').parse('a=%41%', null, null, { decodeURIComponent }) }),
  'toArray with a signal': () => Readable.from([1]).toArray(aborted),
  'reduce with a signal': () => Readable.from([1]).reduce((a, b) => a + b, 0, aborted),
  'take with a signal': () => Readable.from([1, 2]).take(2, aborted).toArray(),
  'compose with a signal': () => Readable.from(['a']).compose(new PassThrough(), aborted).toArray(),
  async 'map with concurrency'() {
    let running = 0;
    let most = 0;
    const slowly = async (number) => {
      most = Math.max(most, ++running);
      await sleep(number === 1 ? 30 : 1);
      running--;
      return number * 2;
    };
    return [await Readable.from([1, 2, 3, 4, 5, 6]).map(slowly, { concurrency: 2, highWaterMark: 3 }).toArray(), most];
  },
  'find in a stream that stays open'() {
    const source = new PassThrough({ objectMode: true });
    source.write(1);
    return source.find(Boolean, { concurrency: 4 });
  },
  'map that throws': () => Readable.from([1, 2]).map(() => assert.fail(), { concurrency: 2 }).toArray(),
  'a concurrency of none': () => Readable.from([1]).map(String, { concurrency: 0 }),
  'unshift amid a character'() {
    const stream = new Readable({ read() {}, encoding: 'utf8' });
    stream.push(Buffer.from([0xc3]));
    stream.unshift('61', 'hex');
    stream.push(Buffer.from([0xa9]));
    return stream.read();
  },
  'indexOf in UTF-16': () => Buffer.from([0, 0x61, 0, 0, 0x61, 0]).indexOf('a', 0, 'utf16le'),
  'Windows paths as URLs': () => ['C:\\a b\\c#\\', '\\\\host\\share\\a', '\\\\?\\C:\\a', '\\\\?\\UNC\\host\\share\\a'].map((path) => url.pathToFileURL(path, { windows: true }).href),
  'a share from a URL': () => url.fileURLToPath('file://host/share/a%20b', { windows: true }),
  'odd characters in a path': () => url.pathToFileURL('/a[b]^|~%\\?#é ').href,
  'format with unicode': () => url.format(new URL('http://xn--a:b@xn--caf-dma.test:81/xn--a?b#c'), { unicode: true, fragment: false }),
  'placeholders with numericSeparator': () => util.formatWithOptions({ numericSeparator: true }, '%d %s %i', 1234, 5678n, 91011),
  modifyPrototype: () => [true, false].map((modifyPrototype) => Object.getPrototypeOf(util.deprecate(Map, 'a', 'A', { modifyPrototype })) === Map),
  "debuglog's callback": () => new Promise((resolve) => util.debuglog('none', (log) => resolve(typeof log))('a')),
  styleText: () => [util.styleText('#f80', 'a', { validateStream: false }), util.styleText('red', 'a\x1b[34mb\x1b[39mc', { validateStream: false })],
  'a type of parseArgs': () => util.parseArgs({ args: [], options: { a: { type: 'number' } } }),
  'a default of parseArgs': () => util.parseArgs({ args: [], options: { a: { type: 'boolean', default: 'false' } } }),
  async throwDeprecation() {
    process.throwDeprecation = true;
    process.emitWarning('old', 'DeprecationWarning');
    return (await events.once(process, 'uncaughtException'))[0].message;
  },
  'a measure with too much': () => performance.measure('a', { start: 1, end: 2, duration: 3 }),
  'ref of a timer': () => sleep(1, 1, { ref: 0 }),
  async "a worker's stdin, name and execArgv"() {
    const code = 'process.stdout.write(require("worker_threads").threadName + process.execArgv.length); process.stdin.pipe(process.stdout)';
    const worker = new Worker(code, { eval: true, stdin: true, stdout: true, name: 'echo', execArgv: [] });
    worker.stdin.write('a');
    worker.stdin.end('b');
    return text(worker.stdout);
  },
  'a worker without stdin': () => text(new Worker('process.stdin.on("end", () => console.log("end")).resume()', { eval: true, stdout: true }).stdout),
  'every strategy and memLevel': () => [0, 1, 2, 3, 4].map((strategy) => `${zlib.gunzipSync(zlib.gzipSync(TEXT, { strategy, memLevel: 1 + 2 * strategy }))}` === TEXT),
  async 'params amid a stream'() {
    const stream = zlib.createDeflate({ level: 9 });
    const output = buffer(stream);
    stream.write(TEXT);
    stream.params(0, 0, () => stream.end(TEXT));
    return [Math.round((await output).length / TEXT.length), `${zlib.inflateSync(await output)}` === TEXT + TEXT];
  },
  async 'params before it'() {
    const stream = zlib.createDeflate();
    stream.params(9, zlib.constants.Z_HUFFMAN_ONLY, () => stream.end(TEXT));
    return (await buffer(stream)).length > 10000;
  },
  rejectGarbageAfterEnd: () => zlib.inflateSync(Buffer.concat([zlib.deflateSync('a'), Buffer.from('b')]), { rejectGarbageAfterEnd: true }),
  'gzip members in separate writes': () => text(Readable.from([zlib.gzipSync('a'), zlib.gzipSync('b'), Buffer.alloc(3)]).pipe(zlib.createGunzip())),
  'a missing dictionary': () => zlib.inflateSync(zlib.deflateSync('abc', { dictionary: Buffer.from('abc') })),
  'a dictionary': () => `${zlib.inflateSync(zlib.deflateSync('abc', { dictionary: Buffer.from('abc') }), { dictionary: Buffer.from('abc') })}`,
  windowBits: () => zlib.deflateSync('a', { windowBits: 16 }),
  'info of an inflater': () => zlib.inflateRawSync(Buffer.concat([zlib.deflateRawSync('a'), Buffer.alloc(9)]), { info: true }).engine.bytesWritten,
});
