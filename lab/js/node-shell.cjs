#!/usr/bin/env node
// Gives Node the part of upshift's shell that benchmark suites use: node node-shell.cjs FILE [-- args...]
"use strict";

const fs = require("node:fs");
const vm = require("node:vm");

function read(path, mode) {
  return mode === "binary" ? new Uint8Array(fs.readFileSync(path)).buffer : fs.readFileSync(path, "utf8");
}

function runString(code) {
  // A contextified global would send each access to a global variable through an interceptor.
  const realm = vm.createContext(vm.constants.DONT_CONTEXTIFY);
  const loadString = (text) => vm.runInContext(text, realm);
  const load = (path) => vm.runInContext(read(path), realm, path);
  Object.assign(realm, { print: console.log, printErr: console.error, console, performance, setTimeout });
  Object.assign(realm, { read, readFile: read, load, loadString, runString, quit: process.exit });
  loadString(code);
  return realm;
}

const [file, , ...rest] = process.argv.slice(2);
Object.assign(runString(""), { arguments: rest }).load(file);
