#!/usr/bin/env node
// Checks that --print-ast gives acorn's tree, positions aside, for the sources of large npm packages.
// usage: node tools/compare-ast.mjs   (after cargo build --release; npm installs the packages under target/)
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { fileURLToPath } from "node:url";

const SOURCES = [
  ["typescript@5.6.3", "typescript/lib/typescript.js", "script"],
  ["lodash@4.17.21", "lodash/lodash.js", "script"],
  ["react-dom@18.3.1", "react-dom/cjs/react-dom.development.js", "script"],
  ["three@0.170.0", "three/build/three.module.js", "module"],
  ["prettier@3.3.3", "prettier/index.mjs", "module"],
  ["pdfjs-dist@4.8.69", "pdfjs-dist/build/pdf.worker.mjs", "module"],
];

const target = fileURLToPath(new URL("../target/", import.meta.url));
const folder = `${target}npm/`;
const install = ["install", "--silent", "--ignore-scripts", "--omit=optional", "--prefix", folder, "acorn@8.15.0"];
execFileSync("npm", [...install, ...SOURCES.map(([name]) => name)], { stdio: "inherit" });
const acorn = createRequire(folder)("acorn");

// The path to the first difference, or null.
function difference(ours, theirs) {
  if (typeof ours !== "object" || typeof theirs !== "object" || ours === null || theirs === null) {
    return ours === theirs ? null : `: ${JSON.stringify(ours)} is not ${JSON.stringify(theirs)}`;
  }
  for (const key of new Set([...Object.keys(ours), ...Object.keys(theirs)])) {
    const found = key === "start" || key === "end" ? null : difference(ours[key], theirs[key]);
    if (found !== null) return `.${key}${found}`;
  }
  return null;
}

// JSON has no BigInts or regular expressions. Their nodes have `bigint` and `regex` too.
const asJson = (_, value) => (typeof value === "bigint" || value instanceof RegExp ? null : value);

for (const [name, file, sourceType] of SOURCES) {
  const path = `${folder}node_modules/${file}`;
  const flags = ["--shell", "--print-ast", ...(sourceType === "module" ? ["--module"] : []), path];
  const ours = JSON.parse(execFileSync(`${target}release/upshift`, flags, { maxBuffer: 2 ** 30 }));
  const theirs = acorn.parse(readFileSync(path, "utf8"), { ecmaVersion: "latest", sourceType });
  const found = difference(ours, JSON.parse(JSON.stringify(theirs, asJson)));
  console.log(found === null ? `same       ${name}` : `DIFFERENT  ${name} at ${found.slice(0, 400)}`);
  if (found !== null) process.exitCode = 1;
}
