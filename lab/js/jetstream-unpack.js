// Under --no-prefetch, JetStream reads each compressed input from a file of the same name without the ".z".
const { existsSync, readFileSync, readdirSync, writeFileSync } = require("fs");

for (const packed of readdirSync(".", { recursive: true })) {
  const plain = packed.replace(/\.z$/, "");
  if (plain === packed || packed.includes("node_modules/") || existsSync(plain)) continue;
  writeFileSync(plain, require("zlib").inflateSync(readFileSync(packed)));
}
