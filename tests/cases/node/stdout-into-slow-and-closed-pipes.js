// Output is complete at exit, and a pipe that closes early ends nothing but the output.
const { execFileSync } = require('node:child_process');

const program = 'for (let i = 0; i < 2000; i++) console.log("x".repeat(499))';
const through = (reader) =>
  execFileSync('sh', ['-c', `exec 3>&1; { "$0" -e "$1" 2>&3; echo "status $?" >&3; } | ${reader}`, process.execPath, program]);
console.log(String(through('(sleep 0.2; wc -c)')).trim().split('\n').sort());
console.log(String(through('true')));
