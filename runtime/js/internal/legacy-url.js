// `url.parse` and its kin, which take any text, and relative URLs too.
'use strict';

const { checkType, coded, invalidType, invalidValue } = require('internal/errors');
const { URL } = require('internal/url');

const FIELDS = ['protocol', 'slashes', 'auth', 'host', 'port', 'hostname', 'hash', 'search', 'query', 'pathname', 'path', 'href'];
const SLASHED = /^(https?|ftp|gopher|file|wss?):$/;
const escape = (text) => text.replace(/[\t\n\r "'<>\\^`{|}]/g, (char) => `%${char.charCodeAt(0).toString(16).toUpperCase().padStart(2, '0')}`);

const invalidUrl = (input) => Object.assign(coded(TypeError, 'ERR_INVALID_URL', 'Invalid URL'), { input });

function Url() {
  for (const name of FIELDS) this[name] = null;
}

Object.assign(Url.prototype, {
  format() {
    return format(this);
  },
  parse(...args) {
    return Object.assign(this, parse(...args));
  },
  resolve(to) {
    return resolve(format(this), to);
  },
  resolveObject(to) {
    return resolveObject(this, to);
  },
});

function parse(text, parsesQuery, slashesDenoteHost) {
  if (text instanceof Url) return text;
  const [url, whole] = [new Url(), checkType(text, 'url', 'string').trim().replace(/^[^?#]*/, (start) => start.replaceAll('\\', '/'))];
  const [, protocol, place, search, hash] = /^([a-z0-9.+-]+:)?([^?#]*)(\?[^#]*)?(#.*)?$/is.exec(whole);
  let pathname = place;
  url.protocol = protocol?.toLowerCase() ?? null;
  if (place.startsWith('//') && (protocol || slashesDenoteHost)) url.slashes = true;
  if (url.slashes || (protocol && !SLASHED.test(url.protocol) && url.protocol !== 'javascript:')) {
    const [, auth, hostname, port, rest] = /^(?:([^/]*)@)?(\[[^\]/]*\]|[^/:]*)(?::(\d*))?(.*)$/s.exec(url.slashes ? place.slice(2) : place);
    // oxlint-disable-next-line no-control-regex
    if (/[\0\t\n\r #%/<>?@\\^|]/.test(hostname) && hostname[0] === '[') throw invalidUrl(text);
    if (/^[^/]/.test(rest) && port !== undefined) throw invalidValue('url', text, 'has an invalid port');
    const name = /\P{ASCII}/u.test(hostname) ? binding('url').domainToAscii(hostname) : hostname.toLowerCase();
    if (name === '' && hostname !== '') throw invalidUrl(text);
    const host = name + (port ? `:${port}` : '');
    Object.assign(url, { auth: auth === undefined ? null : decodeURIComponent(auth), host, port: port || null, hostname: name.replace(/^\[|\]$/g, '') });
    pathname = rest || (SLASHED.test(url.protocol) && hostname ? '/' : '');
  }
  Object.assign(url, { hash: hash ? escape(hash) : null, search: search ? escape(search) : null, pathname: escape(pathname) || null });
  url.query = parsesQuery ? require('querystring').parse(url.search?.slice(1)) : (url.search?.slice(1) ?? null);
  url.path = url.pathname || url.search ? (url.pathname ?? '') + (url.search ?? '') : null;
  return Object.assign(url, { href: format(url) });
}

function format(given) {
  if (typeof given !== 'string' && (typeof given !== 'object' || given === null)) throw invalidType('urlObject', 'one of type object or string', given);
  const { protocol, slashes, auth, host, hostname, port, pathname, search, query, hash } = typeof given === 'string' ? parse(given) : given;
  const lead = (mark, text) => (!text ? '' : text[0] === mark ? text : mark + text);
  const scheme = protocol ? protocol.replace(/:?$/, ':') : '';
  const place = host || (hostname ? `${/^[^[]*:/.test(hostname) ? `[${hostname}]` : hostname}${lead(':', port && `${port}`)}` : '');
  const authority = place && `${auth ? `${encodeURIComponent(auth).replaceAll('%3A', ':')}@` : ''}${place}`;
  const hasSlashes = slashes || (SLASHED.test(scheme) && (authority || scheme === 'file:'));
  const path = (pathname ?? '').replace(/[#?]/g, encodeURIComponent);
  const question = lead('?', search || (typeof query === 'object' ? require('querystring').stringify(query) : '')).replaceAll('#', '%23');
  return `${scheme}${hasSlashes ? `//${authority}${lead('/', path)}` : authority + path}${question}${lead('#', hash)}`;
}

/** What both lack is made up, and taken off again: a scheme, a host, and a folder for each `..` to leave. */
function resolve(from, to) {
  const [SCHEME, HOST, FOLDER] = ['relative:', '//host', '%00/'];
  const depth = `${from}/${to}`.split('..').length - 1;
  const { href, protocol } = new URL(to, new URL(from, `${SCHEME}${HOST}/${FOLDER.repeat(depth)}`));
  if (protocol !== SCHEME) return href;
  if (from.startsWith('//') || to.startsWith('//')) return href.slice(SCHEME.length);
  const path = href.slice(SCHEME.length + HOST.length);
  if (from[0] === '/' || to[0] === '/') return path;
  let kept = 0;
  while (kept < depth && path.startsWith(FOLDER, 1 + kept * FOLDER.length)) kept++;
  return '../'.repeat(depth - kept) + path.slice(1 + kept * FOLDER.length);
}

const resolveObject = (from, to) => (from ? parse(resolve(format(from), format(to))) : to);

module.exports = { Url, format, parse, resolve, resolveObject };
