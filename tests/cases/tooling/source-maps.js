// With --enable-source-maps, a stack names the places of the original.
const map = JSON.stringify({ version: 3, sources: ['original.ts'], names: [], mappings: 'AASA;AAUI' });
const code = 'function fail() { return new Error(); }\nconsole.log(fail().stack.split("\\n").slice(1, 3).map((line) => /[^/]*$/.exec(line)).join());\n';
const run = require('./fixtures/project')({
  'beside.js': `${code}//# sourceMappingURL=beside.js.map`,
  'beside.js.map': map,
  'inline.mjs': `${code}//# sourceMappingURL=data:application/json;base64,${btoa(map)}`,
  'lost.js': `${code}//# sourceMappingURL=absent.map`,
});
for (const file of ['beside.js', 'lost.js']) run(['--enable-source-maps', file]);
run(['beside.js']);
run(['--enable-source-maps', '-e', 'import("./inline.mjs")']);
console.log(new (require('module').SourceMap)(JSON.parse(map)).findOrigin(2, 3));
