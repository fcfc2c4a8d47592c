// The ciphers that there are, by OpenSSL's names and numbers.
'use strict';

const { checkInteger, checkOptions, invalidType } = require('internal/errors');

/** Each mode's block size, the length of its IV, and its numbers for the three sizes of key. */
const AES_MODES = {
  ecb: [16, 0, 418, 422, 426], cbc: [16, 16, 419, 423, 427], ofb: [1, 16, 420, 424, 428], cfb: [1, 16, 421, 425, 429],
  ctr: [1, 16, 904, 905, 906], gcm: [1, 12, 895, 898, 901], wrap: [8, 8, 788, 789, 790], 'wrap-pad': [8, 4, 897, 900, 903],
};
const MOST_GCM_IV = 128;
/** OpenSSL has these too. */
const OTHERS = /^(id-)?(aes-?\d+-(ccm|ocb|xts|cfb[18]|cbc-hmac.*|siv|gcm-siv)|(aria|camellia|sm4|des).*|chacha20)$/;

const CIPHERS = new Map();

function define(names, cipher) {
  for (const name of names) CIPHERS.set(name, { name: names[0], ...cipher });
}

for (const [mode, [blockSize, ivLength, ...numbers]] of Object.entries(AES_MODES)) {
  [128, 192, 256].forEach((bits, index) => {
    const names = [`aes-${bits}-${mode}`];
    if (mode === 'cbc') names.push(`aes${bits}`);
    if (mode === 'gcm' || mode.startsWith('wrap')) names.unshift(`id-aes${bits}-${mode}`);
    if (mode.startsWith('wrap')) names.push(`aes${bits}-${mode}`);
    define(names, { family: 'aes', mode, nid: numbers[index], blockSize, ivLength, keyLength: bits / 8 });
  });
}
define(['des-ede3-cbc', 'des3'], { family: 'des-ede3', mode: 'cbc', nid: 44, blockSize: 8, ivLength: 8, keyLength: 24 });
define(['des-ede3', 'des-ede3-ecb'], { family: 'des-ede3', mode: 'ecb', nid: 33, blockSize: 8, ivLength: 0, keyLength: 24 });
define(['chacha20-poly1305'], { family: 'chacha20', mode: 'stream', nid: 1018, ivLength: 12, keyLength: 32 });

const findCipher = (name) => CIPHERS.get(name) ?? CIPHERS.get(name.toLowerCase());
const takesIv = ({ mode, ivLength }, length) => (mode === 'gcm' ? length > 0 && length <= MOST_GCM_IV : length === ivLength);

function getCipherInfo(which, options) {
  if (typeof which !== 'string' && typeof which !== 'number') throw invalidType('nameOrNid', 'one of type string or number', which);
  const asked = checkOptions(options);
  for (const name of ['keyLength', 'ivLength']) if (asked[name] !== undefined) checkInteger(asked[name], `options.${name}`, 0, 2 ** 32 - 1);
  const cipher = typeof which === 'string' ? findCipher(which) : CIPHERS.values().find((each) => each.nid === which);
  if (cipher === undefined) return undefined;
  const { keyLength = cipher.keyLength, ivLength = cipher.ivLength } = asked;
  if (keyLength !== cipher.keyLength || !takesIv(cipher, ivLength)) return undefined;
  const { mode, name, nid, blockSize } = cipher;
  return { mode: mode.replace('-pad', ''), name, nid, keyLength, ...(blockSize && { blockSize }), ...(ivLength && { ivLength }) };
}

module.exports = { OTHERS, findCipher, getCipherInfo, takesIv, getCiphers: () => [...CIPHERS.keys()].sort() };
