// From what a terminal sends to `keypress` events. The escape sequences are xterm's, rxvt's and the Linux console's.
'use strict';

const { StringDecoder } = require('string_decoder');
const timers = require('timers');

const ESCAPE = '\x1b';
/** How long an escape waits for the rest of its sequence before it counts as the key. */
const ESCAPE_TIMEOUT_MS = 500;

const PLAIN = { __proto__: null, '\r': 'return', '\n': 'enter', '\t': 'tab', '\b': 'backspace', '\x7f': 'backspace', [ESCAPE]: 'escape', ' ': 'space' };
/** By the last letter of the sequence. */
const LETTERED = { A: 'up', B: 'down', C: 'right', D: 'left', E: 'clear', F: 'end', H: 'home', P: 'f1', Q: 'f2', R: 'f3', S: 'f4', Z: 'tab' };
/** By the first number of a sequence that ends in a tilde. */
const NUMBERED = {
  1: 'home', 2: 'insert', 3: 'delete', 4: 'end', 5: 'pageup', 6: 'pagedown', 7: 'home', 8: 'end', 11: 'f1', 12: 'f2', 13: 'f3', 14: 'f4',
  15: 'f5', 17: 'f6', 18: 'f7', 19: 'f8', 20: 'f9', 21: 'f10', 23: 'f11', 24: 'f12', 200: 'paste-start', 201: 'paste-end',
};

// These follow an escape.
const SEQUENCE = /^(\[\[?|O)(\d{0,4})(?:;(\d{0,4}))?([^\d;[])/;
const UNFINISHED = /^(?:(?:\[\[?|O)\d{0,4}(?:;\d{0,4})?)?$/;
const LONGEST_SEQUENCE = 16;

function describeCharacter(char) {
  if (char in PLAIN) return { name: PLAIN[char] };
  if (char <= '\x1a') return { name: String.fromCharCode(char.charCodeAt(0) + 0x60), ctrl: true };
  return /^[a-z\d]$/i.test(char) ? { name: char.toLowerCase(), shift: /[A-Z]/.test(char) } : {};
}

function describeSequence([, lead, first, second, last]) {
  const isNumbered = '~^$'.includes(last);
  // Two digits before a letter are no modifier: it is the code of a colour or the like.
  if (!isNumbered && second === undefined && first.length > 1) return { name: 'undefined', code: lead + first + last };
  const modifiers = Number((isNumbered ? second : (second ?? first)) || 1) - 1;
  // rxvt tells of a modifier by the last character instead.
  const isLower = /[a-e]/.test(last);
  const isConsole = lead === '[[' && /[A-E]/.test(last);
  const name = isConsole ? `f${'ABCDE'.indexOf(last) + 1}` : isNumbered ? NUMBERED[first] : LETTERED[isLower ? last.toUpperCase() : last];
  return {
    name: name ?? 'undefined',
    ctrl: (modifiers & 4) !== 0 || last === '^' || (isLower && lead === 'O'),
    meta: (modifiers & 10) !== 0,
    shift: (modifiers & 1) !== 0 || last === '$' || last === 'Z' || (isLower && lead === '['),
    code: lead + (isNumbered ? first : '') + last,
  };
}

/** The key with which `text` begins. While more may come, an unfinished sequence gives `undefined`. */
function firstKey(text, mayGoOn) {
  const key = (length, details) => ({ sequence: text.slice(0, length), name: undefined, ctrl: false, meta: false, shift: false, ...details });
  const escapes = text[0] !== ESCAPE ? 0 : text[1] !== ESCAPE ? 1 : 2;
  const rest = text.slice(escapes);
  if (escapes > 0) {
    const sequence = SEQUENCE.exec(rest);
    if (sequence) return key(escapes + sequence[0].length, describeSequence(sequence));
    if (mayGoOn && UNFINISHED.test(rest)) return undefined;
    if (rest === '') return key(escapes, { name: 'escape', meta: true });
  }
  const [char] = rest;
  return key(escapes + char.length, { ...describeCharacter(char), meta: escapes > 0 });
}

const decoding = new WeakSet();

/** The stream is read only while someone listens for keys. `settings` is the interface that it serves, if any. */
function emitKeypressEvents(stream, settings = {}) {
  if (decoding.has(stream)) return;
  decoding.add(stream);
  const decoder = new StringDecoder();
  let waiting = '';
  let timer;

  function emitKeys(mayGoOn) {
    for (let key; waiting !== '' && (key = firstKey(waiting.slice(0, LONGEST_SEQUENCE), mayGoOn)); ) {
      waiting = waiting.slice(key.sequence.length);
      // A tab amid other input was pasted.
      settings.isCompletionEnabled = waiting === '';
      stream.emit('keypress', key.sequence[0] === ESCAPE ? undefined : key.sequence, key);
    }
  }

  function take(chunk) {
    if (stream.listenerCount('keypress') === 0) return void stream.removeListener('data', take).on('newListener', start);
    timer?.close();
    waiting += decoder.write(chunk);
    emitKeys(true);
    timer = waiting === '' ? undefined : timers.setTimeout(emitKeys, settings.escapeCodeTimeout ?? ESCAPE_TIMEOUT_MS, false);
    return undefined;
  }

  function start(name) {
    if (name === 'keypress') stream.removeListener('newListener', start).on('data', take);
  }

  if (stream.listenerCount('keypress') > 0) stream.on('data', take);
  else stream.on('newListener', start);
}

module.exports = { ESCAPE_TIMEOUT_MS, emitKeypressEvents };
