const { spawnSync } = require('node:child_process');

const command = ['node_modules/mocha/bin/mocha.js', '--slow=60000', '--timeout=60000', 'fixtures/suite.js'];
// Mocha colours its ticks wherever CI is set, whatever its options say.
const options = { cwd: __dirname, encoding: 'utf8', env: { ...process.env, NO_COLOR: '1' } };
const { status, stdout, stderr } = spawnSync(process.execPath, command, options);
console.log(status, stdout.replace(/ \(\d+m?s\)/g, '').replace(/^ +at .*\n/gm, ''), stderr);
