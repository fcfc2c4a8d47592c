// `module.SourceMap`: the places of a source map of version 3. Lines and columns count from 0.
'use strict';

const { checkObject } = require('internal/errors');

const DIGITS = new Int8Array(128);
for (const [value, digit] of [...'ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/'].entries()) DIGITS[digit.charCodeAt(0)] = value;
const COMMA = 0x2c;
const SEMICOLON = 0x3b;
const MORE = 32;

/** Adds an entry for each segment. A segment is one, four or five numbers, each a difference from the one before. */
function decode(map, entries, firstLine, firstColumn) {
  for (const { offset, map: part } of map.sections ?? []) decode(part, entries, firstLine + offset.line, offset.column);
  const { mappings = '', sources = [], names = [] } = map;
  const fields = [firstColumn, 0, 0, 0, 0];
  let line = firstLine;
  let count = 0;
  let number = 0;
  let scale = 1;
  for (let at = 0; at <= mappings.length; at++) {
    const code = at < mappings.length ? mappings.charCodeAt(at) : SEMICOLON;
    if (code !== COMMA && code !== SEMICOLON) {
      number += (DIGITS[code & 127] & (MORE - 1)) * scale;
      scale *= MORE;
      if (DIGITS[code & 127] & MORE) continue;
      if (count < fields.length) fields[count++] += number % 2 === 1 ? -Math.floor(number / 2) : number / 2;
      number = 0;
      scale = 1;
      continue;
    }
    if (count > 0) {
      const hasOrigin = count >= 4;
      entries.push({
        generatedLine: line,
        generatedColumn: fields[0],
        originalSource: hasOrigin ? sources[fields[1]] : undefined,
        originalLine: hasOrigin ? fields[2] : undefined,
        originalColumn: hasOrigin ? fields[3] : undefined,
        name: count > 4 ? names[fields[4]] : undefined,
      });
    }
    count = 0;
    if (code === SEMICOLON) {
      line++;
      fields[0] = 0;
    }
  }
  return entries;
}

const copy = (payload) => Object.fromEntries(Object.entries(payload).map(([key, value]) => [key, Array.isArray(value) ? [...value] : value]));
const compare = (entry, line, column) => entry.generatedLine - line || entry.generatedColumn - column;

exports.SourceMap = class SourceMap {
  #payload;
  #lineLengths;
  #entries;

  constructor(payload, { lineLengths } = {}) {
    this.#payload = copy(checkObject(payload, 'payload'));
    this.#lineLengths = lineLengths && [...lineLengths];
    this.#entries = decode(this.#payload, [], 0, 0).sort((a, b) => compare(a, b.generatedLine, b.generatedColumn));
  }

  get payload() {
    return copy(this.#payload);
  }

  get lineLengths() {
    return this.#lineLengths && [...this.#lineLengths];
  }

  /** The last entry that is not after the place. */
  findEntry(line, column) {
    let low = 0;
    for (let high = this.#entries.length; low < high; ) {
      const middle = (low + high) >>> 1;
      if (compare(this.#entries[middle], line, column) <= 0) low = middle + 1;
      else high = middle;
    }
    return { ...this.#entries[low - 1] };
  }

  /** Here they count from 1, as in stack traces. */
  findOrigin(line, column) {
    const { generatedLine, generatedColumn, originalSource, originalLine, originalColumn, name } = this.findEntry(line - 1, column - 1);
    if (originalSource === undefined) return {};
    return { name, fileName: originalSource, lineNumber: originalLine + line - generatedLine, columnNumber: originalColumn + column - generatedColumn };
  }
};
