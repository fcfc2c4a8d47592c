// POSIX paths.
'use strict';

const { simplifyPath } = binding('formats');

function check(value, name = 'path') {
  if (typeof value !== 'string') require('internal/errors').checkType(value, name, 'string');
  return value;
}

function normalize(path) {
  const simple = simplifyPath(check(path));
  return path.endsWith('/') && simple !== '/' ? `${simple || '.'}/` : simple || '.';
}

function join(...paths) {
  let whole = '';
  for (let index = 0; index < paths.length; index++) {
    if (check(paths[index]) !== '') whole = whole === '' ? paths[index] : `${whole}/${paths[index]}`;
  }
  return normalize(whole);
}

function resolve(...paths) {
  let whole = '';
  for (let index = paths.length - 1; index >= -1; index--) {
    const path = index < 0 ? require('process').cwd() : paths[index];
    if (typeof path !== 'string') check(path, `paths[${index}]`);
    if (path === '') continue;
    whole = whole === '' ? path : `${path}/${whole}`;
    if (path[0] === '/') return simplifyPath(whole);
  }
  return simplifyPath(`/${whole}`);
}

const asFolder = (path) => (path === '/' ? path : `${path}/`);

function relative(from, to) {
  const source = asFolder(resolve(check(from, 'from')));
  const target = asFolder(resolve(check(to, 'to')));
  let common = 0;
  for (let at = 0; at < source.length && at < target.length && source[at] === target[at]; at++) {
    if (source[at] === '/') common = at + 1;
  }
  let way = '';
  for (let at = common; at < source.length; at++) if (source[at] === '/') way += '../';
  return (way + target.slice(common)).slice(0, -1);
}

/** Where the last name ends. */
function endOfName(path) {
  let end = check(path).length;
  while (end > 0 && path[end - 1] === '/') end--;
  return end;
}

function startOfName(path, end) {
  let start = end;
  while (start > 0 && path[start - 1] !== '/') start--;
  return start;
}

/** The name `..` has no extension, except that Node's `parse` takes the second dot of `/..` for one. */
const isParent = (path, end, isForParse) => startOfName(path, end) === end - 2 && !(isForParse && end === 3);

/** Where the extension of the name that ends there starts. */
function startOfExtension(path, end, isForParse) {
  let dot = end - 1;
  while (dot > 0 && path[dot] !== '.' && path[dot] !== '/') dot--;
  if (dot <= 0 || path[dot] === '/' || path[dot - 1] === '/') return end;
  return dot === end - 1 && path[dot - 1] === '.' && isParent(path, end, isForParse) ? end : dot;
}

function dirname(path) {
  const start = startOfName(path, endOfName(path));
  if (start <= 1) return path[0] === '/' ? '/' : '.';
  return start === 2 && path[0] === '/' ? '//' : path.slice(0, start - 1);
}

function basename(path, suffix = '') {
  const end = endOfName(path);
  const name = path.slice(startOfName(path, end), end);
  if (check(suffix, 'suffix') === '') return name;
  if (suffix === path) return '';
  return name !== suffix && name.endsWith(suffix) ? name.slice(0, name.length - suffix.length) : name;
}

function extname(path) {
  const end = endOfName(path);
  return path.slice(startOfExtension(path, end, false), end);
}

function parse(path) {
  const end = endOfName(path);
  const start = startOfName(path, end);
  const dot = startOfExtension(path, end, true);
  const root = path[0] === '/' ? '/' : '';
  const dir = start > 1 ? path.slice(0, start - 1) : root;
  return { root, dir, base: path.slice(start, end), ext: path.slice(dot, end), name: path.slice(start, dot) };
}

function format(parts) {
  const { root, dir, base, name, ext } = require('internal/errors').checkObject(parts, 'pathObject');
  const last = base || `${name || ''}${ext && ext[0] !== '.' ? '.' : ''}${ext || ''}`;
  return dir && dir !== root ? `${dir}/${last}` : (root || '') + last;
}

module.exports = {
  resolve, normalize, relative, dirname, basename, extname, parse, format,
  isAbsolute: (path) => check(path)[0] === '/',
  join,
  toNamespacedPath: (path) => path,
  matchesGlob: (path, pattern) => require('internal/glob').compileGlob(check(pattern, 'pattern').replaceAll('\\', '/'))(check(path)),
  sep: '/',
  delimiter: ':',
  get win32() {
    return require('path/win32');
  },
  set win32(value) {
    require('internal/errors').assignOwn(this, 'win32', value);
  },
};
module.exports._makeLong = module.exports.toNamespacedPath;
module.exports.posix = module.exports;
