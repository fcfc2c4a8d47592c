// Editing a line on a terminal that is in raw mode, and so shows nothing by itself.
//
// The text and the cursor are the interface's `line` and `cursor`, which programs read and assign. All text is shown
// through the interface's `_writeToOutput`, which programs replace to hide a password.
'use strict';

const process = require('process');
const { clearScreenDown, cursorTo, moveCursor } = require('readline');
const { stripControls, widthOf } = require('internal/layout');

const MOST_KILLED = 32;
const MOST_UNDONE = 2048;

const lengthOfLast = (text) => [...text.slice(-2)].at(-1)?.length ?? 0;
const lengthOfFirst = (text) => [...text.slice(0, 2)][0]?.length ?? 0;
const lengthOfFirstWord = (text) => /^(?:\w+|[^\w\s]+)?\s*/.exec(text)[0].length;
const lengthOfLastWord = (text) => /^\s*(?:\w+|[^\w\s]+)?/.exec(text.split('').reverse().join(''))[0].length;

function commonStart(words) {
  let start = words[0];
  for (const word of words) while (!word.startsWith(start)) start = start.slice(0, -1);
  return start;
}

/** What each key does. Any other types its character, unless it has a modifier. */
const BINDINGS = {
  __proto__: null,
  left: (editor) => editor.move(-lengthOfLast(editor.before)),
  right: (editor) => editor.move(lengthOfFirst(editor.after)),
  home: (editor) => editor.move(-Infinity),
  end: (editor) => editor.move(Infinity),
  up: (editor) => editor.recall(1),
  down: (editor) => editor.recall(-1),
  backspace: (editor) => editor.erase(lengthOfLast(editor.before), 0),
  delete: (editor) => editor.erase(0, lengthOfFirst(editor.after)),
  'ctrl left': (editor) => editor.move(-lengthOfLastWord(editor.before)),
  'ctrl right': (editor) => editor.move(lengthOfFirstWord(editor.after)),
  'ctrl backspace': (editor) => editor.erase(lengthOfLastWord(editor.before), 0),
  'ctrl delete': (editor) => editor.erase(0, lengthOfFirstWord(editor.after)),
  'ctrl u': (editor) => editor.kill(editor.before.length, 0),
  'ctrl k': (editor) => editor.kill(0, editor.after.length),
  'ctrl y': (editor) => editor.yank(),
  'meta y': (editor) => editor.yankOlder(),
  'ctrl l': (editor) => editor.clearScreen(),
  'ctrl c': (editor) => editor.lines.emit('SIGINT') || editor.lines._abandon('Aborted with Ctrl+C'),
  'ctrl d': (editor) => (editor.lines.line === '' ? editor.lines._abandon('Aborted with Ctrl+D') : BINDINGS.delete(editor)),
  'ctrl z': (editor) => editor.lines.emit('SIGTSTP') || editor.suspend(),
  '\x1f': (editor) => editor.travel(editor.past, editor.future),
  '\x1e': (editor) => editor.travel(editor.future, editor.past),
};
const SYNONYMS = {
  __proto__: null,
  'ctrl a': 'home', 'ctrl e': 'end', 'ctrl b': 'left', 'ctrl f': 'right', 'ctrl p': 'up', 'ctrl n': 'down', 'ctrl h': 'backspace',
  'ctrl w': 'ctrl backspace', 'meta b': 'ctrl left', 'meta f': 'ctrl right', 'meta d': 'ctrl delete', 'meta delete': 'ctrl delete',
  'meta backspace': 'ctrl backspace', 'ctrl shift backspace': 'ctrl u', 'ctrl shift delete': 'ctrl k',
};

function chordOf({ name, sequence, ctrl, meta, shift }) {
  const chord = `${ctrl ? (shift ? 'ctrl shift ' : 'ctrl ') : meta ? 'meta ' : ''}${name ?? sequence}`;
  return SYNONYMS[chord] ?? chord;
}

exports.Editor = class Editor {
  /** The states to which undo and redo lead. */
  past = [];
  future = [];
  /** The cursor's row, counted from the prompt's first. */
  #row = 0;
  #lastChord;
  /** What was typed before the arrows were used. */
  #searched = '';
  /** What has been cut, newest first. */
  #killed = [];

  constructor(lines, history) {
    this.lines = lines;
    this.history = history;
  }

  get before() {
    return this.lines.line.slice(0, this.lines.cursor);
  }

  get after() {
    return this.lines.line.slice(this.lines.cursor);
  }

  /** Where the cursor stands after the prompt and `text`. */
  placeAfter(text) {
    const { columns, tabSize } = this.lines;
    let rows = 0;
    let cols = 0;
    for (const char of stripControls(this.lines.getPrompt() + text)) {
      const width = char === '\t' ? tabSize - (cols % tabSize) : char < ' ' ? 0 : char <= '~' ? 1 : widthOf(char);
      if (char === '\n' || cols + width > columns) {
        rows++;
        cols = 0;
      }
      cols += width;
    }
    return cols >= columns ? { cols: 0, rows: rows + 1 } : { cols, rows };
  }

  redraw() {
    const { lines } = this;
    const end = this.placeAfter(lines.line);
    const cursor = this.placeAfter(this.before);
    if (this.#row > 0) moveCursor(lines.output, 0, -this.#row);
    cursorTo(lines.output, 0);
    clearScreenDown(lines.output);
    lines._writeToOutput(lines.getPrompt() + lines.line);
    // A terminal starts the next row only when something is written on it.
    if (end.cols === 0) lines._writeToOutput(' ');
    cursorTo(lines.output, cursor.cols);
    if (end.rows > cursor.rows) moveCursor(lines.output, 0, cursor.rows - end.rows);
    this.#row = cursor.rows;
  }

  #show(before, after) {
    this.lines.line = before + after;
    this.lines.cursor = before.length;
    this.redraw();
  }

  #remember() {
    if (this.past.push([this.before, this.after]) > MOST_UNDONE) this.past.shift();
  }

  travel(from, to) {
    if (from.length === 0) return;
    to.push([this.before, this.after]);
    this.#show(...from.pop());
  }

  move(distance) {
    const { lines } = this;
    const from = this.placeAfter(this.before);
    lines.cursor = Math.max(0, Math.min(lines.cursor + distance, lines.line.length));
    const to = this.placeAfter(this.before);
    if (from.rows !== to.rows) this.redraw();
    else if (from.cols !== to.cols) moveCursor(lines.output, to.cols - from.cols, 0);
  }

  insert(text) {
    const { lines } = this;
    this.#remember();
    if (this.after !== '' || (lines.columns < Infinity && this.placeAfter(lines.line + text).rows > this.#row)) return this.#show(this.before + text, this.after);
    lines.line += text;
    lines.cursor = lines.line.length;
    return lines._writeToOutput(text);
  }

  /** Takes so much away on each side of the cursor, and returns it. */
  erase(left, right) {
    const { before, after } = this;
    if (left + right === 0) return '';
    this.#remember();
    this.#show(before.slice(0, before.length - left), after.slice(right));
    return before.slice(before.length - left) + after.slice(0, right);
  }

  kill(left, right) {
    const text = this.erase(left, right);
    if (text !== '' && text !== this.#killed[0] && this.#killed.unshift(text) > MOST_KILLED) this.#killed.pop();
  }

  yank() {
    if (this.#killed.length > 0) this.insert(this.#killed[0]);
  }

  yankOlder() {
    if (this.#killed.length < 2 || !['ctrl y', 'meta y'].includes(this.#lastChord) || !this.before.endsWith(this.#killed[0])) return;
    this.#killed.push(this.#killed.shift());
    this.#show(this.before.slice(0, -this.#killed.at(-1).length) + this.#killed[0], this.after);
  }

  recall(step) {
    if (this.#lastChord !== 'up' && this.#lastChord !== 'down') {
      this.#searched = this.before;
      this.history.index = -1;
    }
    const line = this.history.move(step, this.#searched, this.lines.line);
    if (line !== undefined) this.#show(line, '');
  }

  clearScreen() {
    cursorTo(this.lines.output, 0, 0);
    clearScreenDown(this.lines.output);
    this.redraw();
  }

  suspend() {
    const { lines } = this;
    process.once('SIGCONT', () => {
      if (lines.closed) return;
      if (!lines.paused) lines.pause().emit('SIGCONT');
      lines._setRawMode(true);
      this.redraw();
    });
    lines._setRawMode(false);
    process.kill(process.pid, 'SIGTSTP');
  }

  /** Leaves the line on the screen, and starts an empty one under it. */
  startOver() {
    this.move(Infinity);
    this.lines._writeToOutput('\r\n');
    this.lines.line = '';
    this.lines.cursor = 0;
    this.#row = 0;
    this.past = [];
    this.future = [];
  }

  #enter() {
    const { line } = this.lines;
    if (this.history.add(line)) this.lines.emit('history', this.history.lines);
    this.startOver();
    this.lines._onLine(line);
  }

  #list(choices) {
    const width = choices.reduce((widest, choice) => Math.max(widest, widthOf(choice)), 0) + 2;
    const perRow = this.lines.columns === Infinity ? 1 : Math.max(1, Math.floor(this.lines.columns / width));
    let text = '\r\n';
    let row = [];
    const endRow = () => {
      if (row.length > 0) text += `${row.map((choice, nth) => (nth < row.length - 1 ? choice + ' '.repeat(width - widthOf(choice)) : choice)).join('')}\r\n`;
      row = [];
    };
    // An empty choice ends a group.
    for (const choice of [...choices, '']) {
      if (choice === '' || row.length === perRow) endRow();
      if (choice === '') text += '\r\n';
      else row.push(choice);
    }
    this.lines._writeToOutput(text);
    this.redraw();
  }

  /** Types what all choices begin with. If that is nothing, a second tab lists them. */
  #complete(isSecond) {
    const { lines } = this;
    lines.pause();
    lines._complete(this.before, (error, result) => {
      if (lines.closed) return;
      lines.resume();
      if (error) return void lines._writeToOutput(`Tab completion error: ${require('internal/inspect').inspect(error)}`);
      const [choices, typed] = result;
      if (!choices?.some(Boolean)) return;
      const start = commonStart(choices.filter(Boolean));
      if (!typed.startsWith(start) && !start.startsWith(typed)) this.#show(this.before.slice(0, this.before.length - typed.length) + start, this.after);
      else if (start.length > typed.length) this.insert(start.slice(typed.length));
      else if (isSecond) this.#list(choices);
    });
  }

  #type(text) {
    text.split(/\r\n|[\r\n]/).forEach((part, nth) => {
      if (nth > 0) this.#enter();
      if (part !== '') this.insert(part);
    });
  }

  press(text, key) {
    const { lines } = this;
    const chord = chordOf(key);
    const endsCrlf = lines._endsCrlf(chord === 'enter', chord === 'return');
    // A dumb terminal cannot redraw.
    const action = process.env.TERM !== 'dumb' || chord === 'ctrl c' || chord === 'ctrl d' ? BINDINGS[chord] : undefined;
    if (action) action(this);
    else if (chord === 'return' || (chord === 'enter' && !endsCrlf)) this.#enter();
    else if (chord === 'tab' && lines.completer && lines.isCompletionEnabled) this.#complete(this.#lastChord === 'tab');
    else if (text != null && !key.ctrl && !key.meta && !endsCrlf) this.#type(`${text}`);
    this.#lastChord = chord;
  }
};
