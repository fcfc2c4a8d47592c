// `fetch`: it follows redirects, and what identifies the user goes only to the origin that the program named.
//
// An answer is what one URL gives: a `status`, its `statusText`, `headers`, `open()`, which gives the body, and `discard()`.
'use strict';

const { URL } = require('internal/url');
const { Body } = require('internal/web/fetch/body');
const { toState } = require('internal/web/fetch/request');
const { BODILESS_STATUSES, REDIRECT_STATUSES, sealedResponse } = require('internal/web/fetch/response');
const { checkCount } = require('internal/web/idl');

const MOST_REDIRECTS = 20;
const ORIGIN_HEADERS = ['authorization', 'proxy-authorization', 'cookie', 'host'];
const BODY_HEADERS = ['content-encoding', 'content-language', 'content-length', 'content-location', 'content-type'];
/** The strongest comes first. */
const HASHES = ['sha512', 'sha384', 'sha256'];

const isHttp = ({ protocol }) => protocol === 'http:' || protocol === 'https:';
const ask = (request) => require(isHttp(request.url) ? 'internal/web/fetch/exchange' : 'internal/web/fetch/local').ask(request);

/** Changes `request` into the one that the redirect asks for. */
function redirect(request, status, location) {
  // A header's bytes are read as Latin-1, but servers send UTF-8.
  const url = new URL(location.replace(/[\x80-\xff]/g, (byte) => `%${byte.charCodeAt(0).toString(16).toUpperCase()}`), request.url);
  if (!isHttp(url)) throw new Error('URL scheme must be a HTTP(S) scheme');
  if (url.username || url.password) throw new Error('URL cannot contain credentials');
  const { method, headers } = request;
  if (status !== 303 && request.body !== null && request.body.content === undefined) throw new Error('a body that streams cannot be sent again');
  if (status === 303 ? method !== 'HEAD' : status < 303 && method === 'POST') {
    request.method = 'GET';
    request.body = null;
    for (const key of BODY_HEADERS) headers.delete(key);
  }
  if (url.origin !== request.url.origin) {
    if (request.settings.mode === 'same-origin') throw new Error('request mode is "same-origin", but the redirect leaves the origin');
    for (const key of ORIGIN_HEADERS) headers.delete(key);
  }
  request.url = url;
}

/** Reads the whole body, and gives it again if it has one of the hashes that `integrity` lists. */
async function verified(body, integrity) {
  const content = await (body?.take() ?? []);
  const claims = Array.from(integrity.matchAll(/(?<!\S)(sha\d+)-([\w+/-]*)/gi), (match) => ({ name: match[1].toLowerCase(), digest: match[2] }));
  const strongest = HASHES.find((name) => claims.some((claim) => claim.name === name));
  if (strongest !== undefined) {
    const hash = require('crypto').createHash(strongest);
    for (const part of content) hash.update(part instanceof Uint8Array ? part : part.read());
    const actual = hash.digest('base64url');
    const matches = ({ name, digest }) => name === strongest && digest.replaceAll('+', '-').replaceAll('/', '_') === actual;
    if (!claims.some(matches)) throw new Error('integrity mismatch');
  }
  return body && new Body(content);
}

async function follow(request) {
  const { integrity, redirect: policy } = request.settings;
  const { origin } = request.url;
  let type = 'basic';
  for (let redirects = 0; ; redirects++) {
    const answer = await ask(request);
    const { status, statusText, headers } = answer;
    const isRedirect = REDIRECT_STATUSES.has(status) && (policy === 'error' || (policy === 'follow' && headers.has('location')));
    const hasBody = !isRedirect && request.method !== 'HEAD' && !BODILESS_STATUSES.has(status);
    if (!hasBody) answer.discard();
    if (!isRedirect) {
      const body = hasBody ? answer.open() : null;
      const fields = { type, url: request.url.href.split('#')[0], redirected: redirects > 0, body: integrity ? await verified(body, integrity) : body };
      return sealedResponse(status, statusText, headers, fields);
    }
    if (policy === 'error') throw new Error('unexpected redirect');
    if (redirects === MOST_REDIRECTS) throw new Error('redirect count exceeded');
    redirect(request, status, headers.get('location'));
    if (request.url.origin !== origin) type = 'cors';
  }
}

async function start(count, input, init) {
  checkCount(count, 1, 'fetch');
  const request = toState(input, init);
  const { signal } = request;
  if (signal?.aborted) throw signal.reason;
  try {
    return await follow(request);
  } catch (cause) {
    throw signal?.aborted ? signal.reason : new TypeError('fetch failed', { cause });
  }
}

exports.fetch = function fetch(input, init = undefined) {
  return start(arguments.length, input, init);
};
