// What `require` and `import` make of packages that are written oddly, or wrongly.
"use strict";
const fs = require("node:fs");
const { createRequire } = require("node:module");
const os = require("node:os");
const path = require("node:path");

const root = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), "packages-")));
process.on("exit", () => fs.rmSync(root, { recursive: true }));
process.noDeprecation = true;

function write(name, text = `module.exports = ${JSON.stringify(path.basename(name))};`) {
  fs.mkdirSync(path.dirname(path.join(root, name)), { recursive: true });
  fs.writeFileSync(path.join(root, name), text);
}

const packages = {
  fallback: { exports: ["not/relative", "./a.js"] },
  "after-null": { exports: [null, "./a.js"] },
  "only-invalid": { exports: ["../a.js"] },
  "empty-list": { exports: { node: [], default: "./a.js" } },
  mixed: { exports: { ".": "./a.js", require: "./a.js" } },
  numbered: { exports: { 0: "./a.js", default: "./a.js" } },
  number: { exports: { ".": 5 } },
  off: { exports: false },
  escaped: { exports: { ".": "./a%20b.js", "./up": "./%2e%2e/off/a.js", "./slash": "./sub%2Fc.js", "./query": "./a.js?x" } },
  star: { exports: { "./*": "./*.js", "./folder": "./sub", "./gone": "./gone.js", "./sub/": "./sub/", "./money/*": "./*.js" } },
  "lost-main": { main: "gone.js" },
  plain: {},
};
for (const [name, manifest] of Object.entries(packages)) {
  write(`node_modules/${name}/package.json`, JSON.stringify(manifest));
  for (const file of ["a.js", "a b.js", "$&.js", "sub/c.js", "sub/index.js"]) write(`node_modules/${name}/${file}`);
}
write("node_modules/single.js");
write("package.json", JSON.stringify({ imports: { "#url": "file:///a.js", "#up": "../a.js", "#gone": "gone", "#sub/*": "plain/*" } }));
write("load.js", "module.exports = (specifier) => import(specifier);");
write("data.json", "{}");
write("sub/c.js");
write("throws.js", "exports.a = 1; Object.defineProperty(exports, 'b', { enumerable: true, get() { throw new Error('read'); } });");
write("inherits.js", "if (false) exports.toString = 1;");

const specifiers = `fallback after-null only-invalid empty-list mixed numbered number off escaped escaped/up escaped/slash escaped/query
  star/a star/../off/a star/a%20b star/money/$& star/folder star/gone star/sub/c.js star/ lost-main plain/a%20b.js plain/a.js?x plain/sub single
  @scope .hidden #url #up #gone #sub/a.js # ./sub%2Fc.js ./sub/c.js/ ./sub/c.js/d.js ./sub\\c.js ./%zz.js`.split(/\s+/);

async function outcome(load) {
  try {
    const value = await load();
    return typeof value === "string" ? value : typeof value;
  } catch (error) {
    return error.code ?? error.name;
  }
}

async function main() {
  const required = createRequire(path.join(root, "main.js"));
  const imported = required("./load.js");
  for (const specifier of specifiers) {
    console.log(specifier, await outcome(() => required(specifier)), await outcome(async () => (await imported(specifier)).default));
  }
  write("json.mjs", "export { default } from './data.json' with { type: 'json' };");
  console.log("one JSON value", (await imported("./json.mjs")).default === required("./data.json"));
  console.log("a getter that throws", await outcome(async () => `${(await imported("./throws.js")).b}`));
  console.log("an inherited name", typeof (await imported("./inherits.js")).toString);

  console.log("before it is installed", await outcome(() => required("late")));
  write("node_modules/late/package.json", '{ "main": "a.js" }');
  write("node_modules/late/a.js");
  console.log("and after", await outcome(() => required("late")));
}
main();
