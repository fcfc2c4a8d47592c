// `Response`.
'use strict';

const { defineBodyMembers, toBody } = require('internal/web/fetch/body');
const { HeaderList, Headers, toHeaderList } = require('internal/web/fetch/headers');
const { INTERNAL, checkCount, defineInterface, showing, toDictionary } = require('internal/web/idl');

const BODILESS_STATUSES = new Set([101, 103, 204, 205, 304]);
const REDIRECT_STATUSES = new Set([301, 302, 303, 307, 308]);
const NOT_A_PHRASE = /[^\t\x20-\x7e\x80-\xff]/;

const createState = (status, statusText, headers) => ({ type: 'default', url: '', redirected: false, status, statusText, headers, body: null });

/** `type` is that of the body, in the place of the one that it implies. */
function toState(body, init, type) {
  const { headers, status: givenStatus = 200, statusText: givenText = '' } = toDictionary(init, 'init');
  const status = givenStatus & 0xffff;
  const statusText = `${givenText}`;
  if (status < 200 || status > 599) throw new RangeError('init["status"] must be in the range of 200 to 599, inclusive.');
  if (statusText !== '' && NOT_A_PHRASE.test(statusText)) throw new TypeError('Invalid statusText');
  const state = createState(status, statusText, toHeaderList(headers));
  if (body === null) return state;
  if (status !== 200 && BODILESS_STATUSES.has(status)) throw new TypeError(`Response constructor: Invalid response status code ${status}`);
  if (type !== undefined) state.headers.setIfAbsent('content-type', type);
  state.body = toBody(body, state.headers);
  return state;
}

/** A response whose headers the program cannot change. `fields` are those of its state that are not the usual ones. */
function sealedResponse(status, statusText, headers, fields) {
  headers.isImmutable = true;
  return new Response(INTERNAL, Object.assign(createState(status, statusText, headers), fields));
}

class Response {
  #state;
  #headers;

  static {
    defineBodyMembers(this, (response) => response.#state);
  }

  constructor(body = null, init = undefined) {
    this.#state = body === INTERNAL ? init : toState(body, init);
  }

  static error() {
    return sealedResponse(0, '', new HeaderList(), { type: 'error' });
  }

  static json(data, init = undefined) {
    checkCount(arguments.length, 1, 'Response.json');
    const text = JSON.stringify(data);
    if (text === undefined) throw new TypeError('Value is not JSON serializable');
    return new Response(INTERNAL, toState(text, init, 'application/json'));
  }

  static redirect(url, status = 302) {
    const headers = new HeaderList();
    headers.set('location', require('internal/web/fetch/request').parseUrl(`${url}`).href);
    if (!REDIRECT_STATUSES.has(status & 0xffff)) throw new RangeError(`Invalid status code ${status}`);
    return sealedResponse(status & 0xffff, '', headers);
  }

  get type() {
    return this.#state.type;
  }

  get url() {
    return this.#state.url;
  }

  get redirected() {
    return this.#state.redirected;
  }

  get status() {
    return this.#state.status;
  }

  get ok() {
    return this.#state.status >= 200 && this.#state.status < 300;
  }

  get statusText() {
    return this.#state.statusText;
  }

  get headers() {
    return (this.#headers ??= new Headers(INTERNAL, this.#state.headers));
  }

  clone() {
    const state = this.#state;
    const headers = Object.assign(state.headers.clone(), { isImmutable: state.headers.isImmutable });
    return new Response(INTERNAL, { ...state, headers, body: state.body?.clone() ?? null });
  }
}
defineInterface(Response, showing('status statusText headers body bodyUsed ok redirected type url'));

module.exports = { BODILESS_STATUSES, REDIRECT_STATUSES, Response, sealedResponse };
