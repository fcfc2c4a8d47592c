// What `fetch` answers without a network: `data:` and `blob:` URLs.
'use strict';

const { Buffer, atob } = require('buffer');
const { partsOf } = require('internal/web/blob');
const { Body } = require('internal/web/fetch/body');
const { HeaderList } = require('internal/web/fetch/headers');
const { ignore } = require('internal/web/idl');

const MEDIA_TYPE = /^[\w!#$%&'*+.^`|~-]+\/[\w!#$%&'*+.^`|~-]+(?=\s*(;|$))/;

function answer(parts, fields, status = 200) {
  const headers = new HeaderList();
  for (const [key, value] of Object.entries(fields)) headers.set(key, `${value}`);
  return { status, statusText: status === 200 ? 'OK' : 'Partial Content', headers, open: () => new Body(parts), discard: ignore };
}

function fromData({ url }) {
  const [, head, escaped] = /^data:([^,#]*),([^#]*)/.exec(url.href) ?? [];
  if (head === undefined) throw new Error('failed to fetch the data URL');
  const text = escaped.replace(/%([0-9a-f]{2})/gi, (_, digits) => String.fromCharCode(parseInt(digits, 16)));
  const named = head.trim().replace(/; *base64$/i, '');
  const bytes = Buffer.from(named === head.trim() ? text : atob(text), 'latin1');
  const type = named.startsWith(';') ? `text/plain${named}` : named;
  const normal = MEDIA_TYPE.test(type) ? type.replace(MEDIA_TYPE, (essence) => essence.toLowerCase()).replace(/ *; */g, ';') : 'text/plain;charset=US-ASCII';
  return answer([new Uint8Array(bytes)], { 'content-type': normal });
}

function fromBlob({ url, method, headers }) {
  const blob = require('internal/web/object-urls').resolveObjectURL(url.href);
  if (blob === undefined || method !== 'GET') throw new Error(blob ? 'invalid method' : 'no such blob');
  const { size, type } = blob;
  if (!headers.has('range')) return answer(partsOf(blob), { 'content-length': size, 'content-type': type });
  const [, first, last] = /^bytes *= *(\d*) *- *(\d*)$/.exec(headers.get('range')) ?? [];
  const start = first ? Number(first) : Math.max(0, size - Number(last));
  const end = first && last ? Math.min(size, Number(last) + 1) : size;
  if (!(start < end)) throw new Error('the range is not in the blob');
  return answer(partsOf(blob.slice(start, end)), { 'content-length': end - start, 'content-type': type, 'content-range': `bytes ${start}-${end - 1}/${size}` }, 206);
}

exports.ask = (request) => {
  const { protocol } = request.url;
  if (protocol === 'data:') return fromData(request);
  if (protocol === 'blob:') return fromBlob(request);
  throw new Error(`unknown scheme ${protocol}`);
};
