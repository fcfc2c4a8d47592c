// Completing a command, a global's name, or a chain of properties. No getter of the program's is called.
'use strict';

const { proxyParts, indexlessKeys } = binding('values');

const NAME = String.raw`[\p{ID_Start}$_][\p{ID_Continue}$]*`;
const CHAIN = new RegExp(String.raw`(?<![\p{ID_Continue}$.)\]'"\x60])((?:${NAME}\??\.)*)(${NAME})?$`, 'u');
const IS_NAME = new RegExp(`^${NAME}$`, 'u');

function chainOf(value) {
  const chain = [];
  for (let object = value == null ? null : Object(value); object !== null && !proxyParts(object); object = Object.getPrototypeOf(object)) chain.push(object);
  return chain;
}

const peek = (value, key) => chainOf(value).map((object) => Object.getOwnPropertyDescriptor(object, key)).find(Boolean)?.value;

/** `read(code)` evaluates in the REPL's context. Gives the completions, and the text that they complete. */
exports.complete = (line, commands, read) => {
  const command = /^\s*\.(\w*)$/.exec(line)?.[1];
  if (command !== undefined) return [Object.keys(commands).filter((name) => name.startsWith(command)).sort(), command];
  const [whole, path, start = ''] = CHAIN.exec(line) ?? [];
  if (whole === undefined || /\b(const|let|var|function|class)\s+[^\s=]*$/.test(line)) return [[], line];
  const [first = 'globalThis', ...keys] = path.split(/\??\./).filter(Boolean);
  const names = chainOf(keys.reduce(peek, read(first))).flatMap((object) => indexlessKeys(object));
  const matching = names.filter((name) => typeof name === 'string' && IS_NAME.test(name) && name.startsWith(start));
  return [[...new Set(matching)].sort().map((name) => path + name), whole];
};
