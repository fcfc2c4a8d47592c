// Windows paths, which packages take apart on any system. Each is a drive or a share, and then a POSIX path.
'use strict';

const posix = require('path');
const { checkObject, checkType } = require('internal/errors');

const DRIVE_OR_SHARE = /^(?:[a-z]:|[\\/]{2}[^\\/]+[\\/]+[^\\/]+)?/i;
/** Except to `parse`, `\\.` and `\\?` are devices by themselves. */
const DEVICE = new RegExp(`^[\\\\/]{2}[.?](?=[\\\\/]+[^\\\\/])|${DRIVE_OR_SHARE.source}`, 'i');
const RESERVED = /^(CON|PRN|AUX|NUL|(COM|LPT)[1-9¹²³]):/i;
const backward = (path) => path.replaceAll('/', '\\');

const tidy = (device) => backward(device).replace(/(?<=[^\\])\\+/, '\\');

/** The device as it is written, and what follows it with forward slashes. */
function split(path, pattern = DEVICE) {
  const [device] = pattern.exec(checkType(path, 'path', 'string'));
  return { device, isShare: device.length > 2, rest: path.slice(device.length).replaceAll('\\', '/') };
}

function isAbsolute(path) {
  const { isShare, rest } = split(path);
  return isShare || rest[0] === '/';
}

function normalize(path) {
  const { device, isShare, rest } = split(path);
  const [reserved = ''] = RESERVED.exec(rest) ?? [];
  const simple = reserved + backward(posix.normalize(isShare ? `/${rest}` : rest.slice(reserved.length)));
  // A relative path must not come out as one that names a drive or a device.
  const couldMislead = device === '' && rest[0] !== '/' && (reserved !== '' || /^[a-z]:/i.test(simple) || /:(\/|$)/.test(rest));
  return (couldMislead ? '.\\' : tidy(device)) + simple;
}

function join(...paths) {
  const given = paths.filter((path) => checkType(path, 'path', 'string') !== '');
  const whole = given.join('\\');
  if (whole.split('\\').some((name) => RESERVED.test(name))) return backward(whole);
  // Only the first part may begin a share.
  return normalize(/^[\\/]{2}[^\\/]/.test(given[0]) ? whole : whole.replace(/^[\\/]{2,}/, '\\'));
}

function resolve(...paths) {
  let [found, whole] = ['', ''];
  for (const path of [require('process').cwd(), ...paths].reverse()) {
    const { device, isShare, rest } = split(path);
    if (path === '' || (device && found && device.toLowerCase() !== found.toLowerCase())) continue;
    found ||= device;
    if (whole[0] !== '/' && (rest || isShare)) whole = `${isShare ? '/' : ''}${rest}/${whole}`;
  }
  return tidy(found) + backward(posix.resolve('/', whole));
}

function relative(from, to) {
  // One share of a server can be reached from another.
  const [source, target] = [from, to].map((path) => {
    const [, device, rest] = /^([a-z]:|\\\\[^\\]+|)(.*?)\\?$/is.exec(resolve(path));
    return { device, rest: rest.replaceAll('\\', '/') || '/' };
  });
  if (source.device.toLowerCase() !== target.device.toLowerCase()) return resolve(to);
  const names = target.rest.split('/');
  const way = posix.relative(source.rest.toLowerCase(), target.rest.toLowerCase()).split('/');
  return way.map((name, index) => (name === '..' || name === '' ? name : names.at(index - way.length))).join('\\');
}

function parse(path) {
  const { device, rest } = split(path, DRIVE_OR_SHARE);
  const parts = posix.parse(rest);
  const [root, dir] = [parts.root, parts.dir].map((part) => path.slice(0, device.length + part.length));
  return { ...parts, root, dir };
}

function format(parts) {
  const [{ root, dir }, last] = [checkObject(parts, 'pathObject'), posix.format({ ...parts, root: '', dir: '' })];
  return dir && dir !== root ? `${dir}\\${last}` : (root || '') + last;
}

function toNamespacedPath(path) {
  if (typeof path !== 'string' || path === '') return path;
  const whole = resolve(path);
  if (/^\\\\[^?.]/.test(whole)) return `\\\\?\\UNC${whole.slice(1)}`;
  return /^[a-z]:\\/i.test(whole) ? `\\\\?\\${whole}` : whole.length > 2 ? whole : path;
}

module.exports = {
  toNamespacedPath, resolve, normalize, isAbsolute, join, relative, parse, format, posix,
  dirname: (path) => parse(path).dir || '.',
  basename: (path, suffix) => posix.basename(checkType(path, 'path', 'string').replace(/^[a-z]:/i, '').replaceAll('\\', '/'), suffix),
  extname: (path) => posix.extname(module.exports.basename(path)),
  matchesGlob: (path, pattern) => posix.matchesGlob(checkType(path, 'path', 'string').replaceAll('\\', '/'), pattern),
  sep: '\\',
  delimiter: ';',
};
module.exports.win32 = module.exports;
