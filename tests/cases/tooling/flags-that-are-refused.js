// A flag for something that the engine lacks says what that is. Only a near miss is guessed at.
const { spawnSync } = require('child_process');
for (const flag of ['--sparkplug', '--inspect=0', '--no-warning', '--frobnicate', '--unhandled-rejections=odd']) {
  const { status, stderr } = spawnSync(process.execPath, [flag, '-e', '0'], { encoding: 'utf8' });
  console.log(status, stderr.trim());
}
const status = 'function f() {} %OptimizeFunctionOnNextCall(f); f(); [%ActiveTierIsMaglev(f), %ActiveTierIsTurbofan(f)].join()';
console.log(spawnSync(process.execPath, ['--allow-natives-syntax', '--max-opt=2', '-p', status], { encoding: 'utf8' }).stdout.trim());
