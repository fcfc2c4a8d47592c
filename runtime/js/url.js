// URLs, and paths as URLs.
'use strict';

const native = binding('url');
const path = require('path');
const { checkOptions, checkType, coded, defineMissing } = require('internal/errors');
const legacy = require('internal/legacy-url');
const { URL, URLSearchParams } = require('internal/url');

const invalidPath = (problem) => coded(TypeError, 'ERR_INVALID_FILE_URL_PATH', `File URL path ${problem}`);

function toWindowsPath({ hostname, pathname }) {
  if (/%2f|%5c/i.test(pathname)) throw invalidPath('must not include encoded \\ or / characters');
  const file = decodeURIComponent(pathname.replaceAll('/', '\\'));
  if (hostname) return `\\\\${native.domainToUnicode(hostname)}${file}`;
  if (!/^\\[a-z]:/i.test(file)) throw invalidPath('must be absolute');
  return file.slice(1);
}

function fileURLToPath(given, options) {
  const url = typeof given === 'string' ? new URL(given) : given;
  if (url?.protocol !== 'file:') throw coded(TypeError, 'ERR_INVALID_URL_SCHEME', 'The URL must be of scheme file');
  if (options?.windows) return toWindowsPath(url);
  if (url.hostname) throw coded(TypeError, 'ERR_INVALID_FILE_URL_HOST', 'File URL host must be "localhost" or empty on linux');
  if (/%2f/i.test(url.pathname)) throw invalidPath('must not include encoded / characters');
  return decodeURIComponent(url.pathname);
}

function pathToFileURL(file, options) {
  checkType(file, 'path', 'string');
  let host = '';
  let whole = path.resolve(file);
  if (options?.windows) {
    file = file.replace(/^\\\\\?\\(UNC(?=\\))?/, (_, isShare) => (isShare ? '\\' : '')).replaceAll('\\', '/');
    [, host = '', whole] = /^(?:\/\/([^/]+))?\/?(.*)/s.exec(path.win32.resolve(file).replaceAll('\\', '/'));
    whole = `/${whole}`;
  }
  if (file.endsWith('/') && !whole.endsWith('/')) whole += '/';
  // oxlint-disable-next-line no-control-regex
  const escaped = whole.replace(/[\0- %\\?#[\]^|~]/g, (char) => `%${char.charCodeAt(0).toString(16).toUpperCase().padStart(2, '0')}`);
  return new URL(`file://${host}${escaped}`);
}

function urlToHttpOptions({ protocol, hostname, hash, search, pathname, href, port, username, password }) {
  const options = { protocol, hostname: hostname.replace(/^\[(.*)\]$/, '$1'), hash, search, pathname, path: pathname + search, href };
  if (port) options.port = Number(port);
  if (username || password) options.auth = `${decodeURIComponent(username)}:${decodeURIComponent(password)}`;
  return options;
}

function format(url, options) {
  if (!(url instanceof URL)) return legacy.format(url);
  const { auth = true, fragment = true, search = true, unicode } = checkOptions(options || undefined);
  const { href, hostname, protocol, username, password } =
    Object.assign(new URL(url), auth ? {} : { username: '', password: '' }, fragment ? {} : { hash: '' }, search ? {} : { search: '' });
  if (!unicode || !hostname.includes('xn--')) return href;
  const hostStart = username || password ? href.indexOf('@') + 1 : `${protocol}//`.length;
  return href.slice(0, hostStart) + native.domainToUnicode(hostname) + href.slice(hostStart + hostname.length);
}

module.exports = {
  ...legacy, URL, URLSearchParams, fileURLToPath, pathToFileURL, urlToHttpOptions, format,
  domainToASCII: (domain) => native.domainToAscii(domain),
  domainToUnicode: (domain) => native.domainToUnicode(domain),
};
defineMissing(module.exports, 'url', 'URLPattern fileURLToPathBuffer');
