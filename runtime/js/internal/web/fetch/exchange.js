// One request of `fetch` over `http` or `https`, until its response's head has come.
'use strict';

const { coded } = require('internal/errors');
const { refuseProxyOfEnvironment } = require('internal/http/options');
const { URL } = require('internal/url');
const { download } = require('internal/web/fetch/download');
const { HeaderList } = require('internal/web/fetch/headers');
const { ignore } = require('internal/web/idl');

/** The Fetch Standard's list: the servers of other protocols, which might take a request for their own commands. */
const BAD_PORTS = new Set(`0 1 7 9 11 13 15 17 19 20 21 22 23 25 37 42 43 53 69 77 79 87 95 101 102 103 104 109 110 111 113 115 117 119 123 135
  137 139 143 161 179 389 427 465 512 513 514 515 526 530 531 532 540 548 554 556 563 587 601 636 989 990 993 995 1719 1720 1723 2049 3659
  4045 4190 5060 5061 6000 6566 6665 6666 6667 6668 6669 6679 6697 10080`.split(/\s+/));
/** The connection's own business. */
const FORBIDDEN_HEADERS = ['transfer-encoding', 'keep-alive', 'upgrade', 'expect'];
const EXPECTS_BODY = new Set(['POST', 'PUT', 'PATCH']);
const LONGEST_SILENCE = 300_000;
const LONGEST_IDLENESS = 4000;

const silence = (code) => coded(Error, code, 'The server has been silent for too long');

/** They are not the global agents, so options that a program gives those cannot weaken these. */
const agents = { __proto__: null };
const agentFor = (module) => (agents[module] ??= new (require(module).Agent)({ keepAlive: true, timeout: LONGEST_IDLENESS }));

/** What the policy lets `url` know of the referrer, if anything. */
function referrerFor(url, { referrer, referrerPolicy }) {
  if (!referrer.startsWith('http')) return undefined;
  const from = Object.assign(new URL(referrer), { username: '', password: '', hash: '' });
  const policy = referrerPolicy || 'strict-origin-when-cross-origin';
  const isSame = from.origin === url.origin;
  const isDowngrade = from.protocol === 'https:' && url.protocol !== 'https:';
  if (policy === 'no-referrer' || (policy === 'same-origin' && !isSame) || (isDowngrade && /^strict|downgrade$/.test(policy))) return undefined;
  return policy === 'origin' || policy === 'strict-origin' || (policy.endsWith('cross-origin') && !isSame) ? `${from.origin}/` : from.href;
}

/** `length` is that of the body, if it is known. */
function linesToSend({ url, method, headers: given, settings, body }, length) {
  const forbidden = FORBIDDEN_HEADERS.find((key) => given.has(key));
  if (forbidden) throw coded(Error, 'UND_ERR_INVALID_ARG', `invalid ${forbidden} header`);
  const headers = given.clone();
  const referrer = referrerFor(url, settings);
  headers.delete('host');
  headers.setIfAbsent('accept', '*/*');
  headers.setIfAbsent('accept-language', '*');
  headers.set('sec-fetch-mode', settings.mode);
  if (referrer) headers.setIfAbsent('referer', referrer);
  headers.setIfAbsent('user-agent', 'node');
  if (settings.cache === 'no-cache') headers.setIfAbsent('cache-control', 'max-age=0');
  if (settings.cache === 'no-store' || settings.cache === 'reload') for (const key of ['pragma', 'cache-control']) headers.setIfAbsent(key, 'no-cache');
  headers.setIfAbsent('accept-encoding', headers.has('range') ? 'identity' : url.protocol === 'https:' ? 'br, gzip, deflate' : 'gzip, deflate');
  if (body === null && !EXPECTS_BODY.has(method)) headers.delete('content-length');
  else if (length !== undefined) headers.setIfAbsent('content-length', `${length}`);
  else if (!headers.has('content-length')) headers.set('transfer-encoding', 'chunked');
  const connection = headers.has('connection') ? [] : [['connection', 'keep-alive']];
  return [['host', url.host], ...connection, ...headers.lines];
}

async function upload(stream, outgoing) {
  const reader = stream.getReader();
  let wake = ignore;
  outgoing.on('drain', () => wake()).on('close', () => {
    reader.cancel(outgoing.errored ?? undefined).catch(ignore);
    wake();
  });
  // The server may answer before the first chunk is ready.
  outgoing.flushHeaders();
  while (!outgoing.destroyed) {
    const { done, value } = await reader.read();
    if (outgoing.destroyed) return;
    if (done) return void outgoing.end();
    if (!(value instanceof Uint8Array) && typeof value !== 'string') throw new TypeError('Received non-Uint8Array chunk');
    // The program may write to its chunk again before the socket has.
    if (!outgoing.write(typeof value === 'string' ? value : new Uint8Array(value))) await new Promise((resolve) => (wake = resolve));
  }
}

/** `parts` are those of a body that was given whole. */
function send(outgoing, body, parts) {
  if (parts?.every((part) => part instanceof Uint8Array)) {
    for (const part of parts) outgoing.write(part);
    return void outgoing.end();
  }
  const stream = parts === undefined ? body.stream : require('internal/web/blob').blobOf(parts).stream();
  upload(stream, outgoing).catch((error) => outgoing.destroy(error));
}

function toAnswer(incoming, outgoing, signal) {
  const { rawHeaders, statusCode: status, statusMessage: statusText } = incoming;
  const headers = new HeaderList();
  for (let index = 0; index < rawHeaders.length; index += 2) headers.append(rawHeaders[index].toLowerCase(), rawHeaders[index + 1], rawHeaders[index]);
  // While the program is not reading, the silence is ours.
  incoming.on('error', ignore).on('timeout', () => incoming.isPaused() || incoming.destroy(silence('UND_ERR_BODY_TIMEOUT')));
  return {
    status, statusText, headers,
    open: () => download(incoming, headers.get('content-encoding'), signal),
    // What has not come yet may never end.
    discard: () => void (incoming.complete ? incoming.resume() : outgoing.destroy()),
  };
}

exports.ask = (request) => new Promise((resolve, reject) => {
  const { url, method, body, signal } = request;
  if (signal?.aborted) throw signal.reason;
  if (BAD_PORTS.has(url.port)) throw new Error('bad port');
  refuseProxyOfEnvironment();
  const module = url.protocol.slice(0, -1);
  const parts = body === null ? [] : body.parts;
  const headers = linesToSend(request, parts?.reduce((total, part) => total + part.length, 0));
  // `search` does not tell an empty query from none.
  const query = url.search || (url.href.split('#', 1)[0].endsWith('?') ? '?' : '');
  const place = { host: url.hostname.replace(/^\[|\]$/g, ''), port: url.port, path: url.pathname + query };
  const outgoing = require(module).request({ ...place, method, headers, agent: agentFor(module), timeout: LONGEST_SILENCE });
  // A method keeps its case.
  outgoing.method = method;
  outgoing.strictContentLength = true;
  outgoing.on('error', reject).on('response', (incoming) => resolve(toAnswer(incoming, outgoing, signal)));
  outgoing.on('timeout', () => outgoing.res ?? outgoing.destroy(silence('UND_ERR_HEADERS_TIMEOUT')));
  const abort = () => outgoing.destroy(new Error('aborted'));
  signal?.addEventListener('abort', abort);
  outgoing.on('close', () => {
    signal?.removeEventListener('abort', abort);
    if (!outgoing.res || outgoing.res.upgrade) reject(new Error('other side closed'));
  });
  try {
    send(outgoing, body, parts);
  } catch (error) {
    outgoing.destroy(error);
  }
});
