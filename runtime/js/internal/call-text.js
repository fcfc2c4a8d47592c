// The text of the call that a function is running for, which `assert.ok` shows.
'use strict';

const TOKEN = /"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|`(?:[^`\\]|\\.)*`|[()]/g;
const NAME_PART = /[\p{ID_Continue}$.?]/u;

function callerOf(callee) {
  const { prepareStackTrace, stackTraceLimit } = Error;
  const holder = {};
  try {
    Object.assign(Error, { stackTraceLimit: 1, prepareStackTrace: (error, sites) => sites });
    Error.captureStackTrace(holder, callee);
    return holder.stack[0];
  } finally {
    Object.assign(Error, { prepareStackTrace, stackTraceLimit });
  }
}

/** It is as much as lies on the call's first line, or `undefined` if the file cannot be read. */
module.exports = (callee) => {
  let site;
  let line;
  try {
    site = callerOf(callee);
    const name = site.getFileName();
    const text = require('fs').readFileSync(name.startsWith('file:') ? require('url').fileURLToPath(name) : name, 'utf8');
    line = text.replace(/^\ufeff/, '').split(/\r\n|[\n\r\u2028\u2029]/)[site.getLineNumber() - 1];
  } catch {
    return undefined;
  }
  if (line === undefined) return undefined;
  let start = site.getColumnNumber() - 1;
  while (start > 0 && NAME_PART.test(line[start - 1])) start--;
  const rest = line.slice(start);
  let depth = 0;
  for (const { 0: token, index } of rest.matchAll(TOKEN)) {
    if (token === '(') depth++;
    if (token === ')' && --depth <= 0) return rest.slice(0, index + 1);
  }
  return rest;
};
