// However a program uses its terminal, it shows no secret, ends, and leaves the modes as they were. Needs script(1).
const { spawn } = require('child_process');
const fs = require('fs');
const { text } = require('stream/consumers');

/** The keys are typed once the program has written something. */
async function onTerminal(code, keys, redirection = '') {
  fs.writeFileSync('program.js', code);
  const child = spawn('script', ['-qec', `"${process.execPath}" program.js ${redirection}; stty -a`, '/dev/null'], { env: { ...process.env, SHELL: '/bin/sh', TERM: 'xterm' } });
  if (keys) child.stdout.once('readable', () => child.stdin.write(keys));
  const shown = await text(child.stdout);
  return shown.match(/-?\b(icanon|echo)\b|secret|length \d+/g);
}

const ASK = 'const lines = require("readline").createInterface(process.stdin, process.stdout);';

require('../options/fixtures/outcomes.js')({
  'an uncaught error': () => onTerminal('process.stdin.setRawMode(true); throw 1'),
  'a child that turns the echo off': () => onTerminal('require("child_process").execSync("stty -echo", { stdio: "inherit" })'),
  'a stream that is destroyed': () => onTerminal('process.stdin.setRawMode(true).destroy(); setTimeout(() => process.kill(process.pid, "SIGKILL"), 50)'),
  'Ctrl-C in a question': () => onTerminal(`${ASK} lines.question("?", () => {})`, 'ab\x03'),
  'a masked question': () => onTerminal(`${ASK} lines.question("?", (answer) => console.log("\\nlength", answer.length + "") || lines.close()); lines._writeToOutput = () => {}`, 'secret\r'),
  'a terminal that the program opens': () => onTerminal(`
    const [fs, tty] = [require("fs"), require("tty")];
    const input = new tty.ReadStream(fs.openSync("/dev/tty")).setRawMode(true);
    const output = new tty.WriteStream(fs.openSync("/dev/tty", "w"));
    output.write("?");
    input.once("data", (keys) => output.write("length " + keys.length + "\\n", () => process.exit()));`, 'secret', '</dev/null >/dev/null'),
});
