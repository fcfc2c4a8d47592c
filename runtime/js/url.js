// URLs, and paths as URLs.
'use strict';

const native = binding('url');
const path = require('path');
const { checkOptions, checkType, coded, defineMissing, invalidType, invalidValue } = require('internal/errors');
const legacy = require('internal/legacy-url');
const { URL, URLSearchParams } = require('internal/url');

const invalidPath = (problem, input) => Object.assign(coded(TypeError, 'ERR_INVALID_FILE_URL_PATH', `File URL path ${problem}`), { input });

/** `decode` takes the escapes out of the path. */
function toPath(given, options, decode, refusesSlashes) {
  const url = typeof given === 'string' ? new URL(given) : given;
  if (!url?.href || !url.protocol) throw invalidType('path', 'of type string or an instance of URL', given);
  if (url.protocol !== 'file:') throw coded(TypeError, 'ERR_INVALID_URL_SCHEME', 'The URL must be of scheme file');
  const { hostname, pathname } = url;
  if (!options?.windows) {
    if (hostname) throw coded(TypeError, 'ERR_INVALID_FILE_URL_HOST', 'File URL host must be "localhost" or empty on linux');
    if (refusesSlashes && /%2f/i.test(pathname)) throw invalidPath('must not include encoded / characters', url);
    return decode(pathname);
  }
  if (refusesSlashes && /%2f|%5c/i.test(pathname)) throw invalidPath('must not include encoded \\ or / characters', url);
  const file = pathname.replaceAll('/', '\\');
  if (hostname) return decode(`\\\\${encodeURIComponent(native.domainToUnicode(hostname))}${file}`);
  if (!/^\\[a-z](:|%3a)/i.test(file)) throw invalidPath('must be absolute', url);
  return decode(file.slice(1));
}

const fileURLToPath = (url, options) => toPath(url, options, decodeURIComponent, true);
const fileURLToPathBuffer = (url, options) => toPath(url, options, require('querystring').unescapeBuffer, false);

function pathToFileURL(file, options) {
  checkType(file, 'path', 'string');
  let host = '';
  let whole = path.resolve(file);
  if (options?.windows) {
    if (/^\\\\(\\|[^\\]*$)/.test(file)) throw invalidValue('path', file, 'is a UNC path without a server or a share');
    file = file.replace(/^\\\\\?\\(UNC(?=\\))?/, (_, isShare) => (isShare ? '\\' : '')).replaceAll('\\', '/');
    [, host = '', whole] = /^(?:\/\/([^/]+))?\/?(.*)/s.exec(path.win32.resolve(file).replaceAll('\\', '/'));
    whole = `/${whole}`;
  }
  if (file.endsWith('/') && !whole.endsWith('/')) whole += '/';
  // oxlint-disable-next-line no-control-regex
  const escaped = whole.replace(/[\0- %\\?#[\]^|~]/g, (char) => `%${char.charCodeAt(0).toString(16).toUpperCase().padStart(2, '0')}`);
  return new URL(`file://${host}${escaped}`);
}

function urlToHttpOptions(url) {
  const { protocol, hostname, hash, search, pathname, href, port, username, password } = checkType(url, 'url', 'object');
  const options = { ...url, protocol, hostname: hostname?.replace(/^\[(.*)\]$/, '$1'), hash, search, pathname, path: (pathname || '') + (search || ''), href };
  if (port !== '') options.port = Number(port);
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
  ...legacy, URL, URLSearchParams, fileURLToPath, fileURLToPathBuffer, pathToFileURL, urlToHttpOptions, format,
  domainToASCII: (domain) => native.domainToAscii(domain),
  domainToUnicode: (domain) => native.domainToUnicode(domain),
};
defineMissing(module.exports, 'url', 'URLPattern');
