// Windows paths, which packages take apart on any system. Each is a drive or a share, and then a POSIX path.
'use strict';

const posix = require('path');
const { checkType, defineMissing } = require('internal/errors');

const DEVICE = /^(?:[a-z]:|[\\/]{2}[^\\/]+[\\/]+[^\\/]+)?/i;
const backward = (path) => path.replaceAll('/', '\\');

/** The device as it is written, and what follows it with forward slashes. */
function split(path) {
  const [device] = DEVICE.exec(checkType(path, 'path', 'string'));
  return { device, isShare: device.length > 2, rest: path.slice(device.length).replaceAll('\\', '/') };
}

function isAbsolute(path) {
  const { isShare, rest } = split(path);
  return isShare || rest[0] === '/';
}

function normalize(path) {
  const { device, isShare, rest } = split(path);
  return backward(device).replace(/(?<=[^\\])\\+/, '\\') + backward(posix.normalize(isShare ? `/${rest}` : rest));
}

function join(...paths) {
  const given = paths.filter((path) => checkType(path, 'path', 'string') !== '');
  const whole = given.join('\\');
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
  return backward(found + posix.resolve('/', whole));
}

function relative(from, to) {
  const [source, target] = [from, to].map((path) => split(resolve(path)));
  if (source.device.toLowerCase() !== target.device.toLowerCase()) return resolve(to);
  const names = target.rest.split('/');
  const way = posix.relative(source.rest.toLowerCase(), target.rest.toLowerCase()).split('/');
  return way.map((name, index) => (name === '..' || name === '' ? name : names.at(index - way.length))).join('\\');
}

function parse(path) {
  const { device, rest } = split(path);
  const parts = posix.parse(rest);
  const [root, dir] = [parts.root, parts.dir].map((part) => path.slice(0, device.length + part.length));
  return { ...parts, root, dir };
}

function format(parts) {
  const [{ root, dir }, last] = [checkType(parts, 'pathObject', 'object'), posix.format({ ...parts, root: '', dir: '' })];
  return dir && dir !== root ? `${dir}\\${last}` : (root || '') + last;
}

module.exports = {
  resolve, normalize, isAbsolute, join, relative, parse, format, posix,
  dirname: (path) => parse(path).dir || '.',
  basename: (path, suffix) => posix.basename(checkType(path, 'path', 'string').replace(/^[a-z]:/i, '').replaceAll('\\', '/'), suffix),
  extname: (path) => posix.extname(module.exports.basename(path)),
  sep: '\\',
  delimiter: ';',
};
module.exports.win32 = module.exports;
defineMissing(module.exports, 'path.win32', 'matchesGlob toNamespacedPath');
