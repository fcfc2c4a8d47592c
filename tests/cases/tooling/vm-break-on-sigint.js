// `breakOnSigint` stops the innermost script that has it, and then the signal is the program's again.
"use strict";
const vm = require("node:vm");

globalThis.interrupted = (code) => {
  try {
    return vm.runInThisContext(code, { breakOnSigint: true, timeout: 60000 });
  } catch (error) {
    return error.code;
  }
};
const spin = "process.kill(process.pid, 'SIGINT'); for (;;);";
const alive = setInterval(() => {}, 1000);
process.on("SIGINT", () => {
  console.log("heard", performance.nodeTiming.uvMetricsInfo.loopCount > 0);
  clearInterval(alive);
});
console.log(globalThis.interrupted(spin));
console.log(globalThis.interrupted(`"outer goes on after " + interrupted(${JSON.stringify(spin)})`));
process.kill(process.pid, "SIGINT");
