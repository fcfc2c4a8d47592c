// What is made on demand here is a plain property in Node, and test runners copy or replace such properties.
'use strict';

const Module = require('module');
const path = require('path');

class Copy extends Module {}
Object.assign(Copy, Module);
console.log(Object.hasOwn(Copy, 'SourceMap'), Copy.SourceMap === Module.SourceMap);

for (const [holder, name] of [[Module, 'SourceMap'], [path, 'win32'], [process, 'ppid']]) {
  holder[name] = 5;
  console.log(name, holder[name]);
}
