// Glob patterns: `*`, `**`, `?`, `[a-z]`, `[[:alpha:]]`, `{a,b}`, `{1..3}` and the groups such as `+(a|b)`. As in a shell, no
// wildcard matches a name's leading dot.
//
// A name is matched by carrying the set of places that the pattern so far can have reached, so no pattern takes
// exponential time.
'use strict';

const MOST_ALTERNATIVES = 10000;
const BRACES = /(?<!\\)\{(?:([^{}]*,[^{}]*)|(-?\d+|[a-z])\.\.(-?\d+|[a-z])(?:\.\.-?(\d+))?)\}/i;
const TOKEN = /\\.|\[[!^]?\]?(?:\[:\w+:\]|\\.|[^\]])*\]|[?*+@!]\(|./gsu;
const MEMBER = /\[:(\w+):\]|\\?(.)(?:-\\?(.))?/gsu;
const CLASSES = {
  __proto__: null,
  alnum: /[\p{L}\p{Nl}\p{Nd}]/u, alpha: /[\p{L}\p{Nl}]/u, ascii: /\p{ASCII}/u, blank: /[\p{Zs}\t]/u, cntrl: /\p{Cc}/u, digit: /\p{Nd}/u,
  graph: /[^\p{Z}\p{C}]/u, lower: /\p{Ll}/u, print: /\P{C}/u, punct: /\p{P}/u, space: /\s/u, upper: /\p{Lu}/u,
  word: /[\p{L}\p{Nl}\p{Nd}\p{Pc}]/u, xdigit: /[\da-f]/i,
};
/** The part `**`, which stands for any number of folders. */
const ANY_FOLDERS = Symbol('any folders');

const tooMany = () => new RangeError(`The glob pattern has more than ${MOST_ALTERNATIVES} alternatives`);

function choicesOf([, list, first, last, stride]) {
  if (list !== undefined) return list.split(',');
  const areLetters = /[a-z]/i.test(first + last);
  const [from, to] = [first, last].map((end) => (areLetters ? end.charCodeAt(0) : Number(end)));
  const step = (Number(stride) || 1) * (to < from ? -1 : 1);
  const width = /^-?0\d/.test(first) || /^-?0\d/.test(last) ? Math.max(first.length, last.length) : 0;
  const length = Math.floor((to - from) / step) + 1;
  if (length > MOST_ALTERNATIVES) throw tooMany();
  return Array.from({ length }, (_, index) => (areLetters ? String.fromCharCode(from + index * step) : `${from + index * step}`.padStart(width, '0')));
}

function alternativesOf(pattern) {
  const all = [pattern];
  for (let index = 0; index < all.length; ) {
    const braces = BRACES.exec(all[index]);
    if (!braces) index++;
    else all.splice(index, 1, ...choicesOf(braces).map((choice) => all[index].replace(BRACES, () => choice)));
    if (all.length > MOST_ALTERNATIVES) throw tooMany();
  }
  return all;
}

function toCharacterTest(token) {
  if (token === '?') return () => true;
  const literal = token.replace(/^\\(?=.)/s, '');
  if (token[0] !== '[' || token.length === 1) return (char) => char === literal;
  const isNegated = token[1] === '!' || token[1] === '^';
  const members = Array.from(token.slice(isNegated ? 2 : 1, -1).matchAll(MEMBER), ([, name, low, high = low]) => ({ name, low, high }));
  return (char) => members.some(({ name, low, high }) => (name ? CLASSES[name]?.test(char) : char >= low && char <= high)) !== isNegated;
}

// A step takes a name's characters and a set of places, and gives the places to which it leads from those. A set is an
// array in ascending order.

function follow(steps, chars, places) {
  for (let index = 0; index < steps.length && places.length > 0; index++) places = steps[index](chars, places);
  return places;
}

function anyRun(chars, places) {
  const reached = [];
  for (let at = places[0]; at <= chars.length; at++) reached.push(at);
  return reached;
}

const oneCharacter = (test) => (chars, places) => {
  const reached = [];
  for (const at of places) if (at < chars.length && test(chars[at])) reached.push(at + 1);
  return reached;
};

const without = (places, others) => places.filter((at) => !others.includes(at));
const union = (first, second) => (first.length === 0 ? second : second.length === 0 ? first : first.concat(without(second, first)).sort((a, b) => a - b));

function group(mark, choices) {
  const once = (chars, places) => choices.reduce((all, steps) => union(all, follow(steps, chars, places)), []);
  if (mark === '@') return once;
  if (mark === '?') return (chars, places) => union(places, once(chars, places));
  if (mark === '!') return (chars, places) => places.reduce((all, at) => union(all, without(anyRun(chars, [at]), once(chars, [at]))), []);
  return (chars, places) => {
    let all = mark === '*' ? places : [];
    for (let latest = once(chars, places); latest.length > 0; latest = without(once(chars, latest), all)) all = union(all, latest);
    return all;
  };
}

/** Takes tokens from the end of the list, up to the close of the group if it is inside one. It gives the steps of each choice. */
function parse(tokens, isInside) {
  const choices = [[]];
  while (tokens.length > 0) {
    const token = tokens.pop();
    const opens = token.length === 2 && token[1] === '(' && token[0] !== '\\';
    if (isInside && token === ')') break;
    if (isInside && token === '|') choices.push([]);
    else if (opens && tokens.includes(')')) choices.at(-1).push(group(token[0], parse(tokens, true)));
    else if (opens) tokens.push('(', token[0]);
    else choices.at(-1).push(token === '*' ? anyRun : oneCharacter(toCharacterTest(token)));
  }
  return choices;
}

const isVisible = (name) => name[0] !== '.';
const isPlain = (text) => !/[*?[\\]|[+@!]\(/.test(text);

/** A part of a pattern is a name, `ANY_FOLDERS`, or a test of names. */
function toPart(text) {
  if (text === '**') return ANY_FOLDERS;
  if (isPlain(text)) return text;
  const allows = /^(\.|\[\.\]|[?*+@]\((.*\|)?\.)/.test(text) ? (name) => name !== '.' && name !== '..' : isVisible;
  const [head, tail, ...more] = text.split('*');
  if (tail !== undefined && more.length === 0 && isPlain(head) && isPlain(tail) && tail[0] !== '(') {
    return (name) => name.endsWith(tail) && name.startsWith(head) && name.length >= Math.max(1, head.length + tail.length) && allows(name);
  }
  const [steps] = parse(text.match(TOKEN).reverse(), false);
  return (name) => {
    const chars = [...name];
    return allows(name) && follow(steps, chars, [0]).at(-1) === chars.length;
  };
}

const namesOf = (path) => path.split(/\/+/);
/** The parts of each of a pattern's alternatives. */
const parseGlob = (pattern) => alternativesOf(pattern).map((each) => namesOf(each).map(toPart));

function matchesInOrder(parts, names) {
  /** Whether the parts so far can have taken exactly so many names. */
  let taken = [true, ...names.map(() => false)];
  parts.forEach((part, index) => {
    // At the end, `**` takes at least one name.
    const mayTakeNone = index < parts.length - 1;
    const next = [part === ANY_FOLDERS && mayTakeNone && taken[0]];
    names.forEach((name, at) => {
      if (part === ANY_FOLDERS) next.push((mayTakeNone && taken[at + 1]) || ((next[at] || taken[at]) && isVisible(name)));
      else next.push(taken[at] && (typeof part === 'string' ? part === name : part(name)));
    });
    taken = next;
  });
  return taken.at(-1) || (names.at(-1) === '' && taken.at(-2));
}

/** Gives a test of paths. With `matchesBase`, a pattern without a slash is for the last name alone. */
function compileGlob(pattern, matchesBase = false) {
  const alternatives = parseGlob(pattern);
  return (path) => {
    const names = namesOf(path);
    return alternatives.some((parts) => matchesInOrder(parts, matchesBase && parts.length === 1 ? names.slice(-1) : names));
  };
}

module.exports = { ANY_FOLDERS, compileGlob, isVisible, parseGlob };
