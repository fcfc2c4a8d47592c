// bench-node's report, whose figures it formats with Intl.NumberFormat. Only their shape is compared.
const { spawnSync } = require('node:child_process');

if (process.argv[2] === 'measure') {
  const { Suite } = require('bench-node');
  new Suite().add('join', { minTime: 0.01, maxTime: 0.05 }, () => ['a', 'b'].join()).run();
} else {
  const { stdout, status } = spawnSync(process.execPath, ['--allow-natives-syntax', __filename, 'measure'], { encoding: 'utf8' });
  const row = stdout.split('\n').find((line) => line.startsWith('join'));
  console.log(status, row.replace(/\d{1,3}(,\d{3})+/, 'GROUPED').replace(/[\d.]+[num]s/g, 'TIME').replace(/\d+ runs/, 'N runs').replace(/\s+/g, ' '));
}
