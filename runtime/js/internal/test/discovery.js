// Finding test files.
'use strict';

const fs = require('fs');
const path = require('path');

const EXTENSIONS = `{js,cjs,mjs${require('process').features.typescript ? ',ts,cts,mts' : ''}}`;
const USUAL_PATTERN = `**/{test,test/**/*,test-*,*[._-]test}.${EXTENSIONS}`;

const glob = (pattern, cwd) => fs.globSync(pattern, { cwd, exclude: (name) => path.basename(name) === 'node_modules' });

function filesUnder(folder, cwd) {
  const isAllTests = path.relative(cwd, path.resolve(cwd, folder)).split('/').includes('test');
  return glob(isAllTests ? `**/*.${EXTENSIONS}` : USUAL_PATTERN, path.resolve(cwd, folder)).map((file) => path.join(folder, file));
}

/** Each of `patterns` is a file, a folder, whose test files count, or a glob pattern. The files are sorted, and relative to `cwd`. */
exports.findFiles = (patterns, cwd) => {
  const files = (patterns.length > 0 ? patterns : ['.']).flatMap((pattern) => {
    const stats = fs.statSync(path.resolve(cwd, pattern), { throwIfNoEntry: false });
    if (stats?.isDirectory()) return filesUnder(pattern, cwd);
    if (stats) return pattern;
    if (!/[*?[{(]/.test(pattern)) throw new Error(`Could not find '${pattern}'`);
    return glob(pattern, cwd);
  });
  return [...new Set(files)].filter((file) => !fs.statSync(path.resolve(cwd, file)).isDirectory()).sort();
};
