// A secret key serves where its bytes do. Importing a name that the library lacks is no error yet.
import { KeyObject, createHmac, createSecretKey } from 'node:crypto';
import { types } from 'node:util';
import { serialize } from 'node:v8';

const key = createSecretKey('6b6579', 'hex');
console.log(key instanceof KeyObject, types.isKeyObject(key), key.type, key.symmetricKeySize, key.export({ format: 'jwk' }).k);
console.log(key.equals(createSecretKey(Buffer.from('key'))), key.equals(createSecretKey(new Uint8Array(3))));
console.log(createHmac('sha256', key).update('text').digest('hex'), typeof serialize);
