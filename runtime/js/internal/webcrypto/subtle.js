// `crypto.subtle`.
//
// An algorithm is a row with its `name`, and a function for each operation that it has, which takes the converted
// parameters and a KeyObject. It also has:
// - `fields`: for each operation, the members of its parameters, with their conversions;
// - `usages`: for each type of key, what it may be used for;
// - `describe(parameters, key)`: checks that a key suits, and gives its `algorithm`;
// - for secret keys, `length(parameters)` in bits; for pairs, their `kind(parameters)` and the `kty` of their JWK.
'use strict';

const { Buffer } = require('buffer');
const { toArrayBuffer } = require('internal/crypto/common');
const { coded, defineInterface, defineMissing, invalidThis } = require('internal/errors');
const { createKey, materialOf } = require('internal/key-object');
const { illegalConstructor, refusal, slotsOf } = require('internal/webcrypto/key');
const keyData = require('internal/webcrypto/key-data');
const convert = require('internal/webcrypto/parameters');

const ROWS = new Map(['symmetric', 'asymmetric'].flatMap((name) => require(`internal/webcrypto/${name}`).ROWS).map((row) => [row.name.toUpperCase(), row]));
const CIPHER_FOR = { wrapKey: 'encrypt', unwrapKey: 'decrypt' };
/** AES-KW takes only whole blocks, and JSON may end in spaces. */
const WRAPPING_BLOCK = 8;

function has(row, operation) {
  if (operation === 'importKey') return row.usages !== undefined;
  return operation === 'generateKey' ? row.usages !== undefined && !row.isOnlyImported : row[operation] !== undefined;
}

/** The algorithm's row, its converted parameters, and the operation that stands for the one that was asked for. */
function normalize(algorithm, asked) {
  const row = ROWS.get(convert.nameOf(algorithm));
  const operation = row && !has(row, asked) ? CIPHER_FOR[asked] : asked;
  if (row === undefined || !has(row, operation)) throw convert.unrecognized();
  return [row, convert.convertFields(algorithm, row.name, row.fields?.[operation]), operation];
}

/** Any failure of the libraries is an OperationError. */
async function attempt(work) {
  try {
    return await work();
  } catch (error) {
    throw error[Symbol.toStringTag] === 'DOMException' ? error : refusal('Operation', 'The operation failed for an operation-specific reason', error);
  }
}

function operate([row, parameters, operation], key, usage, input, signature) {
  const { keyObject, algorithm, usages } = slotsOf(key);
  if (algorithm.name !== row.name) throw refusal('InvalidAccess', 'Key algorithm mismatch');
  if (!usages.includes(usage)) throw refusal('InvalidAccess', usage.startsWith('derive') ? `baseKey does not have ${usage} usage` : `Unable to use this key to ${usage}`);
  return attempt(() => row[operation](parameters, keyObject, input, algorithm, signature));
}

const transforming = (operation) => async (algorithm, key, data) => {
  convert.key(key, '2nd argument');
  const bytes = convert.bytes(data, '3rd argument');
  return toArrayBuffer(await operate(normalize(algorithm, operation), key, operation, bytes));
};

function toJwk(data) {
  if (data != null && Object(data) !== data) throw convert.wrongType('2nd argument', 'cannot be converted to a dictionary');
  return data ?? {};
}

const exportKey = (format, key) => keyData.exportKey(format, ROWS.get(slotsOf(key).algorithm.name.toUpperCase()), slotsOf(key));

/** The length of each is the number of arguments that it needs. */
const METHODS = {
  encrypt: transforming('encrypt'),
  decrypt: transforming('decrypt'),
  sign: transforming('sign'),
  verify(algorithm, key, signature, data) {
    convert.key(key, '2nd argument');
    const inputs = [convert.bytes(data, '4th argument'), convert.bytes(signature, '3rd argument')];
    return operate(normalize(algorithm, 'verify'), key, 'verify', ...inputs);
  },
  async digest(algorithm, data) {
    const bytes = convert.bytes(data, '2nd argument');
    const [row, parameters] = normalize(algorithm, 'digest');
    return toArrayBuffer(await row.digest(parameters, bytes));
  },
  generateKey(algorithm, extractable, usages) {
    const uses = convert.usages(usages, '3rd argument');
    const [row, parameters] = normalize(algorithm, 'generateKey');
    return attempt(() => keyData.generate(row, parameters, Boolean(extractable), uses));
  },
  async deriveBits(algorithm, key, length = null) {
    convert.key(key, '2nd argument');
    const bits = length === null ? null : convert.unsigned(32)(length, '3rd argument');
    return toArrayBuffer(await operate(normalize(algorithm, 'deriveBits'), key, 'deriveBits', bits));
  },
  async deriveKey(algorithm, key, derived, extractable, usages) {
    convert.key(key, '2nd argument');
    const uses = convert.usages(usages, '5th argument');
    const deriving = normalize(algorithm, 'deriveBits');
    const [row, parameters] = normalize(derived, 'importKey');
    const bytes = await operate(deriving, key, 'deriveKey', row.length(normalize(derived, 'length')[1]));
    return keyData.importKey('raw-secret', bytes, row, parameters, Boolean(extractable), uses);
  },
  importKey(givenFormat, data, algorithm, extractable, usages) {
    const format = convert.format(givenFormat, '1st argument');
    const contents = format === 'jwk' ? toJwk(data) : convert.bytes(data, '2nd argument');
    const uses = convert.usages(usages, '5th argument');
    const [row, parameters] = normalize(algorithm, 'importKey');
    return keyData.importKey(format, contents, row, parameters, Boolean(extractable), uses);
  },
  exportKey: (format, key) => exportKey(convert.format(format, '1st argument'), convert.key(key, '2nd argument')),
  async wrapKey(format, key, wrapper, algorithm) {
    convert.key(wrapper, '3rd argument');
    const wrapping = normalize(algorithm, 'wrapKey');
    const exported = METHODS.exportKey(format, key);
    let bytes = Buffer.from(exported instanceof ArrayBuffer ? exported : JSON.stringify(exported));
    if (`${format}` === 'jwk' && wrapping[2] === 'wrapKey') bytes = Buffer.concat([bytes, Buffer.alloc(-bytes.length & (WRAPPING_BLOCK - 1), ' ')]);
    return toArrayBuffer(await operate(wrapping, wrapper, 'wrapKey', bytes));
  },
  async unwrapKey(givenFormat, data, wrapper, algorithm, keyAlgorithm, extractable, usages) {
    const format = convert.format(givenFormat, '1st argument');
    const wrapped = convert.bytes(data, '2nd argument');
    convert.key(wrapper, '3rd argument');
    const uses = convert.usages(usages, '7th argument');
    const unwrapping = normalize(algorithm, 'unwrapKey');
    const [row, parameters] = normalize(keyAlgorithm, 'importKey');
    let contents = await operate(unwrapping, wrapper, 'unwrapKey', wrapped);
    try {
      if (format === 'jwk') contents = toJwk(JSON.parse(contents));
    } catch (error) {
      throw refusal('Data', 'Invalid wrapped JWK key', error);
    }
    return keyData.importKey(format, contents, row, parameters, Boolean(extractable), uses);
  },
  getPublicKey(key, usages) {
    const { keyObject, algorithm } = slotsOf(convert.key(key, '1st argument'));
    const uses = convert.usages(usages, '2nd argument');
    if (keyObject.type !== 'private') throw refusal(keyObject.type === 'secret' ? 'NotSupported' : 'InvalidAccess', 'key must be a private key');
    return keyData.adopt(createKey('public', materialOf(keyObject)), ROWS.get(algorithm.name.toUpperCase()), algorithm, true, uses);
  },
};

class SubtleCrypto {
  constructor() {
    throw illegalConstructor();
  }
}
defineInterface(SubtleCrypto);
const subtle = Object.create(SubtleCrypto.prototype);

for (const [name, method] of Object.entries(METHODS)) {
  Object.assign(SubtleCrypto.prototype, {
    async [name](...args) {
      if (this !== subtle) throw invalidThis('SubtleCrypto');
      if (args.length >= method.length) return method(...args);
      throw coded(TypeError, 'ERR_MISSING_ARGS', `Failed to execute '${name}' on 'SubtleCrypto': ${method.length} arguments required, but only ${args.length} present.`);
    },
  });
}
defineMissing(SubtleCrypto, 'SubtleCrypto', 'supports');
defineMissing(SubtleCrypto.prototype, 'crypto.subtle', 'encapsulateBits encapsulateKey decapsulateBits decapsulateKey');

function fromKeyObject(key, algorithm, extractable, usages) {
  const [row, parameters] = normalize(algorithm, 'importKey');
  return keyData.adopt(key, row, parameters, Boolean(extractable), convert.usages(usages, 'keyUsages'));
}

module.exports = { SubtleCrypto, fromKeyObject, subtle };
