// The shortest way from one list to another, by Myers's "An O(ND) Difference Algorithm and Its Variations".
'use strict';

const { checkType } = require('internal/errors');

const ONLY_ACTUAL = 1;
const ONLY_EXPECTED = -1;
const BOTH = 0;
/** The search needs memory for the square of the changes. Past this many, all that it has not matched counts as changed. */
const MOST_CHANGES = 4096;

/** Each item with its side. Where `isSame` takes two for one, `pick` chooses which to give. */
function editsOf(actual, expected, isSame = Object.is, pick = (item) => item) {
  /** For each number of changes, how far into `actual` each diagonal reaches. A row's diagonals go from minus that number, in twos. */
  const rows = [];
  const comesFromAbove = (last, index) => index === 0 || (index < last.length && last[index - 1] < last[index]);
  let best = { index: 0, x: 0, y: 0 };
  while ((rows.length === 0 || best.x < actual.length || best.y < expected.length) && rows.length <= MOST_CHANGES) {
    const last = rows.at(-1) ?? [0];
    const row = new Int32Array(rows.length + 1);
    best = { index: 0, x: -1, y: -1 };
    for (let index = 0; index < row.length; index++) {
      let x = comesFromAbove(last, index) ? last[index] : last[index - 1] + 1;
      let y = x - (2 * index - rows.length);
      for (; x < actual.length && y < expected.length && isSame(actual[x], expected[y]); y++) x++;
      row[index] = x;
      if (x <= actual.length && y <= expected.length && x + y > best.x + best.y) best = { index, x, y };
    }
    rows.push(row);
  }
  let { index, x, y } = best;
  const rest = [...actual.slice(x).map((item) => [ONLY_ACTUAL, item]), ...expected.slice(y).map((item) => [ONLY_EXPECTED, item])];
  const edits = [];
  for (let changes = rows.length - 1; changes >= 0; changes--) {
    const last = rows[changes - 1] ?? [0];
    const isAbove = comesFromAbove(last, index);
    for (const start = isAbove ? last[index] : last[index - 1] + 1; x > start; ) edits.push([BOTH, pick(actual[--x], expected[--y])]);
    if (changes > 0) edits.push(isAbove ? [ONLY_EXPECTED, expected[--y]] : [ONLY_ACTUAL, actual[--x]]);
    if (!isAbove) index--;
  }
  return edits.reverse().concat(rest);
}

function toItems(value, name) {
  if (!Array.isArray(value)) return checkType(value, name, 'string').split('');
  return value.map((item, index) => checkType(item, `${name}[${index}]`, 'string'));
}

const diff = (actual, expected) => (actual === expected ? [] : editsOf(toItems(actual, 'actual'), toItems(expected, 'expected')));

module.exports = { BOTH, ONLY_ACTUAL, diff, editsOf };
