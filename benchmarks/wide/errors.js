// Errors and stacks, and code from strings.
'use strict';

const vm = require('node:vm');
const { on, range, sized } = require('../inputs.js');

const statements = (size) => `var total = 0; ${range(size, (n) => `total += ${n};`).join(' ')}`;

/** An operation's counter starts again with each spell, so it would not make a text new. */
let serial = 0;

class NotFound extends Error {
  constructor(what) {
    super(`${what} was not found`);
    this.name = 'NotFound';
    this.status = 404;
  }
}

function caught(action) {
  try {
    return action();
  } catch (error) {
    return error;
  }
}

const nested = (depth, action) => (depth === 0 ? action() : nested(depth - 1, action));
const fail = (error) => {
  throw error;
};

module.exports = {
  ...sized({
    'throw-through-frames': (size) => () => caught(() => nested(size / 8, () => fail(new TypeError('no')))).message.length,
    // oxlint-disable-next-line no-eval
    'direct-eval': on((size) => `${statements(size)} total + counter`, (text, counter) => eval(text) + counter),
    'new-function': on((size) => `${statements(size)} return total + x`, (text, i) => new Function('x', text)(i)),
    'new-function-fresh': on(statements, (text, i) => new Function('x', `${text} return total + x // ${serial++}`)(i)),
    'vm-this-context': on((size) => `(() => { ${statements(size)} return total; })()`, (text) => vm.runInThisContext(text)),
  }),
  'error-subclass': () => (i) => new NotFound(i).status,
  'error-cause': () => (i) => new Error('outer', { cause: new RangeError(i) }).cause.message.length,
  'error-text': on(() => new NotFound('it'), (error) => `${error}`.length),
  'aggregate-error': () => (i) => new AggregateError([i, 2], 'both').errors.length,
  'throw-value': () => (i) => caught(() => fail(i)),
  'engine-error': () => (i) => +(caught(() => (i < 0 ? {} : null).field) instanceof TypeError),
  'bad-json': () => () => +(caught(() => JSON.parse('{"a":')) instanceof SyntaxError),
  'deep-stack': () => () => nested(12, () => new Error('deep').stack.split('\n').length),
  'capture-stack': () => (i) => {
    const target = { i };
    Error.captureStackTrace(target);
    return target.i;
  },
  'vm-script-run': on(() => [new vm.Script('count += 1'), vm.createContext({ count: 0 })], ([script, context]) => script.runInContext(context)),
  'vm-new-context': () => (i) => vm.runInNewContext('x * 2', { x: i }),
};
