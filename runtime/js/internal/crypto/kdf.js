// Deriving keys: PBKDF2, HKDF, scrypt and Argon2.
'use strict';

const native = binding('crypto');
const { MAX_SIZE, NOTHING, checkCallback, checkHash, converting, failure, toArrayBuffer, toBytes } = require('internal/crypto/common');
const { checkInteger, checkObject, checkOneOf, checkType, coded, outOfRange } = require('internal/errors');

const MAX_UINT32 = 2 ** 32 - 1;
const MOST_HKDF_INFO = 1024;
const MOST_HKDF_BLOCKS = 255;
const USUAL_SCRYPT_MEMORY = 32 << 20;

/** An allocation that fails would end the process. */
function checkMemory(bytes) {
  if (bytes > 2 ** 28 && bytes > require('os').totalmem()) throw failure('ERR_MEMORY_ALLOCATION_FAILED', 'These parameters need more memory than the machine has');
}

// Each of these checks a function's arguments, and gives those of its binding.

function pbkdf2(password, salt, rounds, length, digest) {
  checkType(digest, 'digest', 'string');
  const inputs = [toBytes(password, 'password'), toBytes(salt, 'salt')];
  checkInteger(rounds, 'iterations', 1, MAX_SIZE);
  return [checkInteger(length, 'keylen', 0, MAX_SIZE), ...inputs, checkHash(digest).name, rounds];
}

function hkdf(digest, secret, salt, info, length) {
  checkType(digest, 'digest', 'string');
  const inputs = [require('internal/key-object').toSecret(secret, undefined, 'ikm'), toBytes(salt, 'salt')];
  const context = toBytes(info, 'info');
  checkInteger(length, 'length', 0, require('buffer').kMaxLength);
  if (context.length > MOST_HKDF_INFO) throw outOfRange('info', `no longer than ${MOST_HKDF_INFO} bytes`, context.length);
  const { name, size } = checkHash(digest);
  if (length > size * MOST_HKDF_BLOCKS) throw failure('ERR_CRYPTO_INVALID_KEYLEN', 'Invalid key length');
  return [length, ...inputs, name, context];
}

function scrypt(password, salt, length, options) {
  const inputs = [toBytes(password, 'password'), toBytes(salt, 'salt')];
  checkInteger(length, 'keylen', 0, MAX_SIZE);
  const setting = (short, long, usual) => {
    if (options?.[short] !== undefined && options[long] !== undefined) {
      throw coded(TypeError, 'ERR_INCOMPATIBLE_OPTION_PAIR', `Option "${short}" cannot be used in combination with option "${long}"`);
    }
    const name = options?.[short] === undefined ? long : short;
    return checkInteger(options?.[name] ?? 0, name, 0, MAX_UINT32) || usual;
  };
  const cost = setting('N', 'cost', 16384);
  const blockSize = setting('r', 'blockSize', 8);
  const lanes = setting('p', 'parallelization', 1);
  const mostMemory = checkInteger(options?.maxmem ?? 0, 'maxmem', 0) || USUAL_SCRYPT_MEMORY;
  if (cost < 2 || !Number.isInteger(Math.log2(cost))) throw failure('ERR_CRYPTO_INVALID_SCRYPT_PARAMS', 'Invalid scrypt params');
  if (Math.log2(cost) >= 16 * blockSize || lanes * blockSize >= 2 ** 30 || 128 * blockSize * (cost + 2 + lanes) > mostMemory) {
    throw failure('ERR_CRYPTO_INVALID_SCRYPT_PARAMS', 'Invalid scrypt params: memory limit exceeded');
  }
  checkMemory(128 * blockSize * (cost + lanes));
  return [length, ...inputs, Math.log2(cost), blockSize, lanes];
}

function argon2(variant, parameters) {
  checkOneOf(checkType(variant, 'algorithm', 'string'), 'algorithm', ['argon2d', 'argon2i', 'argon2id']);
  checkObject(parameters, 'parameters');
  const bytes = (name, usual) => toBytes(parameters[name] === undefined ? usual : parameters[name], `parameters.${name}`);
  const count = (name, least, most = MAX_UINT32) => checkInteger(parameters[name], `parameters.${name}`, least, most);
  const inputs = [bytes('message'), bytes('nonce')];
  checkInteger(inputs[1].length, 'parameters.nonce.byteLength', 8, MAX_UINT32);
  const lanes = count('parallelism', 1, 2 ** 24 - 1);
  const kilobytes = count('memory', 8 * lanes);
  checkMemory(kilobytes * 1024);
  return [count('tagLength', 4), ...inputs, lanes, kilobytes, count('passes', 1), variant, bytes('secret', NOTHING), bytes('associatedData', NOTHING)];
}

for (const check of [pbkdf2, hkdf, scrypt, argon2]) {
  const { name } = check;
  const convert = check === hkdf ? toArrayBuffer : (key) => key;
  Object.assign(exports, {
    [`${name}Sync`]: (...args) => converting(undefined, convert, native[name], ...check(...args)),
    [name](...args) {
      const callback = typeof args.at(-1) === 'function' ? args.pop() : args[check.length];
      const checked = check(...args);
      converting(checkCallback(callback), convert, native[name], ...checked);
    },
  });
}
