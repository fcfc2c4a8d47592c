// fs keeps names that are not UTF-8 and bigint precision, copies from a device, and lists through links.
const fs = require('fs');
const folder = fs.mkdtempSync(require('os').tmpdir() + '/case-');
process.chdir(folder);
process.on('exit', () => fs.rmSync(folder, { recursive: true }));
const attempt = (body) => {
  try {
    return body() ?? 'done';
  } catch (error) {
    return error.code;
  }
};
fs.writeFileSync(Buffer.from([0x61, 0xe9]), '');
const [name] = fs.readdirSync('.', { encoding: 'buffer' });
console.log('readdir as buffers:', name, fs.existsSync(name), escape(fs.readdirSync('.', 'latin1')[0]));
fs.writeFileSync('t', '');
require('child_process').execFileSync('touch', ['-d', '@1600000000.123456789', 't']);
console.log('mtimeNs:', fs.statSync('t', { bigint: true }).mtimeNs);
console.log('statfs bigint:', typeof fs.statfsSync('.', { bigint: true }).bsize);
console.log(
  'copyFile from /dev/null:',
  attempt(() => fs.copyFileSync('/dev/null', 'empty')),
);
fs.mkdirSync('real');
fs.writeFileSync('real/x', '');
fs.mkdirSync('top');
fs.symlinkSync('../real', 'top/link');
console.log('recursive readdir:', fs.readdirSync('top', { recursive: true }));
