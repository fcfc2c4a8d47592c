// HTTP's vocabulary, and the checks that keep a program's text from becoming syntax.
'use strict';

const { checkInteger, checkType, coded } = require('internal/errors');

exports.METHODS = ('ACL BIND CHECKOUT CONNECT COPY DELETE GET HEAD LINK LOCK M-SEARCH MERGE MKACTIVITY MKCALENDAR MKCOL MOVE NOTIFY ' +
  'OPTIONS PATCH POST PROPFIND PROPPATCH PURGE PUT QUERY REBIND REPORT SEARCH SOURCE SUBSCRIBE TRACE UNBIND UNLINK UNLOCK UNSUBSCRIBE').split(' ');

/** Each row is a code, and the phrases from it on. */
const STATUSES = [
  [100, 'Continue|Switching Protocols|Processing|Early Hints'],
  [200, 'OK|Created|Accepted|Non-Authoritative Information|No Content|Reset Content|Partial Content|Multi-Status|Already Reported'],
  [226, 'IM Used'],
  [300, 'Multiple Choices|Moved Permanently|Found|See Other|Not Modified|Use Proxy'],
  [307, 'Temporary Redirect|Permanent Redirect'],
  [400, 'Bad Request|Unauthorized|Payment Required|Forbidden|Not Found|Method Not Allowed|Not Acceptable|Proxy Authentication Required'],
  [408, 'Request Timeout|Conflict|Gone|Length Required|Precondition Failed|Payload Too Large|URI Too Long|Unsupported Media Type'],
  [416, "Range Not Satisfiable|Expectation Failed|I'm a Teapot"],
  [421, 'Misdirected Request|Unprocessable Entity|Locked|Failed Dependency|Too Early|Upgrade Required'],
  [428, 'Precondition Required|Too Many Requests'],
  [431, 'Request Header Fields Too Large'],
  [451, 'Unavailable For Legal Reasons'],
  [500, 'Internal Server Error|Not Implemented|Bad Gateway|Service Unavailable|Gateway Timeout|HTTP Version Not Supported'],
  [506, 'Variant Also Negotiates|Insufficient Storage|Loop Detected|Bandwidth Limit Exceeded|Not Extended|Network Authentication Required'],
];
exports.STATUS_CODES = Object.fromEntries(STATUSES.flatMap(([code, row]) => row.split('|').map((phrase, nth) => [code + nth, phrase])));

exports.MAX_HEADER_SIZE = checkInteger(Number(binding('process').option('max-http-header-size') ?? 16384), '--max-http-header-size', 1);

const TOKEN = /^[\^_`a-zA-Z0-9!#$%&'*+.|~-]+$/;
const NOT_TEXT = /[^\t\x20-\x7e\x80-\xff]/;
const MOST_KNOWN_NAMES = 500;
/** Names that were valid, and their lower case. */
const known = new Map();

/** Returns the name in lower case. */
exports.validateHeaderName = (name, label = 'Header name') => {
  const lower = known.get(name);
  if (lower !== undefined) return lower;
  if (typeof name !== 'string' || !TOKEN.test(name)) throw coded(TypeError, 'ERR_INVALID_HTTP_TOKEN', `${label} must be a valid HTTP token ["${name}"]`);
  if (known.size === MOST_KNOWN_NAMES) known.clear();
  return known.set(name, name.toLowerCase()).get(name);
};

exports.lowerCaseOf = (name) => known.get(name) ?? checkType(name, 'name', 'string').toLowerCase();
exports.isText = (value) => !NOT_TEXT.test(value);

exports.validateHeaderValue = (name, value, place = 'header') => {
  if (value === undefined) throw coded(TypeError, 'ERR_HTTP_INVALID_HEADER_VALUE', `Invalid value "undefined" for header "${name}"`);
  if (typeof value !== 'number' && NOT_TEXT.test(value)) throw coded(TypeError, 'ERR_INVALID_CHAR', `Invalid character in ${place} content ["${name}"]`);
};

exports.connectionReset = (message) => Object.assign(new Error(message), { code: 'ECONNRESET' });
