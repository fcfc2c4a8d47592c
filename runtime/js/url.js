// URLs, and paths as URLs.
'use strict';

const formats = binding('formats');
const path = require('path');
const { checkType, coded } = require('internal/errors');
const legacy = require('internal/legacy-url');
const { URL, URLSearchParams } = require('internal/url');

function fileURLToPath(given) {
  const url = typeof given === 'string' ? new URL(given) : given;
  if (url?.protocol !== 'file:') throw coded(TypeError, 'ERR_INVALID_URL_SCHEME', 'The URL must be of scheme file');
  if (url.hostname) throw coded(TypeError, 'ERR_INVALID_FILE_URL_HOST', 'File URL host must be "localhost" or empty on linux');
  if (/%2f/i.test(url.pathname)) throw coded(TypeError, 'ERR_INVALID_FILE_URL_PATH', 'File URL path must not include encoded / characters');
  return decodeURIComponent(url.pathname);
}

function pathToFileURL(file) {
  const whole = path.resolve(checkType(file, 'path', 'string')).replace(/(?<!\/)$/, file.endsWith('/') ? '/' : '');
  return new URL(`file://${whole.replace(/[%\\\n\r\t ?#]/g, encodeURIComponent)}`);
}

function urlToHttpOptions({ protocol, hostname, hash, search, pathname, href, port, username, password }) {
  const options = { protocol, hostname: hostname.replace(/^\[(.*)\]$/, '$1'), hash, search, pathname, path: pathname + search, href };
  if (port) options.port = Number(port);
  if (username || password) options.auth = `${decodeURIComponent(username)}:${decodeURIComponent(password)}`;
  return options;
}

function format(url, { auth = true, fragment = true, search = true } = {}) {
  if (!(url instanceof URL)) return legacy.format(url);
  return Object.assign(new URL(url), auth || { username: '', password: '' }, fragment || { hash: '' }, search || { search: '' }).href;
}

module.exports = {
  ...legacy, URL, URLSearchParams, fileURLToPath, pathToFileURL, urlToHttpOptions, format,
  domainToASCII: (domain) => formats.domainToAscii(domain),
  domainToUnicode: (domain) => formats.domainToUnicode(domain),
};
