const fs = require('node:fs');
const os = require('node:os');
const path = require('node:path');
const webpack = require('webpack');

const context = fs.mkdtempSync(path.join(os.tmpdir(), 'webpack-'));
fs.writeFileSync(path.join(context, 'sum.js'), 'export const sum = (list) => list.reduce((a, b) => a + b, 0);\nexport const unused = 1;\n');
fs.writeFileSync(path.join(context, 'late.js'), 'export default "late";\n');
fs.writeFileSync(path.join(context, 'main.js'), `import { sum } from './sum.js';
console.log(sum([1, 2, 3]));
import('./late.js').then((late) => console.log(late.default));
`);

// The hashes in the names are worked out in WebAssembly.
const output = { path: path.join(context, 'dist'), filename: '[name].[contenthash:8].js' };
webpack({ mode: 'production', target: 'node', context, entry: './main.js', output }, (error, stats) => {
  if (error || stats.hasErrors()) throw error ?? new Error(stats.toString());
  const names = fs.readdirSync(output.path).sort();
  for (const name of names) console.log(name, fs.readFileSync(path.join(output.path, name), 'utf8').length);
  require(path.join(output.path, names.find((name) => name.startsWith('main'))));
  process.on('exit', () => fs.rmSync(context, { recursive: true }));
});
