const { spawnSync } = require('node:child_process');
const fs = require('node:fs');

process.chdir(`${__dirname}/fixtures/project`);
fs.rmSync('out', { recursive: true, force: true });
const { status, stdout, stderr } = spawnSync(process.execPath, [require.resolve('typescript/bin/tsc')], { encoding: 'utf8' });
console.log(status, stdout, stderr);
for (const name of fs.readdirSync('out').sort()) console.log(fs.readFileSync(`out/${name}`, 'utf8'));
