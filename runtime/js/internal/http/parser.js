// Divides a connection's bytes into messages. `bindings/http.rs` reads each head; here the bodies are followed to their ends.
'use strict';

const { parseHead } = binding('http');
const { Buffer } = require('buffer');
const { MAX_HEADER_SIZE } = require('internal/http/names');

const [REQUEST, RESPONSE, TRAILERS] = [0, 1, 2];
/** `CLOSED` follows a message that said it was the last. `BROKEN` follows an exception, which has lost some bytes. */
const [HEAD, BODY, CHUNK_SIZE, CHUNK, CHUNK_END, TRAILER, UNTIL_END, CLOSED, BROKEN, STOPPED] = [0, 1, 2, 3, 4, 5, 6, 7, 8, 9];
/** The bits of `Marks`. */
const [CLOSE, KEEP_ALIVE, UPGRADES, HAS_CODING, CHUNKED, HAS_HOST, HAS_EXPECT] = [1, 2, 4 | 8, 16, 32, 64, 128];
const CHUNK_DIGITS = /^[0-9a-f]+(?=;|\r\n|\r?$)/i;
const CHUNK_EXTENSIONS = /^(?:;[\w!#$%&'*+.^`|~-]+(?:=(?:"(?:[\t !#-[\]-~\x80-\xff]|\\[\t -~\x80-\xff])*"|[\w!#$%&'*+.^`|~-]*))?)*\r\n$/;
const LONGEST_CHUNK_LINE = 16384 + '1;\r\n'.length;
const USUAL_MOST_HEADERS = 1000;
const [LINE_FEED, RETURN] = [10, 13];

/** What `onHead` may answer, besides nothing. */
const [NO_BODY, UPGRADED, UPGRADED_AFTER_BODY] = ['no body', 'upgraded', 'upgraded after body'];

function parseError(code) {
  const reason = code[4] + code.slice(5).toLowerCase().replaceAll('_', ' ');
  return Object.assign(new Error(`Parse Error: ${reason}`), { code, reason });
}

/**
 * `sink` has `onHead(head)`, `onBody(bytes)`, `onEnd(trailers)`, `onUpgrade(rest)` and `onError(error)`. After either of the
 * last two, the parser takes nothing more. `limits` has `maxHeaderSize` and `maxHeadersCount`.
 */
class Parser {
  #kind;
  #sink;
  #limits;
  #state = HEAD;
  /** The state after this message. It is `STOPPED` for an upgrade. */
  #next = HEAD;
  #left = 0;
  /** The start of a head or a line. */
  #kept;
  /** What has come while a listener of its sink was running. */
  #queued;
  #isFeeding = false;
  /** How many messages have ended. */
  count = 0;

  constructor(kind, limits, sink) {
    this.#kind = kind;
    this.#limits = limits;
    this.#sink = sink;
  }

  get isBetweenMessages() {
    return (this.#state === HEAD && this.#kept === undefined) || this.#state === CLOSED;
  }

  get isStopped() {
    return this.#state === STOPPED;
  }

  stop() {
    this.#state = STOPPED;
  }

  #fail(code, bytes, at) {
    this.stop();
    this.#sink.onError(Object.assign(parseError(code), { bytesParsed: at, rawPacket: bytes }));
    return Infinity;
  }

  feed(chunk) {
    if (this.#isFeeding) return void (this.#queued ??= []).push(chunk);
    const bytes = this.#kept === undefined ? chunk : Buffer.concat([this.#kept, chunk]);
    this.#kept = undefined;
    this.#isFeeding = true;
    let at = 0;
    try {
      while (at < bytes.length && this.#state !== STOPPED) at = this.#step(bytes, at);
    } finally {
      if (at < bytes.length && this.#state !== STOPPED) this.#state = BROKEN;
      this.#isFeeding = false;
    }
    const queued = this.#queued;
    this.#queued = undefined;
    if (queued !== undefined) this.feed(Buffer.concat(queued));
  }

  /** Returns where the next step begins. */
  #step(bytes, at) {
    const state = this.#state;
    if ((state === HEAD || state === CLOSED) && (bytes[at] === RETURN || bytes[at] === LINE_FEED)) return at + 1;
    if (state === HEAD || state === TRAILER) return this.#head(bytes, at);
    if (state === CHUNK_SIZE) return this.#chunkSize(bytes, at);
    if (state === CHUNK_END) return this.#chunkEnd(bytes, at);
    if (state >= CLOSED) return this.#fail(state === CLOSED ? 'HPE_CLOSED_CONNECTION' : 'HPE_JS_EXCEPTION', bytes, at);
    return this.#body(bytes, at);
  }

  /** The connection has ended. */
  finish() {
    if (this.#state === UNTIL_END) this.#end();
  }

  #keep(bytes, at) {
    this.#kept = bytes.subarray(at);
    return Infinity;
  }

  #end(bytes, end, trailers) {
    if (this.#state === STOPPED) return end;
    const next = this.#next;
    this.#state = next;
    this.count++;
    this.#sink.onEnd(trailers);
    if (next === STOPPED) this.#sink.onUpgrade(this.#restFrom(bytes, end));
    return end;
  }

  #restFrom(bytes, at) {
    return this.#queued === undefined ? bytes.subarray(at) : Buffer.concat([bytes.subarray(at), ...this.#queued.splice(0)]);
  }

  #head(bytes, at) {
    const { maxHeaderSize, maxHeadersCount } = this.#limits;
    const mostHeaders = typeof maxHeadersCount !== 'number' ? USUAL_MOST_HEADERS : maxHeadersCount > 0 ? maxHeadersCount : bytes.length;
    const fields = parseHead(bytes, at, this.#state === TRAILER ? TRAILERS : this.#kind, mostHeaders);
    if (typeof fields === 'string') return this.#fail(fields, bytes, at);
    const end = fields === undefined ? bytes.length : fields[0];
    if (end - at > (maxHeaderSize || MAX_HEADER_SIZE)) return this.#fail('HPE_HEADER_OVERFLOW', bytes, end);
    if (fields === undefined) return this.#keep(bytes, at);
    const length = fields[4];
    const marks = fields[5];
    if (this.#state === TRAILER) {
      if (marks & CLOSE && this.#next === HEAD) this.#next = CLOSED;
      return this.#end(bytes, end, fields[6]);
    }

    const isResponse = this.#kind === RESPONSE;
    const state = marks & CHUNKED ? CHUNK_SIZE : length === undefined && isResponse ? UNTIL_END : BODY;
    const head = {
      minor: fields[1],
      first: fields[2],
      second: fields[3],
      headers: fields[6],
      keepsAlive: !(marks & CLOSE) && (fields[1] > 0 || (marks & KEEP_ALIVE) !== 0),
      upgrades: (marks & UPGRADES) === UPGRADES,
      hasHost: (marks & HAS_HOST) !== 0,
      hasExpect: (marks & HAS_EXPECT) !== 0,
      isFramed: length !== undefined || (marks & HAS_CODING) !== 0,
    };
    this.#state = state;
    this.#left = length ?? 0;
    // HTTP/1.0 has no codings, so a proxy may have seen another end of this message (RFC 9112, 6.1).
    if (head.minor === 0 && marks & HAS_CODING) head.keepsAlive = false;
    const answer = this.#sink.onHead(head);
    this.#next = answer === UPGRADED || answer === UPGRADED_AFTER_BODY ? STOPPED : head.keepsAlive ? HEAD : CLOSED;
    if (answer === NO_BODY || answer === UPGRADED) return this.#end(bytes, end);
    // As in Node, the program sees the head of a request whose body has no end.
    if (state === BODY && marks & HAS_CODING && !this.isStopped) return this.#fail('HPE_INVALID_TRANSFER_ENCODING', bytes, end);
    return state === BODY && this.#left === 0 ? this.#end(bytes, end) : end;
  }

  #chunkSize(bytes, at) {
    const end = bytes.indexOf(LINE_FEED, at) + 1;
    if ((end || bytes.length) - at > LONGEST_CHUNK_LINE) return this.#fail('HPE_CHUNK_EXTENSIONS_OVERFLOW', bytes, at);
    const line = bytes.toString('latin1', at, end || bytes.length);
    const digits = CHUNK_DIGITS.exec(line)?.[0];
    this.#left = parseInt(digits ?? '', 16);
    if (end > 0 && bytes[end - 2] !== RETURN) return this.#fail('HPE_CR_EXPECTED', bytes, at);
    if (!Number.isSafeInteger(this.#left)) return this.#fail('HPE_INVALID_CHUNK_SIZE', bytes, at);
    if (end === 0) return this.#keep(bytes, at);
    if (line.length > digits.length + 2 && !CHUNK_EXTENSIONS.test(line.slice(digits.length))) return this.#fail('HPE_STRICT', bytes, at);
    this.#state = this.#left > 0 ? CHUNK : TRAILER;
    return end;
  }

  #chunkEnd(bytes, at) {
    if (bytes[at] !== RETURN) return this.#fail(bytes[at] === LINE_FEED ? 'HPE_CR_EXPECTED' : 'HPE_STRICT', bytes, at);
    if (at + 1 === bytes.length) return this.#keep(bytes, at);
    if (bytes[at + 1] !== LINE_FEED) return this.#fail('HPE_STRICT', bytes, at);
    this.#state = CHUNK_SIZE;
    return at + 2;
  }

  #body(bytes, at) {
    const end = this.#state === UNTIL_END ? bytes.length : Math.min(bytes.length, at + this.#left);
    this.#left -= end - at;
    this.#sink.onBody(end - at === bytes.length ? bytes : bytes.subarray(at, end));
    if (this.#left === 0 && this.#state === CHUNK) this.#state = CHUNK_END;
    return this.#left === 0 && this.#state === BODY ? this.#end(bytes, end) : end;
  }
}

module.exports = { NO_BODY, Parser, REQUEST, RESPONSE, UPGRADED, UPGRADED_AFTER_BODY, parseError };
