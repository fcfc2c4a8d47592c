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

  constructor(fd) {
    super({ fd, writable: false, manualStart: true });
  }

  setRawMode(isRaw) {
    const status = descriptors.setRawMode(isRaw);
    if (status < 0) this.emit('error', systemError(status, 'setRawMode'));
    else this.isRaw = Boolean(isRaw);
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
    if (env.NO_COLOR || !env.TERM || env.TERM === 'dumb') return 1;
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
