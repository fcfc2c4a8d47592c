// Reading the option `pfx`: PKCS #12 (RFC 7292), with the ciphers that OpenSSL 3 has without its legacy provider.
'use strict';

const { Buffer } = require('buffer');
const crypto = require('crypto');
const { coded } = require('internal/errors');
const { toPem } = require('internal/tls/authorities');

// Object identifiers, by their bytes.
const DATA = '2a864886f70d010701';
const ENCRYPTED_DATA = '2a864886f70d010706';
const KEY_BAG = '2a864886f70d010c0a0101';
const SHROUDED_KEY_BAG = '2a864886f70d010c0a0102';
const CERTIFICATE_BAG = '2a864886f70d010c0a0103';
const TRIPLE_DES_WITH_SHA1 = '2a864886f70d010c0103';
const PBES2 = '2a864886f70d01050d';
/** Each hash's name, and the size of its blocks. */
const HASHES = {
  '__proto__': null,
  '2b0e03021a': ['sha1', 64],
  '608648016503040201': ['sha256', 64],
  '608648016503040202': ['sha384', 128],
  '608648016503040203': ['sha512', 128],
};
/** What the derived bytes are for. */
const PURPOSES = { key: 1, iv: 2, mac: 3 };
const CONSTRUCTED = 0x20;
const MOST_ROUNDS = 10_000_000;

const unreadable = () => new Error('The PFX data cannot be read');
const unsupported = () => coded(Error, 'ERR_CRYPTO_UNSUPPORTED_OPERATION', 'Unsupported PKCS12 PFX data');

/** One value of BER, which is DER but for lengths that are left open and strings that come in pieces. */
class Element {
  constructor(bytes) {
    if (bytes.length < 2) throw unreadable();
    const isOpen = bytes[1] === 0x80;
    const start = bytes[1] > 0x80 ? 2 + bytes[1] - 0x80 : 2;
    let length = bytes[1] > 0x80 ? bytes.subarray(2, start).reduce((sum, byte) => sum * 256 + byte, 0) : isOpen ? 0 : bytes[1];
    if (isOpen) while (bytes[start + length] !== 0) length += new Element(bytes.subarray(start + length)).whole.length;
    if (start + length > bytes.length) throw unreadable();
    this.whole = bytes.subarray(0, start + length + (isOpen ? 2 : 0));
    this.body = bytes.subarray(start, start + length);
  }

  get children() {
    const children = [];
    for (let at = 0; at < this.body.length; at += children.at(-1).whole.length) children.push(new Element(this.body.subarray(at)));
    return children;
  }

  child(index) {
    const child = this.children[index];
    if (child === undefined) throw unreadable();
    return child;
  }

  get bytes() {
    return this.whole[0] & CONSTRUCTED ? Buffer.concat(this.children.map((piece) => piece.bytes)) : this.body;
  }

  /** The identifier with which a sequence begins. */
  get kind() {
    return this.child(0).body.toString('hex');
  }

  get rounds() {
    const count = this.body.reduce((sum, byte) => sum * 256 + byte, 0);
    if (count > MOST_ROUNDS) throw unsupported();
    return count;
  }
}

/** Appendix B.2. `password` is in UTF-16, with its terminator. */
function derive([hash, blockSize], purpose, password, salt, rounds, length) {
  const repeated = (bytes) => (bytes.length === 0 ? bytes : Buffer.alloc(Math.ceil(bytes.length / blockSize) * blockSize, bytes));
  const input = Buffer.concat([Buffer.alloc(blockSize, purpose), repeated(salt), repeated(password)]);
  let output = Buffer.alloc(0);
  while (output.length < length) {
    let digest = input;
    for (let round = 0; round < Math.max(1, rounds); round++) digest = crypto.hash(hash, digest, 'buffer');
    output = Buffer.concat([output, digest]);
    for (let at = input.length - 1, carry = 0; at >= blockSize; at--) {
      if (at % blockSize === blockSize - 1) carry = 1;
      carry += input[at] + digest[(at % blockSize) % digest.length];
      input[at] = carry;
      carry >>= 8;
    }
  }
  return output.subarray(0, length);
}

/** Gives the form of the passphrase that the file was made with: an empty one may lack its terminator. */
function checkMac(macData, content, passphrase) {
  const wide = Buffer.from(`${passphrase}\0`, 'utf16le').swap16();
  if (macData === undefined) return wide;
  const hash = HASHES[macData.child(0).child(0).kind];
  if (hash === undefined) throw unsupported();
  const stated = macData.child(0).child(1).body;
  const fits = (password) => {
    const key = derive(hash, PURPOSES.mac, password, macData.child(1).body, macData.children[2]?.rounds ?? 1, crypto.hash(hash[0], '', 'buffer').length);
    return crypto.createHmac(hash[0], key).update(content).digest().equals(stated);
  };
  const password = (passphrase === '' ? [wide, Buffer.alloc(0)] : [wide]).find(fits);
  if (password === undefined) throw new Error('mac verify failure');
  return password;
}

function decrypt(algorithm, bytes, { passphrase, password }) {
  if (algorithm.kind === PBES2) {
    try {
      return binding('keys').decryptPbes2(algorithm.whole, bytes, passphrase);
    } catch (error) {
      throw error.code === 'ERR_OSSL_UNSUPPORTED' ? unsupported() : error;
    }
  }
  if (algorithm.kind !== TRIPLE_DES_WITH_SHA1) throw unsupported();
  const parameters = algorithm.child(1);
  const material = (purpose, length) => derive(HASHES['2b0e03021a'], purpose, password, parameters.child(0).body, parameters.child(1).rounds, length);
  const decipher = crypto.createDecipheriv('des-ede3-cbc', material(PURPOSES.key, 24), material(PURPOSES.iv, 8));
  return Buffer.concat([decipher.update(bytes), decipher.final()]);
}

function bagsOf(part, secret) {
  const content = part.child(1).child(0);
  if (part.kind === DATA) return new Element(content.bytes).children;
  if (part.kind !== ENCRYPTED_DATA) throw unsupported();
  return new Element(decrypt(content.child(1).child(1), content.child(1).child(2).bytes, secret)).children;
}

/** Gives in PEM the `key`, its certificate `own`, and the `others`. */
exports.readPfx = (bytes, passphrase = '') => {
  const pfx = new Element(bytes);
  const content = pfx.child(1).child(1).child(0).bytes;
  const secret = { passphrase, password: checkMac(pfx.children[2], content, passphrase) };
  const certificates = [];
  let der;
  for (const bag of new Element(content).children.flatMap((part) => bagsOf(part, secret))) {
    const value = bag.child(1).child(0);
    if (bag.kind === CERTIFICATE_BAG) certificates.push(toPem(value.child(1).child(0).bytes));
    if (bag.kind === KEY_BAG) der ??= value.whole;
    if (bag.kind === SHROUDED_KEY_BAG) der ??= decrypt(value.child(0), value.child(1).bytes, secret);
  }
  if (der === undefined) throw coded(Error, 'ERR_CRYPTO_OPERATION_FAILED', 'Unable to load private key from PFX data');
  const key = crypto.createPrivateKey({ key: der, format: 'der', type: 'pkcs8' });
  const own = certificates.find((pem) => new crypto.X509Certificate(pem).checkPrivateKey(key));
  if (own === undefined) throw coded(Error, 'ERR_CRYPTO_OPERATION_FAILED', 'Unable to load certificate from PFX data');
  return { key: key.export({ type: 'pkcs8', format: 'pem' }), own, others: certificates.filter((pem) => pem !== own) };
};
