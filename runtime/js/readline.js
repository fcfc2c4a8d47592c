// Lines of input, and moving a terminal's cursor.
'use strict';

const { defineLazy } = require('internal/errors');

/** `codesOf` gives the control sequences for its arguments, without their introducer. */
const control = (codesOf) => (stream, ...args) => {
  const callback = typeof args.at(-1) === 'function' ? args.pop() : undefined;
  if (stream != null) return stream.write(codesOf(...args).filter(Boolean).map((code) => `\x1b[${code}`).join(''), callback);
  if (callback) binding('loop').nextTick(callback, null);
  return true;
};

Object.assign(exports, {
  createInterface: (...args) => new (require('internal/readline/interface').Interface)(...args),
  emitKeypressEvents: (stream, settings) => require('internal/readline/keys').emitKeypressEvents(stream, settings),
  cursorTo: control((x, y) => [typeof x === 'number' && (typeof y === 'number' ? `${y + 1};${x + 1}H` : `${x + 1}G`)]),
  moveCursor: control((x, y) => [x && `${Math.abs(x)}${x < 0 ? 'D' : 'C'}`, y && `${Math.abs(y)}${y < 0 ? 'A' : 'B'}`]),
  clearLine: control((direction) => [direction < 0 ? '1K' : direction > 0 ? '0K' : '2K']),
  clearScreenDown: control(() => ['0J']),
});
defineLazy(exports, {
  Interface: () => require('internal/readline/interface').Interface,
  promises: () => require('readline/promises'),
});
