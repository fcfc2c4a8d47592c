// Node's options say what is loaded first, how code is read, and what becomes of warnings and rejections.
const run = require('./fixtures/project')({
  'first.js': 'globalThis.order = ["require"]',
  'second.mjs': 'await null; order.push("import")',
  'main.js': 'console.log(globalThis.order, require.main === module, process.execArgv)',
  'broken.js': 'console.log("ran"); a b',
  'fine.mjs': 'console.log("ran"); await 1',
  '.env': '\ufeff# a comment\r\nA=plain # too\r\nexport B="two\\nlines"\r\nC=\'#kept\'\r\nSET=file\r\nNODE_OPTIONS=--title=named',
  'node_modules/dual/package.json': '{ "exports": { "special": "./special.js", "default": "./usual.js" } }',
  'node_modules/dual/special.js': 'module.exports = "special"',
  'node_modules/dual/usual.js': 'module.exports = "usual"',
});
run(['--import', './second.mjs', '-r', './first.js', 'main.js']);
run(['-c', 'broken.js']);
run(['--check', 'fine.mjs']);
run(['-e', 'import os from "node:os"; console.log(typeof os.EOL, typeof require)']);
run(['--input-type=commonjs', '-e', 'import "node:os"']);
run(['--input-type=module'], { input: 'console.log(await 7)' });
run(['--env-file=.env', '-p', 'JSON.stringify([process.env.A, process.env.B, process.env.C, process.env.SET, process.title])'], { env: { SET: 'before' } });
run(['--env-file=absent', '-p', '1']);
run(['-C', 'special', '-p', 'require("dual")']);
run(['-p', 'require("dual")'], { env: { NODE_OPTIONS: '"--conditions" "spe\\cial"' } });
run(['--title=later', '-p', 'process.title'], { env: { NODE_OPTIONS: '--title=earlier' } });
run(['-p', '1'], { env: { NODE_OPTIONS: '--eval 2' } });
run(['--throw-deprecation', '-e', 'process.emitWarning(Object.assign(new RangeError(), { name: "DeprecationWarning" })); process.on("uncaughtException", () => console.log("thrown"))']);
for (const mode of ['none', 'warn']) run([`--unhandled-rejections=${mode}`, '-e', 'Promise.reject(1); setTimeout(console.log, 1, "alive")']);
run(['--unhandled-rejections=strict', '-e', 'process.on("unhandledRejection", () => {}); Promise.reject(new TypeError())']);
run(['--stack-trace-limit=3', '-p', 'Error.stackTraceLimit']);
run(['--disallow-code-generation-from-strings', '-e', 'eval("1")']);
run(['--disable-proto=delete', '-p', '"__proto__" in {}']);
