// The global `console`, and the class `Console`.
'use strict';

const system = binding('process');
const { formatList } = require('internal/format');

const ownMethods = Symbol('methods');

function duration(millis) {
  if (millis < 1000) return `${Number(millis.toFixed(3))}ms`;
  if (millis < 60000) return `${(millis / 1000).toFixed(3)}s`;
  const clock = new Date(millis).toISOString().slice(11, 23);
  return millis < 3600000 ? `${clock.slice(3).replace(/^0/, '')} (m:ss.mmm)` : `${clock.replace(/^0/, '')} (h:mm:ss.mmm)`;
}

/** A channel has its `stream`, `write(text)`, and the `options` with which to inspect values for it. */
function createMethods(out, err, indentStep) {
  const counts = { __proto__: null };
  const timers = { __proto__: null };
  let indent = '';
  const line = (channel, text) => channel.write(`${indent ? indent + text.replaceAll('\n', `\n${indent}`) : text}\n`);
  const print = (channel, values) => line(channel, formatList(channel.options, values));
  const warn = (message) => require('process').emitWarning(message);
  const logTime = (method, label, values) => {
    if (label in timers) print(out, ['%s: %s', label, duration(system.now() - timers[label]), ...values]);
    else warn(`No such label '${label}' for console.${method}()`);
  };
  const group = (...values) => {
    if (values.length > 0) print(out, values);
    indent += ' '.repeat(indentStep);
  };
  return {
    log: (...values) => print(out, values),
    info: (...values) => print(out, values),
    debug: (...values) => print(out, values),
    dirxml: (...values) => print(out, values),
    warn: (...values) => print(err, values),
    error: (...values) => print(err, values),
    dir(value, options) {
      line(out, require('internal/inspect').inspect(value, { customInspect: false, ...out.options, ...options }));
    },
    trace(...values) {
      const trace = { name: 'Trace', message: formatList(err.options, values) };
      Error.captureStackTrace(trace);
      line(err, trace.stack);
    },
    assert(condition, ...values) {
      if (condition) return;
      if (typeof values[0] === 'string') print(err, [`Assertion failed: ${values[0]}`, ...values.slice(1)]);
      else print(err, ['Assertion failed', ...values]);
    },
    count: (label = 'default') => line(out, `${label}: ${(counts[label] = (counts[label] ?? 0) + 1)}`),
    countReset(label = 'default') {
      if (label in counts) delete counts[label];
      else warn(`Count for '${label}' does not exist`);
    },
    group,
    groupCollapsed: (...values) => group(...values),
    groupEnd() {
      indent = indent.slice(indentStep);
    },
    time(label = 'default') {
      if (label in timers) warn(`Label '${label}' already exists for console.time()`);
      else timers[label] = system.now();
    },
    timeLog: (label = 'default', ...values) => logTime('timeLog', label, values),
    timeEnd(label = 'default') {
      logTime('timeEnd', label, []);
      delete timers[label];
    },
    table(data, columns) {
      if (columns !== undefined) require('internal/errors').checkArray(columns, 'properties');
      if (data === null || typeof data !== 'object') print(out, [data]);
      else line(out, require('internal/table')(data, columns));
    },
    // As in Node, these only speak to an inspector.
    profile() {},
    profileEnd() {},
    timeStamp() {},
    clear() {
      if (out.stream.isTTY && system.getEnv('TERM') !== 'dumb') out.write('\x1b[1;1H\x1b[0J');
    },
  };
}

/** A console that cannot write says nothing about it. */
function writeQuietly(stream, text) {
  try {
    stream.write(text, (error) => {
      if (error && stream.listenerCount('error') === 0) stream.once('error', () => {});
    });
  } catch (error) {
    // A program that has run out of stack must hear of it.
    if (error instanceof RangeError) throw error;
  }
}

/** Until the program has asked for `process.stdout`, it cannot have changed it, and no stream is needed. */
function standardChannel(fd, name) {
  const forced = system.getEnv('FORCE_COLOR');
  const suits = system.isTerminal(fd) && !system.getEnv('NO_COLOR') && system.getEnv('TERM') !== 'dumb';
  return {
    options: (forced === undefined ? suits : forced !== '0' && forced !== 'false') ? { colors: true } : undefined,
    replacement: undefined,
    get stream() {
      return this.replacement ?? require('process')[name];
    },
    set stream(stream) {
      this.replacement = stream;
    },
    write(text) {
      if (this.replacement !== undefined || system.isLoaded('internal/stdio')) writeQuietly(this.stream, text);
      else system.print(fd, text);
    },
  };
}

/** Node does not document these two, but programs read and replace them. */
function exposeStreams(target, out, err) {
  const accessor = (channel) => ({ configurable: true, get: () => channel.stream, set: (stream) => void (channel.stream = stream) });
  Object.defineProperties(target, { _stdout: accessor(out), _stderr: accessor(err) });
}

function Console(first, second, third) {
  if (!new.target) return new Console(first, second, third);
  const { checkInteger, checkOneOf, checkType, coded } = require('internal/errors');
  const options = typeof first?.write === 'function' ? { stdout: first, stderr: second, ignoreErrors: third } : { ...first };
  const { stdout, stderr = stdout, ignoreErrors = true, inspectOptions = {}, colorMode = 'auto', groupIndentation = 2 } = options;
  for (const [name, stream] of Object.entries({ stdout, stderr })) {
    if (typeof stream?.write !== 'function') throw coded(TypeError, 'ERR_CONSOLE_WRITABLE_STREAM', `Console expects a writable stream instance for ${name}`);
  }
  checkOneOf(colorMode, 'colorMode', ['auto', true, false]);
  checkInteger(groupIndentation, 'groupIndentation', 0, 1000);
  checkType(inspectOptions, 'options.inspectOptions', 'object');
  const inspectOptionsOf = (stream) => (inspectOptions instanceof Map ? inspectOptions.get(stream) : inspectOptions);
  if (options.colorMode !== undefined && [stdout, stderr].some((stream) => inspectOptionsOf(stream)?.colors !== undefined)) {
    throw coded(TypeError, 'ERR_INCOMPATIBLE_OPTION_PAIR', 'Option "options.inspectOptions.color" cannot be used in combination with option "colorMode"');
  }
  const channel = (stream) => ({
    options: { colors: colorMode === 'auto' ? Boolean(stream.isTTY) : colorMode, ...inspectOptionsOf(stream) },
    stream,
    write(text) {
      return ignoreErrors ? writeQuietly(this.stream, text) : this.stream.write(text);
    },
  });
  const channels = [channel(stdout), channel(stderr)];
  const methods = createMethods(...channels, groupIndentation);
  exposeStreams(this, ...channels);
  Object.defineProperty(this, ownMethods, { value: methods });
  // Programs pass the methods on without their receiver. A subclass's own come first.
  for (const name of Object.keys(methods)) this[name] = Object.defineProperty(this[name].bind(this), 'name', { value: name });
}

const standardChannels = [standardChannel(1, 'stdout'), standardChannel(2, 'stderr')];
module.exports = createMethods(...standardChannels, 2);
exposeStreams(module.exports, ...standardChannels);
for (const name of Object.keys(module.exports)) {
  Console.prototype[name] = {
    method(...args) {
      return this[ownMethods][name](...args);
    },
  }.method;
}
Object.defineProperty(Console, Symbol.hasInstance, {
  value(object) {
    return (this === Console && object === module.exports) || Object.prototype.isPrototypeOf.call(this.prototype, object);
  },
});
module.exports.Console = Console;
