// Glob patterns: `*`, `**`, `?`, `[a-z]` and `{a,b}`. As in a shell, no wildcard matches a name's leading dot.
'use strict';

const { notImplemented } = require('internal/errors');

const MOST_ALTERNATIVES = 10000;
const LIST = /(?<!\\)\{([^{}]*,[^{}]*)\}/;
const TOKEN = /\\.|\[[!^]?\]?[^\]]*\]|./gsu;

function alternativesOf(pattern) {
  const all = [pattern];
  for (let index = 0; index < all.length; ) {
    const list = LIST.exec(all[index]);
    if (!list) index++;
    else all.splice(index, 1, ...list[1].split(',').map((choice) => all[index].replace(LIST, () => choice)));
    if (all.length > MOST_ALTERNATIVES) throw new RangeError(`The glob pattern has more than ${MOST_ALTERNATIVES} alternatives`);
  }
  return all;
}

/** A test of one character, or `*`. */
function toTest(token) {
  if (token === '*') return token;
  if (token === '?') return () => true;
  if (token[0] !== '[' || token.length === 1) return (char) => char === token.replace(/^\\(?=.)/s, '');
  const members = new RegExp(token.replace(/^\[!/, '[^').replace(/^(\[\^?)\](?=.)/, '$1\\]'));
  return (char) => members.test(char);
}

/** Whether `items` pass `tests` in order, where a `*` takes any run of those that are `skippable`. */
function matchesInOrder(tests, items, skippable) {
  /** Whether the tests so far can have taken exactly so many items. */
  let taken = [true, ...items.map(() => false)];
  for (const test of tests) {
    const next = [test === '*' && taken[0]];
    items.forEach((item, at) => next.push(test === '*' ? taken[at + 1] || (next[at] && skippable(item)) : taken[at] && test(item)));
    taken = next;
  }
  return taken.at(-1);
}

const isVisible = (name) => name[0] !== '.';

function toNameTest(part) {
  if (part === '**') return '*';
  const tests = (part.match(TOKEN) ?? []).map(toTest);
  return (name) => (isVisible(name) || part[0] === '.') && matchesInOrder(tests, [...name], () => true);
}

/** Gives a test of relative paths. A pattern without a slash is for the last name alone. */
exports.compileGlob = (pattern) => {
  if (/[?*+@!]\(.*\)|\[:\w+:\]|\{\w+\.\.\w+(\.\.\d+)?\}/.test(pattern)) throw notImplemented(`The extended glob pattern '${pattern}'`);
  const alternatives = alternativesOf(pattern).map((each) => each.split('/').map(toNameTest));
  return (file) => {
    const names = file.split('/');
    return alternatives.some((tests) => matchesInOrder(tests, tests.length === 1 ? names.slice(-1) : names, isVisible));
  };
};
