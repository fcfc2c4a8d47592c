// Runs each line of standard input, a program as a JSON string, in a fresh realm. A program prints one line.
const vm = require("node:vm");

require("node:readline").createInterface({ input: process.stdin }).on("line", (line) => {
  const realm = vm.createContext(vm.constants?.DONT_CONTEXTIFY);
  Object.assign(realm, { setTimeout, print: console.log });
  try {
    vm.runInContext(JSON.parse(line), realm, { timeout: 30_000 });
  } catch (error) {
    console.log(JSON.stringify(String(error)));
  }
});
