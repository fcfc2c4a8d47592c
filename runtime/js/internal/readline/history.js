// The lines that were entered on a terminal, newest first, and the place among them to which the arrows have led.
'use strict';

const { checkType, invalidType, outOfRange } = require('internal/errors');

exports.History = class History {
  /** -1 is the line that is being typed. */
  index = -1;

  constructor({ history = [], historySize = 30, removeHistoryDuplicates }) {
    if (!Array.isArray(history)) throw invalidType('history', 'an instance of Array', history);
    if (!(checkType(historySize, 'historySize', 'number') >= 0)) throw outOfRange('historySize', '>= 0', historySize);
    this.lines = history;
    this.size = historySize;
    this.removesDuplicates = Boolean(removeHistoryDuplicates);
  }

  /** Returns whether it keeps such a line. */
  add(line) {
    this.index = -1;
    if (this.size === 0 || line.trim() === '') return false;
    if (this.lines[0] === line) return true;
    const earlier = this.removesDuplicates ? this.lines.indexOf(line) : -1;
    if (earlier >= 0) this.lines.splice(earlier, 1);
    if (this.lines.unshift(line) > this.size) this.lines.pop();
    return true;
  }

  /**
   * Goes to the next older (1) or newer (-1) line that begins with `prefix` and is not `shown`. Past either end lies
   * the prefix itself. It gives `undefined` if there is nowhere to go.
   */
  move(step, prefix, shown) {
    const isInside = (index) => index >= 0 && index < this.lines.length;
    if (!isInside(this.index) && !isInside(this.index + step)) return undefined;
    do this.index += step;
    while (isInside(this.index) && (this.lines[this.index] === shown || !this.lines[this.index].startsWith(prefix)));
    return isInside(this.index) ? this.lines[this.index] : prefix;
  }
};
