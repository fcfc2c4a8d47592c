// An option that is not implemented throws, except at its default value.
const assert = require('assert');
const crypto = require('crypto');
const util = require('util');
const { Worker } = require('worker_threads');
const zlib = require('zlib');

const start = (options) => new Worker('', { eval: true, ...options });
const refusals = [
  () => require('v8').setFlagsFromString('--jitless'),
  () => require('async_hooks').createHook({ promiseResolve() {} }),
  () => crypto.createCipheriv('aes-128-ccm', Buffer.alloc(16), Buffer.alloc(12)),
  () => crypto.generateKeyPairSync('ed448'),
  () => crypto.generatePrimeSync(32, { add: 12n }),
  () => util.getCallSites({ sourceMap: true }),
  () => new PerformanceObserver(() => {}).observe({ type: 'dns' }),
];
for (const refusal of refusals) assert.throws(refusal, { code: 'ERR_NOT_IMPLEMENTED' }, `${refusal}`);

start({ execArgv: process.execArgv, resourceLimits: { stackSizeMb: 4 } });
util.getCallSites(1, { sourceMap: false });

const stream = zlib.createDeflate().on('error', (error) => console.log(error.code));
stream.write('a');
stream.params(1, zlib.constants.Z_RLE);
