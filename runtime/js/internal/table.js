// The text of `console.table`.
'use strict';

const { brandOf, copyIterator } = binding('values');
const { inspect } = require('internal/inspect');
const { widthOf } = require('internal/layout');

function cell(value) {
  const isWide = value !== null && typeof value === 'object' && !Array.isArray(value) && Object.keys(value).length > 2;
  return inspect(value, { depth: isWide ? -1 : 0, maxArrayLength: 3, breakLength: Infinity });
}

/** Each column is its heading and a list of cells, which may have holes. */
function columnsOf(data, wanted) {
  const brand = brandOf(data);
  const [copy, yieldsPairs] = brand === 'Map' || brand === 'Set' ? [data, brand === 'Map'] : (copyIterator(data) ?? []);
  if (copy !== undefined) {
    const items = [...copy];
    const keys = yieldsPairs ? [['Key', items.map((pair) => cell(pair[0]))]] : [];
    return [['(iteration index)', items.map((_, index) => String(index))], ...keys, ['Values', items.map((item) => cell(yieldsPairs ? item[1] : item))]];
  }
  const rows = Object.keys(data);
  const named = Object.create(null);
  const plain = [];
  rows.forEach((row, index) => {
    const item = data[row];
    const isPrimitive = Object(item) !== item;
    if (isPrimitive && !wanted) plain[index] = cell(item);
    for (const key of wanted ?? (isPrimitive ? [] : Object.keys(item))) {
      (named[key] ??= [])[index] = !isPrimitive && Object.hasOwn(item, key) ? cell(item[key]) : '';
    }
  });
  return [['(index)', rows], ...Object.entries(named), ...(plain.length > 0 ? [['Values', plain]] : [])];
}

module.exports = function table(data, wanted) {
  const columns = columnsOf(data, wanted).map(([heading, cells]) => [heading].concat(cells));
  const widths = columns.map((column) => column.reduce((widest, text) => Math.max(widest, widthOf(text)), 0));
  const rule = (left, middle, right) => left + widths.map((width) => '─'.repeat(width + 2)).join(middle) + right;
  const [heading, ...body] = columns[0].map((_, row) => {
    const cells = columns.map((column) => column[row] ?? '');
    return `│ ${cells.map((text, index) => text + ' '.repeat(widths[index] - widthOf(text))).join(' │ ')} │`;
  });
  return [rule('┌', '┬', '┐'), heading, rule('├', '┼', '┤'), ...body, rule('└', '┴', '┘')].join('\n');
};
