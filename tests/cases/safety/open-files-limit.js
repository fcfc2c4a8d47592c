// The soft limit on open files is raised to the hard one at the start.
const [cp, fs] = [require('child_process'), require('fs')];
if (process.argv[2]) {
  let count = 0;
  try {
    for (; count < 500; count++) fs.openSync('/dev/null');
    console.log('opened 500');
  } catch (error) {
    console.log(error.code);
  }
} else
  cp.spawnSync('/bin/sh', ['-c', 'ulimit -Sn 256; exec "$0" "$1" child', process.execPath, __filename], {
    stdio: 'inherit',
  });
