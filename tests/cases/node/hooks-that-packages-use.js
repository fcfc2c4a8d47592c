// tar compresses through `_processChunk`, and execa names a serialization even for a child without a channel.
const { spawn } = require('node:child_process');
const zlib = require('node:zlib');

const packed = new zlib.Gzip()._processChunk(Buffer.from('text'), zlib.constants.Z_FINISH);
console.log(zlib.gunzipSync(packed).toString());
spawn('true', [], { serialization: 'advanced' }).on('close', console.log);
