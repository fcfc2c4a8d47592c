// `WebSocket`, over `http`. It offers no extensions, so nothing is compressed.
'use strict';

const { Buffer, isUtf8 } = require('buffer');
const { hash, randomBytes } = require('crypto');
const { DOMException } = require('internal/dom-exception');
const { notImplemented } = require('internal/errors');
const { Event, EventTarget, defineHandler } = require('internal/event-target');
const { messageEvent } = require('internal/port');
const { URL } = require('internal/url');
const { Blob } = require('internal/web/blob');
const { bytesOf, checkCount, defineInterface, isObject, showing } = require('internal/web/idl');
const { CloseEvent, ErrorEvent } = require('internal/web/socket/events');
const { FrameReader, OPCODES, Violation, toFrame } = require('internal/web/socket/frames');

const STATES = { CONNECTING: 0, OPEN: 1, CLOSING: 2, CLOSED: 3 };
const { CONNECTING, OPEN, CLOSING, CLOSED } = STATES;
const ACCEPT_SALT = '258EAFA5-E914-47DA-95CA-C5AB0DC85B11';
const TOKEN = /^[\w!#$%&'*+.^`|~-]+$/;
const NO_CODE = 1005;
const ABNORMAL = 1006;
const LONGEST_REASON = 123;
/** How long a server may take to answer a close, in milliseconds. */
const CLOSE_TIMEOUT = 30000;

const syntaxError = (message) => new DOMException(message, 'SyntaxError');
const isValidCode = (code) => (code >= 1000 && code <= 1014 && (code < 1004 || code > ABNORMAL)) || (code >= 3000 && code < 5000);

function toUrl(given) {
  const url = URL.parse(`${given}`.trim().replace(/^http/i, 'ws'));
  if (url?.protocol !== 'ws:' && url?.protocol !== 'wss:') throw syntaxError(`Expected a ws: or wss: URL, but got ${given}`);
  if (url.href.includes('#')) throw syntaxError('The URL must have no fragment');
  return url;
}

/** The second argument is one protocol, several, or as in Node an object with `protocols` and `headers`. */
function toSettings(given) {
  const { protocols = [], headers, dispatcher } = isObject(given) && !given[Symbol.iterator] ? given : { protocols: given };
  if (dispatcher !== undefined) throw notImplemented("The option 'dispatcher' of WebSocket");
  const names = isObject(protocols) ? Array.from(protocols, String) : [`${protocols}`];
  if (!names.every((name) => TOKEN.test(name)) || new Set(names.map((name) => name.toLowerCase())).size < names.length) throw syntaxError('Invalid Sec-WebSocket-Protocol value');
  return { protocols: names, headers: headers && Object.fromEntries(new (require('internal/web/fetch/headers').Headers)(headers)) };
}

function textOf(bytes) {
  if (!isUtf8(bytes)) throw new Violation('Invalid UTF-8', 1007);
  return bytes.toString();
}

const closePayload = (code, reason = '') => (code === undefined ? Buffer.alloc(0) : Buffer.concat([Buffer.of(code >> 8, code), Buffer.from(reason)]));

class WebSocket extends EventTarget {
  #url;
  #state = CONNECTING;
  #protocol = '';
  #binaryType = 'blob';
  #bufferedAmount = 0;
  #request;
  #socket;
  /** While a blob is being read, the promise that what is sent later waits for. */
  #backlog;
  /** The `code` and `reason` of the server's close, or the `error` that ended the connection. */
  #ending;

  constructor(url, protocols = undefined) {
    checkCount(arguments.length, 1, 'WebSocket constructor');
    super();
    this.#url = toUrl(url);
    this.#connect(toSettings(protocols));
  }

  #connect({ protocols, headers }) {
    const key = randomBytes(16).toString('base64');
    const own = { connection: 'upgrade', upgrade: 'websocket', 'sec-websocket-key': key, 'sec-websocket-version': '13' };
    if (protocols.length > 0) own['sec-websocket-protocol'] = protocols.join(', ');
    const client = require(this.#url.protocol === 'wss:' ? 'https' : 'http');
    this.#request = client.get(this.#url.href.replace('ws', 'http'), { agent: false, headers: { ...headers, ...own } });
    this.#request.on('error', (error) => (this.#ending ??= { error })).on('close', () => this.#socket || this.#closed());
    this.#request.on('response', ({ statusCode }) => this.#fail(new Error(`The server answered with the status ${statusCode}`)));
    this.#request.on('upgrade', ({ headers: answer }, socket, rest) => {
      this.#socket = socket.on('error', (error) => (this.#ending ??= { error })).on('close', () => this.#closed());
      const protocol = answer['sec-websocket-protocol'];
      const isAccepted = answer.upgrade?.toLowerCase() === 'websocket' && answer['sec-websocket-accept'] === hash('sha1', key + ACCEPT_SALT, 'base64');
      const isAgreed = answer['sec-websocket-extensions'] === undefined && (protocols.length > 0 ? protocols.includes(protocol) : protocol === undefined);
      if (isAccepted && isAgreed) this.#open(protocol ?? '', rest);
      else this.#fail(new Error('Invalid handshake of the server'));
    });
  }

  #open(protocol, rest) {
    const reader = new FrameReader((opcode, payload) => this.#ending || this.#receive(opcode, payload));
    this.#protocol = protocol;
    this.#state = OPEN;
    this.dispatchEvent(new Event('open'));
    // A program that awaits `open` listens for messages only in a microtask.
    require('timers').setImmediate(() => {
      const feed = (bytes) => {
        try {
          if (this.#ending === undefined) reader.feed(bytes);
        } catch (error) {
          this.#fail(error);
        }
      };
      feed(rest);
      this.#socket.on('data', feed).resume();
    });
  }

  #receive(opcode, payload) {
    if (opcode === OPCODES.CLOSE) return this.#receiveClose(payload);
    if (this.#state !== OPEN || opcode === OPCODES.PONG) return undefined;
    if (opcode === OPCODES.PING) return this.#socket.write(toFrame(OPCODES.PONG, payload));
    const data = opcode === OPCODES.TEXT ? textOf(payload) : this.#binaryType === 'blob' ? new Blob([payload]) : new Uint8Array(payload).buffer;
    return this.dispatchEvent(messageEvent(data, [], this.#url.origin));
  }

  #receiveClose(payload) {
    const code = payload.length === 0 ? undefined : (payload[0] << 8) | payload[1];
    if (code !== undefined && (payload.length === 1 || !isValidCode(code))) throw new Violation('Invalid code of a close');
    this.#ending = { code: code ?? NO_CODE, reason: textOf(payload.subarray(2)) };
    if (this.#state === OPEN) this.#sendClose(closePayload(code));
    this.#inTurn(() => this.#socket.end());
  }

  #fail(error) {
    this.#ending ??= { error };
    if (this.#state === OPEN && error.closeCode) this.#socket.write(toFrame(OPCODES.CLOSE, closePayload(error.closeCode)));
    this.#state = CLOSING;
    (this.#socket ?? this.#request).destroy();
  }

  #closed() {
    // What came with the handshake is read in an immediate, which this one follows.
    require('timers').setImmediate(() => {
      const { error, code = ABNORMAL, reason = '' } = this.#ending ?? {};
      this.#state = CLOSED;
      if (code === ABNORMAL) this.dispatchEvent(new ErrorEvent('error', { error, message: error?.message }));
      this.dispatchEvent(new CloseEvent('close', { wasClean: code !== ABNORMAL, code, reason }));
    });
  }

  /** Runs `step` after all that was sent before it. With a promise of `input`, it waits for that too. */
  #inTurn(step, input) {
    if (this.#backlog === undefined && input === undefined) return void step();
    const backlog = Promise.all([input, this.#backlog]).then(([bytes]) => step(bytes)).catch((error) => this.#fail(error));
    this.#backlog = backlog;
    return void backlog.then(() => this.#backlog === backlog && (this.#backlog = undefined));
  }

  #sendClose(payload) {
    this.#state = CLOSING;
    this.#inTurn(() => this.#socket.write(toFrame(OPCODES.CLOSE, payload)));
    this.#socket.setTimeout(CLOSE_TIMEOUT, () => this.#socket.destroy());
  }

  send(data) {
    checkCount(arguments.length, 1, 'WebSocket.send');
    if (this.#state === CONNECTING) throw new DOMException('Sent before connected.', 'InvalidStateError');
    if (this.#state !== OPEN) return;
    const write = (frame, size) => this.#socket.write(frame, () => (this.#bufferedAmount -= size));
    if (data instanceof Blob) {
      this.#bufferedAmount += data.size;
      this.#inTurn((bytes) => write(toFrame(OPCODES.BINARY, bytes), data.size), data.bytes());
      return;
    }
    const binary = bytesOf(data);
    const payload = binary ?? Buffer.from(`${data}`);
    const { length } = payload;
    const frame = toFrame(binary ? OPCODES.BINARY : OPCODES.TEXT, payload);
    this.#bufferedAmount += length;
    this.#inTurn(() => write(frame, length));
  }

  close(given = undefined, reason = undefined) {
    const code = given === undefined ? undefined : Math.round(given);
    const text = reason === undefined ? '' : `${reason}`;
    if (code !== undefined && code !== 1000 && !(code >= 3000 && code < 5000)) throw new DOMException('invalid code', 'InvalidAccessError');
    if (Buffer.byteLength(text) > LONGEST_REASON) throw syntaxError(`Reason must be at most ${LONGEST_REASON} bytes`);
    if (this.#state === CONNECTING) this.#fail(new Error('Connection was closed before it was established.'));
    else if (this.#state === OPEN) this.#sendClose(closePayload(code ?? (text ? 1000 : undefined), text));
  }

  get url() {
    return this.#url.href;
  }

  get readyState() {
    return this.#state;
  }

  get bufferedAmount() {
    return this.#bufferedAmount;
  }

  get protocol() {
    return this.#protocol;
  }

  get extensions() {
    return '';
  }

  get binaryType() {
    return this.#binaryType;
  }

  set binaryType(type) {
    if (type === 'blob' || type === 'arraybuffer') this.#binaryType = type;
  }
}
defineInterface(WebSocket, showing('url readyState protocol'));
for (const type of ['open', 'message', 'error', 'close']) defineHandler(WebSocket, type);
for (const holder of [WebSocket, WebSocket.prototype]) {
  for (const [name, value] of Object.entries(STATES)) Object.defineProperty(holder, name, { value, enumerable: true });
}

exports.WebSocket = WebSocket;
