// `repl.REPLServer`. Lines that come while one is being evaluated wait for it, so piped input may await.
'use strict';

const { nextTick } = binding('loop');
const process = require('process');
const { Interface } = require('readline');
const vm = require('vm');
const { AsyncLocalStorage } = require('async_hooks');
const { checkType, coded } = require('internal/errors');
const { defineLibrary, moduleVariables } = require('internal/given-code');
const { inspect } = require('internal/inspect');
const { Recoverable, evaluate } = require('internal/repl/evaluate');

const REPL_MODE_SLOPPY = Symbol('repl-sloppy');
const REPL_MODE_STRICT = Symbol('repl-strict');

const writer = (value) => inspect(value, writer.options);
writer.options = { ...inspect.defaultOptions, showProxy: true };
Object.defineProperty(inspect, 'replDefaults', {
  configurable: true,
  get: () => writer.options,
  set(options) {
    Object.assign(writer.options, options);
  },
});

/** In each callback that some code has left behind, the function that shows its server an error. */
const reporters = new AsyncLocalStorage();
require('internal/lifecycle').lastResorts.push((error) => reporters.getStore()?.(error));

let evaluations = 0;

function optionsOf(first, stream, evaluator, useGlobal, ignoreUndefined, replMode) {
  const options = typeof first === 'object' && first !== null ? first : { prompt: first, stream, eval: evaluator, useGlobal, ignoreUndefined, replMode };
  const both = options.stream ?? options.socket ?? process;
  if (options.breakEvalOnSigint && options.eval) throw coded(TypeError, 'ERR_INVALID_REPL_EVAL_CONFIG', 'Cannot specify both "breakEvalOnSigint" and "eval" for REPL');
  return { ...options, input: options.input ?? both.stdin ?? both, output: options.output ?? both.stdout ?? both };
}

/** The frames from the REPL's own code down are of no interest. */
function trimStack(error) {
  if (!Error.isError(error) || typeof error.stack !== 'string') return;
  const lines = error.stack.replace(/^REPL\d+:.*\n.*\n.*\n\n/, '').split('\n');
  const last = lines.findLastIndex((line) => /^\s+at REPL\d+:/.test(line));
  Reflect.set(error, 'stack', (last < 0 ? lines : lines.slice(0, last)).join('\n'));
}

class REPLServer extends Interface {
  commands = { __proto__: null, ...require('internal/repl/commands') };
  /** The code of the session. */
  lines = [];
  #prompt;
  #buffered = '';
  #waiting = [];
  #isBusy = false;
  #hasEnded = false;
  #wasInterrupted = false;

  constructor(...args) {
    const options = optionsOf(...args);
    const { input, output, terminal, prompt = '> ', history, historySize } = options;
    super({ input, output, terminal, prompt, history, historySize, completer: options.completer ?? ((line, done) => this.#complete(line, done)) });
    this.#prompt = prompt;
    this.useColors = Boolean(options.useColors ?? (this.terminal && output.isTTY && (output.hasColors?.() ?? true)));
    this.useGlobal = Boolean(options.useGlobal);
    this.ignoreUndefined = Boolean(options.ignoreUndefined);
    this.replMode = options.replMode ?? REPL_MODE_SLOPPY;
    this.writer = options.writer ?? writer;
    if (this.writer === writer) writer.options.colors = this.useColors;
    this.eval = options.eval ?? ((code, context, filename, done) => {
      const fail = (error) => (error == null ? this.#finish(() => this.#report(error)) : done(error));
      const breakOnSigint = Boolean(options.breakEvalOnSigint);
      evaluate({ code, context, filename, breakOnSigint, isStrict: this.replMode === REPL_MODE_STRICT }, (value) => done(null, value), fail);
    });
    this.resetContext();
    this.on('line', (line) => this.#take(line ?? ''));
    this.on('SIGINT', () => this.#interrupt());
    this.once('close', () => {
      this.#hasEnded = true;
      nextTick(() => this.#exitIfDone());
    });
    this.displayPrompt();
  }

  #complete(line, done) {
    const read = (name) => {
      try {
        return this.useGlobal ? vm.runInThisContext(name) : vm.runInContext(name, this.context);
      } catch {
        return undefined;
      }
    };
    done(null, require('internal/repl/complete').complete(line, this.commands, read));
  }

  complete(line, done) {
    this.completer(line, done);
  }

  #interrupt() {
    const isEmpty = this.line === '' && this.#buffered === '';
    this.clearLine();
    if (isEmpty && this.#wasInterrupted) return this.close();
    if (isEmpty) this.output.write('(To exit, press Ctrl+C again or Ctrl+D or type .exit)\n');
    this.#wasInterrupted = isEmpty;
    this.#isBusy = false;
    this.clearBufferedCommand();
    return this.displayPrompt();
  }

  #take(line) {
    this.#wasInterrupted = false;
    if (this.#isBusy) return this.#waiting.push(line);
    const [, name, rest] = /^\s*\.([a-z]\S*)\s*(.*?)\s*$/i.exec(line) ?? [];
    if (name in this.commands) return this.commands[name].action.call(this, rest);
    if (name === undefined || this.#buffered !== '') return this._submit(line);
    this.output.write('Invalid REPL keyword\n');
    return this.displayPrompt();
  }

  _submit(text) {
    const code = `${this.#buffered}${text}\n`;
    this.lines.push(text);
    this.#isBusy = true;
    const done = (error, ...values) => this.#finish(() => {
      if (error instanceof Recoverable) return (this.#buffered = code);
      if (error) return this.#report(error);
      if (values.length === 0 || code.trim() === '' || (this.ignoreUndefined && values[0] === undefined)) return undefined;
      if (!this.underscoreAssigned) [this.last] = values;
      return this.output.write(`${this.writer(values[0])}\n`);
    });
    const reportLater = (error) => {
      this.#finish(() => this.#report(error));
      return true;
    };
    // Without raw mode, Ctrl+C is a signal, which can stop code that never returns.
    if (this.terminal) this._setRawMode(false);
    reporters.run(reportLater, () => {
      try {
        this.eval(code, this.context, `REPL${++evaluations}`, done);
      } catch (error) {
        reportLater(error);
      }
    });
    if (this.terminal && !this.closed) this._setRawMode(true);
  }

  #finish(show) {
    this.#buffered = '';
    this.#isBusy = false;
    show();
    this.displayPrompt();
    while (!this.#isBusy && this.#waiting.length > 0) this.#take(this.#waiting.shift());
    this.#exitIfDone();
  }

  /** The input may end while a line still awaits. */
  #exitIfDone() {
    if (!this.#hasEnded || this.#isBusy) return;
    this.#hasEnded = false;
    this.emit('exit');
  }

  #report(error) {
    trimStack(error);
    if (!this.underscoreErrAssigned) this.lastError = error;
    const text = this.writer(error).replace(/^\[(\w*Error\b[^]*)\]( \{|$)/, '$1$2');
    this.output.write(`Uncaught${/^.{80}/.test(text) ? ':\n' : ' '}${text}\n`);
  }

  createContext() {
    const context = this.useGlobal ? globalThis : vm.createContext();
    if (!this.useGlobal) {
      const builtins = new Set(vm.runInContext('Object.getOwnPropertyNames(globalThis)', context));
      for (const name of Object.getOwnPropertyNames(globalThis).filter((each) => !builtins.has(each))) {
        const set = (value) => Object.defineProperty(context, name, { value, writable: true, configurable: true });
        const { value, get } = Object.getOwnPropertyDescriptor(globalThis, name);
        if (get) Object.defineProperty(context, name, { get: () => globalThis[name], set, configurable: true });
        else set(value);
      }
      Object.assign(context, { global: context, console: new (require('console').Console)(this.output) });
    }
    for (const [name, value] of Object.entries(moduleVariables('<repl>'))) Object.defineProperty(context, name, { value, writable: true, configurable: true });
    defineLibrary(context);
    return context;
  }

  /** A variable that holds the last value or error, until the program assigns to it. */
  #defineLast(name, field, flag) {
    this[flag] = false;
    Object.defineProperty(this.context, name, {
      configurable: true,
      get: () => this[field],
      set: (value) => {
        this[field] = value;
        if (!this[flag]) this.output.write(`Expression assignment to ${name} now disabled.\n`);
        this[flag] = true;
      },
    });
  }

  resetContext() {
    this.context = this.createContext();
    this.lines = [];
    this.#defineLast('_', 'last', 'underscoreAssigned');
    this.#defineLast('_error', 'lastError', 'underscoreErrAssigned');
    this.emit('reset', this.context);
  }

  setPrompt(prompt) {
    super.setPrompt((this.#prompt = prompt));
  }

  displayPrompt(preservesCursor) {
    if (this.closed) return;
    super.setPrompt(this.#buffered === '' ? this.#prompt : '| ');
    this.prompt(preservesCursor);
  }

  clearBufferedCommand() {
    this.#buffered = '';
  }

  defineCommand(name, command) {
    this.commands[name] = typeof command === 'function' ? { action: command } : command;
    checkType(this.commands[name].action, 'cmd.action', 'function');
  }

  /** The file has the newest line first, as Node's does. */
  setupHistory(settings, callback) {
    const { filePath, onHistoryFileLoaded = callback } = typeof settings === 'string' ? { filePath: settings } : settings;
    const fs = require('fs');
    if (filePath?.trim()) {
      this.history = fs.readFileSync(filePath, { encoding: 'utf8', flag: 'a+' }).split(/\r?\n/).filter(Boolean).slice(0, this.historySize);
      this.on('line', () => fs.writeFileSync(filePath, this.history.join('\n')));
    }
    if (onHistoryFileLoaded) nextTick(onHistoryFileLoaded, null, this);
  }
}

module.exports = { REPLServer, REPL_MODE_SLOPPY, REPL_MODE_STRICT, writer };
