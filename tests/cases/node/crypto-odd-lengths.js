// RSA's ciphertexts are numbers, which may come without their leading zeros; and other inputs at the edge of what is valid.
"use strict";
const crypto = require("node:crypto");

function outcome(compute) {
  try {
    return `${compute()}`;
  } catch (error) {
    return error.code;
  }
}

/** Of 513 bits, so that most ciphertexts begin with a zero. */
const { publicKey, privateKey } = crypto.generateKeyPairSync("rsa", { modulusLength: 513 });
function shortened(encrypt) {
  for (let count = 0; ; count++) {
    const bytes = encrypt(Buffer.from(`text ${count}`));
    if (bytes[0] === 0) return bytes.subarray(1);
  }
}
console.log(outcome(() => crypto.privateDecrypt(privateKey, shortened((text) => crypto.publicEncrypt(publicKey, text))).subarray(0, 4)));
console.log(outcome(() => crypto.publicDecrypt(publicKey, shortened((text) => crypto.privateEncrypt(privateKey, text))).subarray(0, 4)));
console.log(outcome(() => crypto.publicEncrypt({ key: publicKey, padding: crypto.constants.RSA_NO_PADDING }, Buffer.alloc(66))));

const pair = crypto.generateKeyPairSync("ec", { namedCurve: "P-256" });
const again = crypto.createPrivateKey(pair.privateKey.export({ type: "sec1", format: "pem" }));
console.log(crypto.verify("sha1", Buffer.of(1), pair.publicKey, crypto.sign("sha1", Buffer.of(1), again)));
console.log(outcome(() => crypto.sign("shake128", Buffer.of(1), again)));
console.log(outcome(() => crypto.createDiffieHellman(Buffer.of(5)).generateKeys()));

// A key under scrypt, whose cost is 2 to the 40th.
const costly = "3069304d06092a864886f70d01050d3040301f06092b06010401da47040b301204020000" + "0206010000000000020108020101" +
  `301d060960864801650304012a0410${"00".repeat(16)}0418${"00".repeat(24)}`;
console.log(/^ERR_OSSL/.test(outcome(() => crypto.createPrivateKey({ key: Buffer.from(costly, "hex"), format: "der", type: "pkcs8", passphrase: "a" }))));
