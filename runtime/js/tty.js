// Terminals.
'use strict';

const descriptors = binding('descriptors');
const system = binding('process');
const { Socket } = require('internal/net/socket');
const { Output } = require('internal/stdio');
const { systemError } = require('internal/system-errors');

class ReadStream extends Socket {
  isTTY = true;
  isRaw = false;
  #fd;
  /** The terminal's modes from before, while it is raw. */
  #usualModes;

  constructor(fd) {
    // It reads nothing ahead, since what is typed during a pause may be meant for a child.
    super({ fd, writable: false, manualStart: true, highWaterMark: 0 });
    this.#fd = fd;
  }

  _destroy(error, callback) {
    // The terminal may be gone.
    if (this.#usualModes) descriptors.setModes(this.#fd, this.#usualModes);
    this.#usualModes = undefined;
    super._destroy(error, callback);
  }

  setRawMode(isRaw) {
    if (Boolean(isRaw) === (this.#usualModes !== undefined)) return this;
    const result = isRaw ? descriptors.enterRawMode(this.#fd) : descriptors.setModes(this.#fd, this.#usualModes);
    if (typeof result === 'number' && result < 0) {
      this.emit('error', systemError(result, 'setRawMode'));
    } else {
      this.#usualModes = isRaw ? result : undefined;
      this.isRaw = Boolean(isRaw);
    }
    return this;
  }
}

class WriteStream extends Output {
  isTTY = true;

  constructor(fd) {
    super(fd);
    const measure = () => ([this.columns, this.rows] = descriptors.windowSize(fd) ?? []);
    measure();
    require('process').on('SIGWINCH', () => measure() && this.emit('resize'));
  }

  getWindowSize() {
    return [this.columns, this.rows];
  }

  getColorDepth(env = require('process').env) {
    if (env.FORCE_COLOR !== undefined) return { '': 4, true: 4, 1: 4, 2: 8, 3: 24 }[env.FORCE_COLOR] ?? 1;
    if (env.NO_COLOR || env.NODE_DISABLE_COLORS || !env.TERM || env.TERM === 'dumb') return 1;
    return /^(truecolor|24bit)$/.test(env.COLORTERM) ? 24 : env.TERM.includes('256') ? 8 : 4;
  }

  hasColors(count = 16, env = undefined) {
    return typeof count === 'number' ? count <= 2 ** this.getColorDepth(env) : this.hasColors(16, count);
  }
}

for (const name of ['cursorTo', 'moveCursor', 'clearLine', 'clearScreenDown']) {
  WriteStream.prototype[name] = function (...args) {
    return require('readline')[name](this, ...args);
  };
}

module.exports = { ReadStream, WriteStream, isatty: (fd) => Number.isInteger(fd) && system.isTerminal(fd) };
