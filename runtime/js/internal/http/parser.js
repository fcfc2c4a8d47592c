// Divides a connection's bytes into messages. `httparse` reads each head; here is what says where a body ends.
'use strict';

const { parseHead } = binding('formats');
const { Buffer } = require('buffer');
const { validateHeaderName } = require('internal/http/names');

const [REQUEST, RESPONSE, TRAILERS] = [0, 1, 2];
const [HEAD, BODY, CHUNK_SIZE, CHUNK, CHUNK_END, TRAILER, UNTIL_END, STOPPED] = [0, 1, 2, 3, 4, 5, 6, 7];
const CHUNK_LINE = /^([0-9a-f]{1,13})(;[\t\x20-\x7e]*)?\r\n$/i;
const WORDS = /[^,\s]+/g;
const LINE_FEED = 10;

/** What `onHead` may answer, besides nothing. */
const [NO_BODY, UPGRADED] = ['no body', 'upgraded'];

/**
 * `sink` has `onHead(head)`, `onBody(bytes)`, `onEnd(trailers)`, `onUpgrade(rest)` and `onError(error)`. After either of the
 * last two, the parser takes nothing more.
 */
class Parser {
  #kind;
  #sink;
  #limit;
  #state = HEAD;
  #left = 0;
  /** The start of a head or a line. */
  #kept;

  constructor(kind, limit, sink) {
    [this.#kind, this.#limit, this.#sink] = [kind, limit, sink];
  }

  get isBetweenMessages() {
    return this.#state === HEAD && this.#kept === undefined;
  }

  stop() {
    this.#state = STOPPED;
  }

  #fail(code) {
    this.stop();
    this.#sink.onError(Object.assign(new Error(`Parse Error: ${code.slice(4).toLowerCase().replaceAll('_', ' ')}`), { code }));
    return Infinity;
  }

  feed(chunk) {
    const bytes = this.#kept === undefined ? chunk : Buffer.concat([this.#kept, chunk]);
    this.#kept = undefined;
    // Each step returns where the next begins.
    for (let at = 0; at < bytes.length && this.#state !== STOPPED; ) {
      const state = this.#state;
      if (state === HEAD || state === TRAILER) at = this.#head(bytes, at);
      else if (state === CHUNK_SIZE || state === CHUNK_END) at = this.#line(bytes, at);
      else at = this.#body(bytes, at);
    }
  }

  /** The connection has ended. */
  finish() {
    if (this.#state === UNTIL_END) this.#end();
  }

  #keep(bytes, at) {
    if (bytes.length - at > this.#limit) return this.#fail('HPE_HEADER_OVERFLOW');
    this.#kept = bytes.subarray(at);
    return Infinity;
  }

  #end(trailers) {
    if (this.#state === STOPPED) return;
    this.#state = HEAD;
    this.#sink.onEnd(trailers);
  }

  #head(bytes, at) {
    const fields = parseHead(bytes, at, this.#state === TRAILER ? TRAILERS : this.#kind);
    if (fields === undefined) return this.#keep(bytes, at);
    if (typeof fields === 'string') return this.#fail(fields);
    const end = fields[0];
    if (end - at > this.#limit) return this.#fail('HPE_HEADER_OVERFLOW');
    const head = { minor: fields[1], first: fields[2], second: fields[3], headers: fields.slice(4), keepsAlive: fields[1] > 0, upgrades: false };
    if (this.#state === TRAILER) {
      this.#end(head.headers);
      return end;
    }
    const problem = this.#frame(head);
    if (problem !== undefined) return this.#fail(problem);
    const answer = this.#sink.onHead(head);
    if (answer === UPGRADED) {
      this.stop();
      this.#sink.onUpgrade(bytes.subarray(end));
    } else if (answer === NO_BODY || (this.#state === BODY && this.#left === 0)) {
      this.#end();
    }
    return end;
  }

  /** Sets the state for the body. Where two readers could disagree on its end, returns an error's code. */
  #frame(head) {
    const { headers } = head;
    let length;
    let codings;
    let connection;
    let hasUpgrade = false;
    for (let index = 0; index < headers.length; index += 2) {
      const name = validateHeaderName(headers[index]);
      const value = headers[index + 1];
      if (name === 'content-length') {
        if (length !== undefined || !/^\d{1,15}$/.test(value)) return 'HPE_INVALID_CONTENT_LENGTH';
        length = Number(value);
      } else if (name === 'transfer-encoding') {
        codings = (codings ?? []).concat(value.toLowerCase().match(WORDS) ?? []);
      } else if (name === 'connection' && (value !== 'keep-alive' || !head.keepsAlive)) {
        connection = (connection ?? []).concat(value.toLowerCase().match(WORDS) ?? []);
      } else if (name === 'upgrade') {
        hasUpgrade = true;
      }
    }
    if (connection !== undefined) {
      head.keepsAlive = !connection.includes('close') && (head.keepsAlive || connection.includes('keep-alive'));
      head.upgrades = hasUpgrade && connection.includes('upgrade');
    }
    const isChunked = codings !== undefined && codings.length > 0 && codings.indexOf('chunked') === codings.length - 1;
    if (codings !== undefined && (length !== undefined || (!isChunked && this.#kind === REQUEST))) return 'HPE_INVALID_TRANSFER_ENCODING';
    this.#left = length ?? 0;
    this.#state = isChunked ? CHUNK_SIZE : length === undefined && this.#kind === RESPONSE ? UNTIL_END : BODY;
    return undefined;
  }

  #line(bytes, at) {
    const end = bytes.indexOf(LINE_FEED, at) + 1;
    if (end === 0) return this.#keep(bytes, at);
    const line = bytes.toString('latin1', at, end);
    if (this.#state === CHUNK_END) {
      this.#state = CHUNK_SIZE;
      return line === '\r\n' ? end : this.#fail('HPE_STRICT');
    }
    const digits = CHUNK_LINE.exec(line)?.[1];
    if (digits === undefined) return this.#fail('HPE_INVALID_CHUNK_SIZE');
    this.#left = parseInt(digits, 16);
    this.#state = this.#left > 0 ? CHUNK : TRAILER;
    return end;
  }

  #body(bytes, at) {
    const end = this.#state === UNTIL_END ? bytes.length : Math.min(bytes.length, at + this.#left);
    this.#left -= end - at;
    this.#sink.onBody(end - at === bytes.length ? bytes : bytes.subarray(at, end));
    if (this.#left === 0 && this.#state === CHUNK) this.#state = CHUNK_END;
    else if (this.#left === 0 && this.#state === BODY) this.#end();
    return end;
  }
}

module.exports = { NO_BODY, Parser, REQUEST, RESPONSE, UPGRADED };
