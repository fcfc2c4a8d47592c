// Vitest, with its tests in a child process and then in a worker. Vite transforms them in a native add-on, which calls back from its threads.
const { spawnSync } = require('node:child_process');

for (const pool of ['forks', 'threads']) {
  const command = ['node_modules/vitest/vitest.mjs', 'run', '--root=fixtures/vitest', '--reporter=tap-flat', '--no-cache', `--pool=${pool}`];
  const { status, stdout, stderr } = spawnSync(process.execPath, command, { cwd: __dirname, encoding: 'utf8', env: { ...process.env, NO_COLOR: '1' } });
  console.log(status, stdout.replace(/ # time=.*/g, '').replaceAll(__dirname, ''), stderr);
}
