// How `inspect` arranges the entries of one object in lines and columns.
'use strict';

const { textWidth } = binding('values');

// oxlint-disable-next-line no-control-regex
const CONTROL_SEQUENCE = /(?:\x1b\[|\x9b)[0-?]*[ -/]*[@-~]|\x1b\][^\x07\x1b]*(?:\x07|\x1b\\)/g;
const stripControls = (text) => text.replace(CONTROL_SEQUENCE, '');
const widthOf = (text) => textWidth(text.includes('\x1b') ? stripControls(text) : text);

const SEPARATOR_WIDTH = ', '.length;
/** A character is this many times as high as it is wide. */
const CHARACTER_ASPECT = 2.5;
const MAX_COLUMNS = 15;

/** Joins the short items of a long list into rows that look about square. The last `extra` entries keep their lines. */
function inRows(entries, extra, alignRight, { compact, breakLength, indentation }) {
  const widths = entries.slice(0, entries.length - extra).map(widthOf);
  const total = widths.reduce((sum, width) => sum + width + SEPARATOR_WIDTH, 0);
  const widest = widths.reduce((a, b) => Math.max(a, b), 0);
  const cell = widest + SEPARATOR_WIDTH;
  if (cell * 3 + indentation >= breakLength || (total / cell <= 5 && widest > 6)) return entries;
  const typicalCell = Math.max(cell - 3 - Math.sqrt(cell - total / entries.length), 1);
  const square = Math.round(Math.sqrt(CHARACTER_ASPECT * typicalCell * widths.length) / typicalCell);
  const columns = Math.min(square, Math.floor((breakLength - indentation) / cell), compact * 4, MAX_COLUMNS);
  if (columns <= 1) return entries;

  const columnWidths = Array.from({ length: columns }, () => 0);
  widths.forEach((width, index) => (columnWidths[index % columns] = Math.max(columnWidths[index % columns], width)));
  const rows = [];
  for (let start = 0; start < widths.length; start += columns) {
    const cells = entries.slice(start, Math.min(start + columns, widths.length)).map((entry, column, row) => {
      const padding = ' '.repeat(columnWidths[column] - widths[start + column]);
      if (column === row.length - 1) return alignRight ? padding + entry : entry;
      return alignRight ? `${padding}${entry}, ` : `${entry}, ${padding}`;
    });
    rows.push(cells.join(''));
  }
  return rows.concat(entries.slice(widths.length));
}

function fitsInLine(entries, used, base, { breakLength, colors }) {
  const lengthOf = (entry) => (colors ? stripControls(entry) : entry).length;
  const length = entries.reduce((sum, entry) => sum + lengthOf(entry) + 1, used);
  return length <= breakLength && !base.includes('\n');
}

/** An indentation that few values reach. */
const DEEP = 16;

/** `nesting` is how many levels of objects lie in the entry that was last formatted. */
function arrange(entries, { base, open, close, isList, isNumeric }, nesting, state) {
  const { compact, indentation } = state;
  const lead = base ? `${base} ` : '';
  const newline = `\n${' '.repeat(indentation)}`;
  if (compact === true) {
    const inside = base ? ` ${base}` : '';
    if (fitsInLine(entries, 0, base, state)) return `${open}${inside} ${entries.join(', ')} ${close}`;
    const gap = base === '' && open.length === 1 ? ' ' : `${inside}${newline}  `;
    return `${open}${gap}${entries.join(`,${newline}  `)} ${close}`;
  }
  let lines = entries;
  if (compact >= 1) {
    if (isList && entries.length > 6) {
      lines = inRows(entries, entries.length > state.maxArrayLength ? 1 : 0, isNumeric(entries.length), state);
    }
    const used = entries.length + indentation + open.length + base.length + 10;
    if (nesting < compact && lines.length === entries.length && fitsInLine(lines, used, base, state)) {
      const joined = lines.join(', ');
      if (!joined.includes('\n')) return `${lead}${open} ${joined} ${close}`;
    }
  }
  // `join` would copy the text of a deep value once for each of its levels.
  const separator = `,${newline}  `;
  const body = indentation > DEEP && lines.length > 0 ? lines.reduce((text, line) => text + separator + line) : lines.join(separator);
  return `${lead}${open}${newline}  ${body}${newline}${close}`;
}

module.exports = { arrange, stripControls, widthOf };
