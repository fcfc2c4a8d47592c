// Under --no-prefetch, JetStream reads each compressed input from a file of the same name without the ".z".
const { existsSync, globSync, readFileSync, writeFileSync } = require("fs");

for (const packed of globSync("**/*.z", { exclude: (name) => name.endsWith("node_modules") })) {
  const plain = packed.slice(0, -".z".length);
  if (!existsSync(plain)) writeFileSync(plain, require("zlib").inflateSync(readFileSync(packed)));
}
