// POSIX paths.
'use strict';

function check(value, name = 'path') {
  if (typeof value !== 'string') require('internal/errors').checkType(value, name, 'string');
  return value;
}

/** The names in a path, without `.`, and with `..` only where it leads out of a relative one. */
function segments(path) {
  const kept = [];
  for (const name of path.split('/')) {
    if (name === '..' && kept.length > 0 && kept.at(-1) !== '..') kept.pop();
    else if (name !== '' && name !== '.' && (name !== '..' || path[0] !== '/')) kept.push(name);
  }
  return kept;
}

function normalize(path) {
  const body = segments(check(path)).join('/');
  const end = path.endsWith('/') ? '/' : '';
  return path[0] === '/' ? `/${body}${body && end}` : (body || '.') + end;
}

function resolve(...paths) {
  let whole = '';
  for (let index = paths.length - 1; index >= 0 && whole[0] !== '/'; index--) {
    if (check(paths[index], `paths[${index}]`) !== '') whole = `${paths[index]}/${whole}`;
  }
  return `/${segments(whole[0] === '/' ? whole : `${require('process').cwd()}/${whole}`).join('/')}`;
}

function relative(from, to) {
  const source = segments(resolve(check(from, 'from')));
  const target = segments(resolve(check(to, 'to')));
  let common = 0;
  while (common < source.length && source[common] === target[common]) common++;
  return source.slice(common).fill('..').concat(target.slice(common)).join('/');
}

/** Where the last name starts and ends. */
function lastName(path) {
  let end = check(path).length;
  while (end > 0 && path[end - 1] === '/') end--;
  return { start: end === 0 ? 0 : path.lastIndexOf('/', end - 1) + 1, end };
}

function dirname(path) {
  const { start } = lastName(path);
  if (start <= 1) return path[0] === '/' ? '/' : '.';
  return start === 2 && path[0] === '/' ? '//' : path.slice(0, start - 1);
}

function basename(path, suffix = '') {
  const { start, end } = lastName(path);
  const name = path.slice(start, end);
  if (check(suffix, 'suffix') === path) return '';
  return name !== suffix && name.endsWith(suffix) ? name.slice(0, name.length - suffix.length) : name;
}

function extname(path) {
  const name = basename(path);
  const dot = name.lastIndexOf('.');
  return dot <= 0 || name === '..' ? '' : name.slice(dot);
}

function parse(path) {
  const { start, end } = lastName(path);
  const root = path[0] === '/' ? '/' : '';
  const base = path.slice(start, end);
  const ext = extname(base);
  return { root, dir: start > 1 ? path.slice(0, start - 1) : root, base, ext, name: base.slice(0, base.length - ext.length) };
}

function format(parts) {
  const { root, dir, base, name, ext } = require('internal/errors').checkType(parts, 'pathObject', 'object');
  const last = base || `${name || ''}${ext && ext[0] !== '.' ? '.' : ''}${ext || ''}`;
  return dir && dir !== root ? `${dir}/${last}` : (root || '') + last;
}

module.exports = {
  resolve, normalize, relative, dirname, basename, extname, parse, format,
  isAbsolute: (path) => check(path)[0] === '/',
  join: (...paths) => normalize(paths.filter((path) => check(path) !== '').join('/')),
  toNamespacedPath: (path) => path,
  matchesGlob() {
    throw require('internal/errors').notImplemented('path.matchesGlob');
  },
  sep: '/',
  delimiter: ':',
  get win32() {
    return require('path/win32');
  },
};
module.exports.posix = module.exports;
