// Options that turn a warning on or a feature off, and `--watch`.
"use strict";
const { spawn, spawnSync } = require("node:child_process");
const fs = require("node:fs");
const os = require("node:os");
const path = require("node:path");
const { createInterface } = require("node:readline");

const folder = fs.mkdtempSync(path.join(os.tmpdir(), "options-"));
process.on("exit", () => fs.rmSync(folder, { recursive: true }));
const write = (name, text) => fs.writeFileSync(path.join(folder, name), text);

function run(...args) {
  const { status, stdout, stderr } = spawnSync(process.execPath, args, { cwd: folder, encoding: "utf8" });
  console.log(args.slice(0, -1).join(" "), "=>", status, stdout.trim(), stderr.match(/DEP\d+|not both|ERR_[A-Z_]+(?=\])|Exited.*/g)?.join() ?? "");
}

fs.mkdirSync(path.join(folder, "node_modules"));
write("node_modules/old.js", "new Buffer(1); module.parent; process.binding('natives');");
write("one.mjs", "export default 1;");
run("-e", "require('old')");
run("--pending-deprecation", "-e", "require('old')");
run("-e", "Buffer.of(1); Buffer.from('a').map((byte) => byte); new URL('file:///')");
run("-e", "Buffer(1); Buffer(1)");
run("--tls-min-v1.3", "--tls-max-v1.2", "-p", "1");
run("--tls-min-v1.1", "-p", "tls.DEFAULT_MIN_VERSION");
run("--no-require-module", "-e", "require('./one.mjs')");
run("--no-experimental-websocket", "--no-experimental-global-navigator", "-p", "typeof WebSocket + typeof navigator");
run("--disable-proto=delete", "-p", "vm.runInNewContext('typeof {}.__proto__')");
run("--trace-exit", "-e", "process.exit(3)");
run("-p", "crypto.randomBytes(2).length");
run("--print", "--eval=1 + 1", "--", "a");

write("main.js", "console.log('value', require('./value.js'));");
write("value.js", "module.exports = 1;");
const watcher = spawn(process.execPath, ["--watch", "main.js"], { cwd: folder, stdio: ["ignore", "pipe", "inherit"] });
let runs = 0;
createInterface({ input: watcher.stdout }).on("line", (line) => {
  if (line.startsWith("value")) console.log(line);
  if (!line.includes("Completed running")) return;
  if (++runs === 1) write("value.js", "module.exports = 2;");
  else watcher.kill();
});
