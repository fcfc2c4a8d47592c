// What using WebAssembly does to the process: its events, and its pages.
require('../../js/wasm/fixtures/assembler.js');
const { execFileSync } = require('node:child_process');
const fs = require('node:fs');
const os = require('node:os');
const path = require('node:path');

const parts = { functions: [{ name: 'answer', type: '-> i32', body: 'i32.const 42' }], memories: [{ initial: 1 }] };
const folder = fs.mkdtempSync(path.join(os.tmpdir(), 'wasm-events-'));
const events = path.join(folder, 'events.jsonl');
const program = `const bytes = new Uint8Array([${assemble(parts)}]); new WebAssembly.Module(bytes); WebAssembly.compile(bytes);`;
execFileSync(process.execPath, [`--events=${events}`, '-e', program]);
for (const line of fs.readFileSync(events, 'utf8').trim().split('\n').map((text) => JSON.parse(text))) {
  if (line.event === 'wasm-compile') console.log(line.function_count, line.module_bytes === assemble(parts).length, line.code_bytes > 0, line.background);
}
execFileSync(process.execPath, ['lab', 'report', events], { cwd: folder });
fs.rmSync(folder, { recursive: true });

const { answer } = run(parts);
console.log('writable code:', fs.readFileSync('/proc/self/maps', 'utf8').includes(' rwx'), answer());
