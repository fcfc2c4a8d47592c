// Reading a stream line by line. On a terminal, the system's own line editing is used.
'use strict';

const EventEmitter = require('events');
const { StringDecoder } = require('string_decoder');
const { coded, defineMissing, onAbort } = require('internal/errors');

class Interface extends EventEmitter {
  line = '';
  closed = false;
  #prompt;
  #answer;
  #decoder = new StringDecoder();
  #sawReturn = false;
  #listeners;

  constructor(options, output) {
    super();
    const settings = options?.input ? options : { input: options, output };
    Object.assign(this, { input: settings.input, output: settings.output, terminal: settings.terminal ?? Boolean(settings.output?.isTTY) });
    this.#prompt = settings.prompt ?? '> ';
    this.#listeners = {
      data: (chunk) => this.#take(this.#decoder.write(chunk)),
      error: (error) => this.emit('error', error),
      end: () => {
        if (this.line) this.emit('line', this.line);
        this.close();
      },
    };
    for (const name of Object.keys(this.#listeners)) this.input.on(name, this.#listeners[name]);
    this.once('close', onAbort(settings.signal, () => binding('loop').nextTick(() => this.close())));
    this.input.resume();
  }

  #take(text) {
    if (text === '') return;
    // A CRLF may be split between two chunks.
    const lines = text.slice(this.#sawReturn && text[0] === '\n' ? 1 : 0).split(/\r\n|[\r\n\u2028\u2029]/);
    this.#sawReturn = text.endsWith('\r');
    lines[0] = this.line + lines[0];
    this.line = lines.pop();
    for (const line of lines) {
      const answer = this.#answer;
      this.#answer = undefined;
      if (answer) answer(line);
      else this.emit('line', line);
    }
  }

  getPrompt() {
    return this.#prompt;
  }

  setPrompt(prompt) {
    this.#prompt = prompt;
  }

  prompt(_, text = this.#prompt) {
    if (this.paused) this.resume();
    this.output?.write(text);
  }

  question(query, options, callback = options) {
    if (this.closed) throw coded(Error, 'ERR_USE_AFTER_CLOSE', 'readline was closed');
    this.#answer = callback;
    onAbort(options?.signal, () => this.#answer === callback && (this.#answer = undefined));
    this.prompt(false, query);
  }

  write(text) {
    this.#take(text ?? '');
  }

  #setPaused(paused, verb) {
    if (Boolean(this.paused) === paused) return this;
    this.paused = paused;
    this.input[verb]();
    this.emit(verb);
    return this;
  }

  pause() {
    return this.#setPaused(true, 'pause');
  }

  resume() {
    return this.#setPaused(false, 'resume');
  }

  close() {
    if (this.closed) return;
    for (const name of Object.keys(this.#listeners)) this.input.removeListener(name, this.#listeners[name]);
    this.pause().closed = true;
    this.emit('close');
  }

  [Symbol.asyncIterator]() {
    const MOST_WAITING = 1024;
    const [lines, self] = [EventEmitter.on(this, 'line', { close: ['close'] }), this];
    let waiting = 0;
    this.on('line', () => ++waiting > MOST_WAITING && this.pause());
    return (async function* () {
      for await (const [line] of self.closed ? [] : lines) {
        if (--waiting === 0 && !self.closed) self.resume();
        yield line;
      }
    })();
  }
}

class PromiseInterface extends Interface {
  question(query, options) {
    return new Promise((resolve, reject) => {
      onAbort(options?.signal, reject);
      super.question(query, options ?? {}, resolve);
    });
  }
}

const control = (codeOf) => (stream, ...args) => {
  const callback = typeof args.at(-1) === 'function' ? args.pop() : undefined;
  return stream?.write(codeOf(...args).filter(Boolean).map((code) => `\x1b[${code}`).join(''), callback) ?? true;
};

module.exports = {
  Interface,
  createInterface: (...args) => new Interface(...args),
  promises: { Interface: PromiseInterface, createInterface: (...args) => new PromiseInterface(...args) },
  cursorTo: control((x, y) => [typeof y === 'number' ? `${y + 1};${x + 1}H` : `${x + 1}G`]),
  moveCursor: control((x, y) => [x && `${Math.abs(x)}${x < 0 ? 'D' : 'C'}`, y && `${Math.abs(y)}${y < 0 ? 'A' : 'B'}`]),
  clearLine: control((direction) => [direction < 0 ? '1K' : direction > 0 ? '0K' : '2K']),
  clearScreenDown: control(() => ['0J']),
};
defineMissing(module.exports, 'readline', 'emitKeypressEvents');
