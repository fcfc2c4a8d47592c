// npm's own command line: listing what a folder has installed, and packing it.
const { execFileSync } = require('child_process');
const fs = require('fs');
const path = require('path');

const folder = fs.realpathSync(fs.mkdtempSync(path.join(require('os').tmpdir(), 'npm-')));
process.on('exit', () => fs.rmSync(folder, { recursive: true }));
const files = {
  'package.json': JSON.stringify({ name: 'shapes', version: '1.2.3', files: ['lib'], dependencies: { sides: '^2.0.0' } }),
  'README.md': '# shapes\n',
  'lib/index.js': 'exports.square = 4;\n',
  'notes.txt': 'It is not packed.\n',
  'node_modules/sides/package.json': JSON.stringify({ name: 'sides', version: '2.1.0', dependencies: { corners: '1' } }),
  'node_modules/corners/package.json': JSON.stringify({ name: 'corners', version: '1.0.5' }),
};
for (const [name, text] of Object.entries(files)) {
  fs.mkdirSync(path.dirname(path.join(folder, name)), { recursive: true });
  fs.writeFileSync(path.join(folder, name), text, { mode: 0o644 });
}

const command = path.join(path.dirname(require.resolve('npm/package.json')), 'bin/npm-cli.js');
const settings = ['--offline', '--no-update-notifier', '--no-unicode', '--loglevel=error', `--cache=${folder}/.cache`];
const npm = (...words) => execFileSync(process.execPath, [command, ...words, ...settings], { cwd: folder, encoding: 'utf8' });

console.log(npm('ls', '--all').replace(folder, '.'));
const [{ filename, unpackedSize, files: packed }] = JSON.parse(npm('pack', '--json'));
console.log(filename, unpackedSize, packed);
// The compressed bytes depend on the compressor, and the archive inside them does not.
const archive = require('zlib').gunzipSync(fs.readFileSync(path.join(folder, filename)));
console.log(archive.length, require('crypto').hash('sha256', archive));
