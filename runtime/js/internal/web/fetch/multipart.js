// A form as `multipart/form-data`, and back.
'use strict';

const { Buffer } = require('buffer');
const { Blob, File, partsOf } = require('internal/web/blob');

const ESCAPES = { '\n': '%0A', '\r': '%0D', '"': '%22' };
const PARAMETER = /;\s*([\w*-]+)\s*=\s*(?:"([^"]*)"|([^;\s]*))/g;

const withCrlf = (text) => text.replace(/\r\n?|\n/g, '\r\n');
const escape = (text) => text.replace(/[\n\r"]/g, (character) => ESCAPES[character]);
const unescape = (text) => text.replace(/%0A|%0D|%22/gi, decodeURIComponent);

/** Gives the `parts` of a blob, and their `type`. The boundary is random, so that no value can hold it. */
function encode(entries) {
  const boundary = `----formdata-${require('crypto').randomBytes(16).toString('hex')}`;
  const sources = entries.flatMap(([name, value]) => {
    const head = `--${boundary}\r\nContent-Disposition: form-data; name="${escape(withCrlf(name))}"`;
    if (typeof value === 'string') return `${head}\r\n\r\n${withCrlf(value)}\r\n`;
    return [`${head}; filename="${escape(value.name)}"\r\nContent-Type: ${value.type || 'application/octet-stream'}\r\n\r\n`, value, '\r\n'];
  });
  return { parts: partsOf(new Blob([...sources, `--${boundary}--\r\n`])), type: `multipart/form-data; boundary=${boundary}` };
}

/** Those that follow a header's first word, by their names in lower case. */
function parametersOf(header) {
  return new Map(Array.from(header.matchAll(PARAMETER), (match) => [match[1].toLowerCase(), match[2] ?? match[3]]));
}

function malformed(reason) {
  return new TypeError('Failed to parse body as FormData.', { cause: new TypeError(reason) });
}

function decodePart(part) {
  const headEnd = part.indexOf('\r\n\r\n');
  if (headEnd < 0) throw malformed('a part has no end to its headers');
  const lines = part.toString('utf8', 0, headEnd).split('\r\n');
  const header = (name) => lines.find((line) => line.toLowerCase().startsWith(`${name}:`))?.slice(name.length + 1).trim();
  const parameters = parametersOf(header('content-disposition') ?? '');
  if (!parameters.has('name')) throw malformed('a part has no name');
  const name = unescape(parameters.get('name'));
  const raw = part.subarray(headEnd + '\r\n\r\n'.length);
  const content = header('content-transfer-encoding') === 'base64' ? Buffer.from(raw.toString('latin1'), 'base64') : raw;
  const extended = /^utf-8'[^']*'(.*)/i.exec(parameters.get('filename*') ?? '')?.[1];
  if (extended === undefined && !parameters.has('filename')) return [name, content.toString()];
  const filename = extended === undefined ? unescape(parameters.get('filename')) : require('querystring').unescape(extended);
  return [name, new File([content], filename, { type: header('content-type') ?? 'text/plain' })];
}

/** Gives the entries of a form. */
function decode(bytes, contentType) {
  const boundary = parametersOf(contentType).get('boundary');
  if (!boundary) throw malformed('the content type has no boundary');
  const body = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
  const delimiter = Buffer.from(`\r\n--${boundary}`, 'latin1');
  const entries = [];
  const first = body.indexOf(delimiter.subarray(2));
  if (first < 0) throw malformed('the body has no boundary');
  let at = first + delimiter.length - 2;
  while (body.toString('latin1', at, at + 2) !== '--') {
    const end = body.indexOf(delimiter, at);
    if (end < 0) throw malformed('a part has no end');
    entries.push(decodePart(body.subarray(at, end)));
    at = end + delimiter.length;
  }
  return entries;
}

module.exports = { decode, encode };
