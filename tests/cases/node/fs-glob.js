// Glob patterns, on a tree of files and on paths.
const fs = require('fs');
const path = require('path');
const names = ['a.js', 'b.mjs', '.hidden.js', 'n1', 'n02', 'x(y', 'lib/c.js', 'lib/c.test.js', 'lib/deep/d.js', 'lib/.cache/e.js', 'node_modules/m/f.js', 'Éa'];
const cwd = require('./fixtures/temp-tree')(Object.fromEntries(names.map((name) => [name, ''])));
fs.symlinkSync('lib', path.join(cwd, 'link'));
fs.symlinkSync('..', path.join(cwd, 'lib/up'));

const patterns = [
  '*', '*/', '**/*.js', 'lib/**', '**/.cache/*', '.*', './lib/*.js', 'lib/../*.mjs', 'link/*.js', '*.{js,mjs}', '?.js', '[!a].*', 'n{1..3}', 'n{01..03}',
  '[[:upper:]]*', '*.+(js|mjs)', 'lib/!(*.test).js', 'lib/c?(.test).js', '@(a|b).*', 'x(*', 'missing/*', 'a.js/*', ['a.js', '*.js'],
];
for (const pattern of patterns) console.log(pattern, fs.globSync(pattern, { cwd }).sort().join(' '));
console.log(fs.globSync('**/*.js', { cwd, exclude: ['node_modules/**', '**/*.test.js'] }).sort());
console.log(fs.globSync('**/*.js', { cwd, exclude: (name) => name === 'node_modules' || name === 'deep' }).sort());
console.log(fs.globSync(`${cwd}/lib/d*`, { withFileTypes: true }).map((entry) => [entry.name, entry.isDirectory(), path.relative(cwd, entry.parentPath)]));

for (const [file, pattern] of [['/a/b/c.js', '/a/**/*.js'], ['a', 'a/**'], ['a/', 'a/**'], ['a/b/', 'a/*'], ['a/.b', 'a/*'], ['a/b', '*'], ['ab', '*(a|b)']]) {
  console.log(file, pattern, path.matchesGlob(file, pattern), path.win32.matchesGlob(file.replaceAll('/', '\\'), pattern));
}
fs.glob('*.mjs', { cwd }, async (error, found) => console.log(error, found, await Array.fromAsync(fs.promises.glob('*.js', { cwd }))));
