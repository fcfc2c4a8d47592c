// `Request`.
'use strict';

const { notImplemented } = require('internal/errors');
const { validateHeaderName } = require('internal/http/names');
const { URL } = require('internal/url');
const { defineBodyMembers, toBody } = require('internal/web/fetch/body');
const { Headers, toHeaderList } = require('internal/web/fetch/headers');
const { INTERNAL, checkCount, defineInterface, isObject, showing, toDictionary } = require('internal/web/idl');

const USUAL_METHODS = new Set(['DELETE', 'GET', 'HEAD', 'OPTIONS', 'POST', 'PUT']);
const FORBIDDEN_METHODS = new Set(['CONNECT', 'TRACE', 'TRACK']);
/** The values of each option that has few. The first is the default. */
const CHOICES = {
  cache: ['default', 'no-store', 'reload', 'no-cache', 'force-cache', 'only-if-cached'],
  credentials: ['same-origin', 'omit', 'include'],
  duplex: ['half'],
  mode: ['cors', 'same-origin', 'no-cors'],
  priority: ['auto', 'high', 'low'],
  redirect: ['follow', 'manual', 'error'],
  referrerPolicy: [
    '', 'no-referrer', 'no-referrer-when-downgrade', 'same-origin', 'origin', 'strict-origin', 'origin-when-cross-origin',
    'strict-origin-when-cross-origin', 'unsafe-url',
  ],
};
const DEFAULTS = {
  ...Object.fromEntries(Object.entries(CHOICES).map(([name, values]) => [name, values[0]])),
  integrity: '',
  keepalive: false,
  referrer: 'about:client',
};

/** What a `Request` holds, or `undefined` for any other value. */
let stateOf;

function parseUrl(text) {
  try {
    return new URL(text);
  } catch (cause) {
    throw new TypeError(`Failed to parse URL from ${text}`, { cause });
  }
}

function toTarget(text) {
  const url = parseUrl(text);
  if (url.username || url.password) throw new TypeError(`Request cannot be constructed from a URL that includes credentials: ${text}`);
  return url;
}

function toMethod(method) {
  if (USUAL_METHODS.has(method)) return method;
  try {
    validateHeaderName(method);
  } catch {
    throw new TypeError(`'${method}' is not a valid HTTP method.`);
  }
  const upper = method.toUpperCase();
  if (FORBIDDEN_METHODS.has(upper)) throw new TypeError(`'${method}' HTTP method is unsupported.`);
  return USUAL_METHODS.has(upper) ? upper : method;
}

function choose(name, given) {
  const value = `${given}`;
  if (!CHOICES[name].includes(value)) throw new TypeError(`Request constructor: ${value} is not an accepted type. Expected one of ${CHOICES[name].join(', ')}.`);
  return value;
}

/** Those that are seldom given. Requests share `base` until one is. */
function readSettings(base, init) {
  const { cache, credentials, dispatcher, duplex, integrity, keepalive, mode, priority, redirect, referrer, referrerPolicy } = init;
  if (dispatcher != null) throw notImplemented("The option 'dispatcher' of fetch");
  if (duplex !== undefined) choose('duplex', duplex);
  if ((cache ?? credentials ?? integrity ?? keepalive ?? mode ?? priority ?? redirect ?? referrer ?? referrerPolicy) === undefined) return base;
  const settings = { ...base };
  for (const [name, value] of Object.entries({ cache, credentials, mode, priority, redirect, referrerPolicy })) {
    if (value !== undefined) settings[name] = choose(name, value);
  }
  if (integrity != null) settings.integrity = `${integrity}`;
  if (keepalive !== undefined) settings.keepalive = Boolean(keepalive);
  if (referrer !== undefined) settings.referrer = referrer === '' ? '' : parseUrl(`${referrer}`).href;
  if (settings.cache === 'only-if-cached' && settings.mode !== 'same-origin') throw new TypeError("'only-if-cached' can be set only with 'same-origin' mode");
  return settings;
}

function readSignal(signal) {
  if (signal !== null && (typeof signal.aborted !== 'boolean' || typeof signal.addEventListener !== 'function')) {
    throw new TypeError('RequestInit: Expected signal to be an instance of AbortSignal.');
  }
  return signal;
}

function readBody(state, base, { body, duplex }) {
  if (body == null && !base?.body) return null;
  if (state.method === 'GET' || state.method === 'HEAD') throw new TypeError('Request with GET/HEAD method cannot have body.');
  if (body == null) {
    if (!base.body.isUsable) throw new TypeError('Cannot construct a Request with a Request object that has already been used.');
    return base.body.move();
  }
  const given = toBody(body, state.headers);
  if (given.content === undefined && duplex === undefined) throw new TypeError('RequestInit: duplex option is required when sending a body.');
  if (given.content === undefined && state.settings.keepalive) throw new TypeError('keepalive cannot be used with a body that streams.');
  return given;
}

/** From the arguments of `new Request` and of `fetch`. */
function toState(input, options) {
  const init = toDictionary(options, 'init');
  const base = stateOf(input);
  const { headers, method, signal } = init;
  const state = {
    url: base?.url ?? toTarget(`${input}`),
    method: method === undefined ? (base?.method ?? 'GET') : toMethod(`${method}`),
    headers: headers === undefined && base !== undefined ? base.headers.clone() : toHeaderList(headers),
    signal: signal === undefined ? (base?.signal ?? null) : readSignal(signal),
    settings: readSettings(base?.settings ?? DEFAULTS, init),
    body: null,
  };
  state.body = readBody(state, base, init);
  return state;
}

/** A signal of the request's own, which follows the one that it was given. */
function follow(given) {
  const { AbortController, AbortSignal } = require('internal/abort');
  if (given instanceof AbortSignal) return AbortSignal.any([given]);
  const controller = new AbortController();
  if (given?.aborted) controller.abort(given.reason);
  else given?.addEventListener('abort', () => controller.abort(given.reason), { once: true });
  return controller.signal;
}

class Request {
  #state;
  #headers;
  #signal;

  static {
    stateOf = (value) => (isObject(value) && #state in value ? value.#state : undefined);
    for (const name of ['referrer', 'referrerPolicy', 'mode', 'credentials', 'cache', 'redirect', 'integrity', 'keepalive', 'duplex']) {
      Object.defineProperty(this.prototype, name, { configurable: true, get() { return this.#state.settings[name]; } });
    }
    defineBodyMembers(this, (request) => request.#state);
  }

  constructor(input, init = undefined) {
    checkCount(arguments.length, 1, 'Request constructor');
    this.#state = input === INTERNAL ? init : toState(input, init);
  }

  get method() {
    return this.#state.method;
  }

  get url() {
    return this.#state.url.href;
  }

  get headers() {
    return (this.#headers ??= new Headers(INTERNAL, this.#state.headers));
  }

  get signal() {
    return (this.#signal ??= follow(this.#state.signal));
  }

  get destination() {
    return '';
  }

  get isReloadNavigation() {
    return false;
  }

  get isHistoryNavigation() {
    return false;
  }

  clone() {
    const state = this.#state;
    return new Request(INTERNAL, { ...state, headers: state.headers.clone(), body: state.body?.clone() ?? null });
  }
}
defineInterface(Request, showing(
  'method url headers destination referrer referrerPolicy mode credentials cache redirect integrity keepalive isReloadNavigation isHistoryNavigation signal',
));

module.exports = { Request, parseUrl, toState };
