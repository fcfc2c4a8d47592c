// `Cipheriv` and `Decipheriv`.
'use strict';

const native = binding('ciphers');
const { Buffer } = require('buffer');
const { OTHERS, findCipher, takesIv } = require('internal/crypto/cipher-names');
const { NOTHING, failure, inputNumber, invalidState, toBytes } = require('internal/crypto/common');
const { LazyTransform } = require('internal/crypto/lazy-transform');
const { encodingName } = require('internal/encodings');
const { checkType, coded, inherit, invalidValue, notImplemented } = require('internal/errors');
const { toSecret } = require('internal/key-object');

const FULL_TAG = 16;
const SHORT_GCM_TAGS = [4, 8, 12, 13, 14, 15];
/** The only initial values that the library of key wrapping has. */
const WRAPPING_IVS = { wrap: 'a6a6a6a6a6a6a6a6', 'wrap-pad': 'a65959a6' };

const work = Symbol('work');
const invalidTag = (length) => coded(TypeError, 'ERR_CRYPTO_INVALID_AUTH_TAG', `Invalid authentication tag length: ${length}`);

function tagLengthOf({ family, mode }, asked) {
  if (mode !== 'gcm' && family !== 'chacha20') return undefined;
  if (asked === undefined || asked === FULL_TAG) return FULL_TAG;
  if (mode === 'gcm' ? !SHORT_GCM_TAGS.includes(asked) : asked < 1 || asked > FULL_TAG) throw invalidTag(asked);
  return asked;
}

/** One message's encryption or decryption. */
class Work {
  isDone = false;
  tag;
  decoder;

  constructor(name, givenKey, givenIv, options, encrypts) {
    const cipher = findCipher(checkType(name, 'cipher', 'string'));
    const key = toSecret(givenKey, options?.encoding);
    const iv = givenIv === null ? NOTHING : toBytes(givenIv, 'iv');
    const asked = options?.authTagLength ?? undefined;
    if (asked !== undefined && asked !== asked >>> 0) throw invalidValue('options.authTagLength', asked);
    if (cipher === undefined) throw OTHERS.test(name.toLowerCase()) ? notImplemented(`The cipher ${name}`) : failure('ERR_CRYPTO_UNKNOWN_CIPHER', 'Unknown cipher');
    if (!takesIv(cipher, iv.length)) throw coded(TypeError, 'ERR_CRYPTO_INVALID_IV', 'Invalid initialization vector');
    this.tagLength = tagLengthOf(cipher, asked);
    if (key.length !== cipher.keyLength) throw failure('ERR_CRYPTO_INVALID_KEYLEN', 'Invalid key length');
    this.encrypts = encrypts;
    this.mode = cipher.mode;
    const wraps = cipher.mode in WRAPPING_IVS;
    if (wraps && iv.toString('hex') !== WRAPPING_IVS[cipher.mode]) throw notImplemented('Wrapping a key with an IV other than the standard one');
    this.wrappingKey = wraps ? Buffer.from(key) : undefined;
    this.state = wraps ? undefined : native.create(cipher.family, cipher.mode, key, iv, encrypts);
  }

  update(data, encoding) {
    const number = inputNumber(data, encoding);
    if (this.isDone) throw new Error('Trying to add data in unsupported state');
    if (this.state !== undefined) return native.update(this.state, data, number);
    return native.wrap(this.wrappingKey, toBytes(data, 'data', encoding), this.mode === 'wrap-pad', this.encrypts);
  }

  finish() {
    if (this.isDone) throw invalidState();
    this.isDone = true;
    const last = this.state === undefined ? NOTHING : native.finish(this.state, this.tag ?? NOTHING);
    if (this.tagLength === undefined || !this.encrypts) return last;
    this.tag = last.subarray(0, this.tagLength);
    return Buffer.alloc(0);
  }

  /** Text comes from one decoder, since a piece may end inside a character. */
  show(bytes, encoding, isLast) {
    if (!encoding || encoding === 'buffer') return bytes;
    this.decoder ??= new (require('string_decoder').StringDecoder)(encoding);
    if (this.decoder.encoding !== encodingName(encoding)) throw invalidValue('outputEncoding', encoding, `cannot be changed from '${this.decoder.encoding}'`);
    return isLast ? this.decoder.end(bytes) : this.decoder.write(bytes);
  }
}

const shared = {
  update(data, inputEncoding, outputEncoding) {
    return this[work].show(this[work].update(data, inputEncoding), outputEncoding, false);
  },
  final(outputEncoding) {
    return this[work].show(this[work].finish(), outputEncoding, true);
  },
  setAutoPadding(pads) {
    const { isDone, state } = this[work];
    if (isDone) throw invalidState('setAutoPadding');
    if (state !== undefined) native.setPadding(state, Boolean(pads));
    return this;
  },
  setAAD(data, options) {
    const bytes = toBytes(data, 'aadbuf', options?.encoding);
    if (this[work].isDone || this[work].tagLength === undefined) throw invalidState('setAAD');
    native.addAssociated(this[work].state, bytes);
    return this;
  },
  _transform(chunk, encoding, callback) {
    this.push(this[work].update(chunk, encoding));
    callback();
  },
  _flush(callback) {
    try {
      this.push(this[work].finish());
    } catch (error) {
      return callback(error);
    }
    return callback();
  },
};

function Cipheriv(name, key, iv, options) {
  if (!(this instanceof Cipheriv)) return new Cipheriv(name, key, iv, options);
  this._options = options;
  this[work] = new Work(name, key, iv, options, true);
}

inherit(Cipheriv, LazyTransform, shared, {
  getAuthTag() {
    if (this[work].tag === undefined) throw invalidState('getAuthTag');
    return Buffer.from(this[work].tag);
  },
});

function Decipheriv(name, key, iv, options) {
  if (!(this instanceof Decipheriv)) return new Decipheriv(name, key, iv, options);
  this._options = options;
  this[work] = new Work(name, key, iv, options, false);
}

inherit(Decipheriv, LazyTransform, shared, {
  setAuthTag(given, encoding) {
    const bytes = toBytes(given, 'buffer', encoding);
    const { isDone, tag, tagLength } = this[work];
    if (isDone || tag !== undefined || tagLength === undefined) throw invalidState('setAuthTag');
    if (bytes.length !== tagLength) throw invalidTag(bytes.length);
    this[work].tag = Buffer.from(bytes);
    return this;
  },
});

module.exports = {
  Cipheriv, Decipheriv, Work,
  createCipheriv: (name, key, iv, options) => new Cipheriv(name, key, iv, options),
  createDecipheriv: (name, key, iv, options) => new Decipheriv(name, key, iv, options),
};
