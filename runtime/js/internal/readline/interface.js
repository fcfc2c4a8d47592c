// Reading a stream line by line. With `terminal`, `editor.js` takes the keys and does the echo.
'use strict';

const loop = binding('loop');
const EventEmitter = require('events');
const { StringDecoder } = require('string_decoder');
const { AbortError, checkInteger, checkSignal, checkType, coded, invalidValue, onAbort } = require('internal/errors');
const { History } = require('internal/readline/history');
const { ESCAPE_TIMEOUT_MS, emitKeypressEvents } = require('internal/readline/keys');

const LEAST_CRLF_DELAY_MS = 100;
const MOST_WAITING_LINES = 1024;
const ANY_BREAK = /\r\n|[\r\n\u2028\u2029]/;
const OTHER_BREAKS = /[\r\u2028\u2029]/;

class Interface extends EventEmitter {
  line = '';
  cursor = 0;
  closed = false;
  isCompletionEnabled = true;
  #prompt;
  /** The question that waits: its `answer` and `fail`, and the `prompt` from before it. */
  #question;
  #decoder = new StringDecoder();
  /** When the last input ended in a carriage return, if it did. */
  #returnTime;
  #history;
  #editor;
  #iterator;
  /** Each is a stream, an event and a listener. */
  #subscriptions = [];

  constructor(first, output, completer, terminal) {
    super();
    const options = first?.input ? first : { input: first, output, completer, terminal };
    const { input, crlfDelay, escapeCodeTimeout = ESCAPE_TIMEOUT_MS, prompt = '> ', signal, tabSize = 8 } = options;
    if (options.completer !== undefined && typeof options.completer !== 'function') throw invalidValue('completer', options.completer);
    if (!Number.isFinite(escapeCodeTimeout)) throw invalidValue('input.escapeCodeTimeout', escapeCodeTimeout);
    Object.assign(this, { input, output: options.output, completer: options.completer, escapeCodeTimeout });
    this.tabSize = checkInteger(tabSize, 'tabSize', 1, 2 ** 32 - 1);
    this.terminal = Boolean(options.terminal ?? options.output?.isTTY);
    this.crlfDelay = crlfDelay ? Math.max(LEAST_CRLF_DELAY_MS, crlfDelay) : LEAST_CRLF_DELAY_MS;
    this.#prompt = prompt;
    this.#history = new History(options);
    this.once('close', onAbort(signal ?? undefined, () => loop.nextTick(() => this.close())));

    this.#subscribe(input, 'error', (error) => this.emit('error', error));
    this.#subscribe(input, 'end', () => {
      if (this.line) this.emit('line', this.line);
      this.close();
    });
    if (this.terminal) this.#startEditing();
    else this.#subscribe(input, 'data', (chunk) => this.#take(chunk));
    input.resume();
  }

  #subscribe(stream, name, listener) {
    stream.on(name, listener);
    this.#subscriptions.push([stream, name, listener]);
  }

  #startEditing() {
    this.#editor = new (require('internal/readline/editor').Editor)(this, this.#history);
    emitKeypressEvents(this.input, this);
    this.#subscribe(this.input, 'keypress', (text, key) => this._ttyWrite(text, key));
    if (this.output?.on) this.#subscribe(this.output, 'resize', () => this._refreshLine());
    this._setRawMode(true);
  }

  #take(chunk) {
    const text = this.#decoder.write(chunk);
    if (text === '') return;
    const lines = text.slice(this._endsCrlf(text[0] === '\n', text.endsWith('\r')) ? 1 : 0).split(OTHER_BREAKS.test(text) ? ANY_BREAK : '\n');
    lines[0] = this.line + lines[0];
    this.line = lines.pop();
    for (const line of lines) this._onLine(line);
  }

  /** Whether new input begins with the second half of a CRLF. */
  _endsCrlf(startsWithFeed, endsInReturn) {
    const isSecondHalf = startsWithFeed && this.#returnTime !== undefined && loop.now() - this.#returnTime <= this.crlfDelay;
    this.#returnTime = endsInReturn ? loop.now() : undefined;
    return isSecondHalf;
  }

  // Node does not document these five, but programs call and replace them.
  _onLine(line) {
    const question = this.#endQuestion();
    if (question) question.answer(line);
    else this.emit('line', line);
  }

  _writeToOutput(text) {
    this.output?.write(text);
  }

  _ttyWrite(text, key) {
    this.#editor.press(text, key ?? {});
  }

  _refreshLine() {
    this.#editor?.redraw();
  }

  _setRawMode(isRaw) {
    this.input.setRawMode?.(isRaw);
  }

  _complete(text, callback) {
    if (this.completer.length === 2) this.completer(text, callback);
    else callback(null, this.completer(text));
  }

  /** The user has given up. */
  _abandon(reason) {
    const question = this.#question;
    this.close();
    question?.fail?.(Object.assign(new AbortError(), { message: reason }));
  }

  get columns() {
    return this.output?.columns || Infinity;
  }

  get history() {
    return this.#history.lines;
  }

  set history(lines) {
    this.#history.lines = lines;
  }

  get historySize() {
    return this.#history.size;
  }

  getCursorPos() {
    const editor = this.#editor ?? new (require('internal/readline/editor').Editor)(this);
    return editor.placeAfter(editor.before);
  }

  clearLine() {
    if (this.#editor) return this.#editor.startOver();
    this.line = '';
    return this._writeToOutput('\r\n');
  }

  getPrompt() {
    return this.#prompt;
  }

  setPrompt(prompt) {
    this.#prompt = prompt;
  }

  prompt(preservesCursor) {
    if (this.paused) this.resume();
    if (!this.terminal || binding('process').getEnv('TERM') === 'dumb') return this._writeToOutput(this.#prompt);
    if (!preservesCursor) this.cursor = 0;
    return this._refreshLine();
  }

  #endQuestion() {
    const question = this.#question;
    if (!question) return undefined;
    this.#question = undefined;
    this.#prompt = question.prompt;
    question.forget();
    return question;
  }

  /** `fail`, if given, hears why no answer will come. While one question waits, another only shows it again. */
  _ask(query, options, answer, fail) {
    if (this.closed) throw coded(Error, 'ERR_USE_AFTER_CLOSE', 'readline was closed');
    const signal = checkSignal(options?.signal ?? undefined);
    if (signal?.aborted) return fail?.(new AbortError(signal));
    if (!this.#question) {
      const forget = onAbort(signal, (error) => {
        this.#endQuestion();
        this.clearLine();
        fail?.(error);
      });
      this.#question = { answer, fail, forget, prompt: this.#prompt };
      this.setPrompt(query);
    }
    return this.prompt();
  }

  question(query, options, callback = options) {
    this._ask(query, options, checkType(callback, 'callback', 'function'));
  }

  write(text, key) {
    if (this.paused) this.resume();
    if (this.terminal) this._ttyWrite(text, key);
    else this.#take(text ?? '');
  }

  #setPaused(paused, verb) {
    if (this.closed || Boolean(this.paused) === paused) return this;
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
    for (const [stream, name, listener] of this.#subscriptions) stream.removeListener(name, listener);
    this.pause();
    if (this.terminal) this._setRawMode(false);
    this.closed = true;
    this.emit('close');
  }

  [Symbol.dispose]() {
    this.close();
  }

  [Symbol.asyncIterator]() {
    if (this.closed && !this.#iterator) return (async function* () {})();
    const options = { close: ['close'], highWaterMark: MOST_WAITING_LINES, [Symbol.for('upshift.firstArgument')]: true };
    return (this.#iterator ??= EventEmitter.on(this, 'line', options));
  }
}

Interface.prototype.question[Symbol.for('nodejs.util.promisify.custom')] = function question(query, options) {
  return new Promise((resolve, reject) => this._ask(query, options, resolve, reject));
};

exports.Interface = Interface;
