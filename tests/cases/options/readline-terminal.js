// With `terminal`, readline edits the line itself, and shows it only through its output.
const readline = require('readline');
const { PassThrough } = require('stream');
const { setTimeout: sleep } = require('timers/promises');

process.env.TERM = 'xterm';

/** The lines and other events that the keys give, and what is shown. */
async function session(keys, options = {}, prepare = (lines) => lines.prompt(), module = readline) {
  const events = [];
  let shown = '';
  const input = Object.assign(new PassThrough(), { setRawMode: (isRaw) => events.push(isRaw ? 'raw' : 'cooked') });
  const output = Object.assign(new PassThrough(), { columns: options.columns, write: (text) => (shown += text) });
  const lines = module.createInterface({ input, output, terminal: true, ...options });
  lines.on('line', (line) => events.push([line]));
  prepare(lines, events);
  for (const key of keys) {
    if (typeof key === 'string') input.write(key);
    await sleep(typeof key === 'number' ? key : 1);
  }
  lines.close();
  return { events, shown, history: lines.history };
}
const linesOf = async (...args) => (await session(...args)).events.filter(Array.isArray).flat();
const completer = (line) => [['hello', 'help', 'other'].filter((word) => word.startsWith(line)), line];
const UP = '\x1b[A';
const DOWN = '\x1b[B';
const LEFT = '\x1b[D';

require('./fixtures/outcomes.js')({
  typing: () => session(['a', 'c', LEFT, 'b', '\r']),
  'a long line': () => session([...'abcdefg', LEFT, LEFT, '\x7f', '\r'], { columns: 8 }),
  'a masked question': () => session([...'pw\r'], {}, (lines, events) => {
    lines.question('Password: ', (answer) => events.push(answer, lines.getPrompt()));
    lines._writeToOutput = () => lines.output.write('*');
  }),
  editing: () => linesOf(['one two\x17three\r', 'abc\x01\x04\x05d\r', 'a😀\x7fb\r', 'one two\x1bb\x0b\x01\x19\r', 'ab\x15c\r', 'a.b c\x01\x1bf\x1bd\r', 'ab\x1b[H\x1b[3~\r']),
  undo: () => linesOf(['a', 'b', '\x1f', '\r']),
  history: () => linesOf(['ab\r', 'cd\r', UP, UP, '\r', 'c', UP, '\r', UP, UP, DOWN, '\r', UP, DOWN, '\r']),
  historySize: async () => (await session(['a\rb\rc\rb\r'], { history: ['z'], historySize: 3, removeHistoryDuplicates: true })).history,
  'no history': async () => (await session(['a\r'], { historySize: 0 })).history,
  completer: () => session(['h', '\t', '\t', 'p', '\r'], { completer, columns: 40 }),
  'a completer with a callback': () => linesOf(['o', '\t', '\r'], { completer: (line, done) => done(null, completer(line)) }),
  'a completer with a promise': () => linesOf(['o', '\t', '\r'], { completer: async (line) => completer(line) }, undefined, readline.promises),
  tabSize: async () => (await session(['a\tb'], { tabSize: 3 }, (lines, events) => lines.on('close', () => events.push(lines.getCursorPos())))).events,
  crlfDelay: async () => [await linesOf(['a\r', 150, '\n'], { terminal: false }), await linesOf(['a\r', 150, '\nb\r\n'], { crlfDelay: Infinity })],
  escapeCodeTimeout: () => linesOf(['\x1b', 60, 'b\r'], { escapeCodeTimeout: 20 }),
  SIGINT: async () => (await session(['\x03', 'a\r'], {}, (lines, events) => lines.on('SIGINT', () => events.push('SIGINT')))).events,
  'Ctrl-D in a question': async () => (await session(['\x04'], {}, (lines, events) => lines.question('?').catch((error) => events.push(error.code)), readline.promises)).events,
  'an aborted question': () => session(['a\r'], {}, (lines) => {
    const controller = new AbortController();
    lines.question('?', { signal: controller.signal }, () => {});
    controller.abort();
  }),
  async keys() {
    const input = new PassThrough();
    const keys = [];
    readline.emitKeypressEvents(input);
    input.on('keypress', (text, { name, ctrl, meta, shift }) => keys.push([text, name, ctrl && 'ctrl', meta && 'meta', shift && 'shift'].filter(Boolean).join(' ')));
    input.write('aZ1 é\x01\x1bx\x1b[1;5C\x1bOP\x1b[15;2~\x1b[Z\x1b[[A\x1b[3^\x1b[200~\x1b[');
    input.write('B');
    await sleep(1);
    return keys;
  },
});
