// A CommonJS file that is imported gets an ES module that loads it, so that it runs in its turn.
'use strict';

const script = binding('script');
const path = require('path');
const resolver = require('internal/resolve');

const EXTENSIONS = ['.js', '.json', '.node'];
const NAME = String.raw`[\p{ID_Start}$_][\p{ID_Continue}$]*`;
/** The ways in which CommonJS names an export, and passes on those of another module. They may find too much. */
const EXPORTS = new RegExp(String.raw`\bexports\s*(?:\.\s*(${NAME})|\[\s*["'](.*?)["']\s*\])\s*=(?!=)|\(\s*(?:module\.)?exports\s*,\s*["'](.*?)["']`, 'gu');
const LITERALS = /\bmodule\.exports\s*=\s*\{([^]*?)(?:^\}|\}\s*\)?;?\s*$)/gm;
const KEYS = new RegExp(String.raw`(?:^|,)(?:\s|//.*|/\*[^]*?\*/)*(?:async\s+)?["']?(${NAME})["']?\s*(?=[,:(]|$)`, 'gu');
const PASSED_ON = /(?:\bmodule\.exports\s*=|\.\.\.|\b__export(?:Star)?\(|\bvar _\w+ =(?=.*\s*Object\.keys))\s*require\(\s*["'](.*?)["']\s*\)/g;
/** As in Node, an export is an own property, and one whose getter throws is `undefined`. */
const READ = '(all, name) => { try { if (Object.hasOwn(all, name)) return all[name]; } catch {} }';

function exportedNames(file, source, names, seen) {
  for (const match of source.matchAll(EXPORTS)) names.add(match[1] ?? match[2] ?? match[3]);
  for (const [, inside] of source.matchAll(LITERALS)) for (const match of inside.matchAll(KEYS)) names.add(match[1]);
  for (const [, specifier] of source.matchAll(PASSED_ON)) {
    const other = resolver.resolve(specifier, path.dirname(file), { condition: 'require', extensions: EXTENSIONS });
    if (/\.c?js$/.test(other) && !seen.has(other)) exportedNames(other, script.readSource(other), names, seen.add(other));
  }
  return names;
}

/** With no `source`, the file is left to `require`. */
exports.facadeOf = (file, source) => {
  if (source != null && !(file in require('module')._cache)) resolver.sources.set(file, source);
  const found = exportedNames(file, source ?? script.readSource(file), new Set(), new Set([file]));
  const names = [...found].filter((each) => each !== 'default' && each.isWellFormed()).map((each) => JSON.stringify(each));
  const named = names.map((each, nth) => `const e${nth} = read(all, ${each}); export { e${nth} as ${each} };`);
  const load = `Module._load(${JSON.stringify(file)}, undefined, import.meta.main)`;
  return `import Module from "node:module"; const read = ${READ}; const all = ${load}; export { all as default, all as "module.exports" }; ${named.join(' ')}`;
};
