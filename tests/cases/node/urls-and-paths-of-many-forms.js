// A URL that needs no parsing is only scanned. A tab anywhere in it is ignored, and forces the parser.
const assert = require('node:assert');
const path = require('node:path');
const querystring = require('node:querystring');
const { below, mix, pick, report } = require('./fixtures/seeded.js');

const PARTS = ['href', 'origin', 'protocol', 'username', 'password', 'host', 'hostname', 'port', 'pathname', 'search', 'hash'];
const HOSTS = ['example.org', 'example.org', 'a-b.c', 'Example.org', '127.0.0.1', '127.1', '1.2.3.04', 'a.0x1', 'a.', 'xn--bcher-kva.de', 'me:secret@a', ''];
const PORTS = ['', '', '', ':8080', ':80', ':443', ':080', ':', ':65536', ':a'];
const PIECES = ['/', '/', '/', 'a', 'b.js', '.', '..', '../', './', '%2e', '%41', '?', '#', '=', '&', ':', '@', "'", ' ', '[', '\\', 'é'];

const rest = () => mix(PIECES, 6);
const address = () => `${pick(['http://', 'https://', 'https://', 'ws://', 'x:'])}${pick(HOSTS)}${pick(PORTS)}${pick(['', '/', '/a/b/'])}${rest()}`;
const partsOf = (url) => url && PARTS.map((part) => url[part]);

for (let trial = 0; trial < 3000; trial++) {
  const base = pick([undefined, address(), 'https://example.org/a/b/c?d#e', 'http://example.org']);
  const input = base === undefined || below(4) === 0 ? address() : rest();
  const url = URL.parse(input, base);
  assert.deepStrictEqual(partsOf(url), partsOf(URL.parse(`\t${input}`, base)), `${input} against ${base}`);
  if (!url?.protocol.startsWith('http')) continue;
  const part = pick(['pathname', 'search', 'hash']);
  const value = rest();
  const other = Object.assign(new URL(url), { [part]: value && `${value}\t` });
  url[part] = value;
  assert.deepStrictEqual(partsOf(url), partsOf(other), `${part} = ${value}`);
}

for (const href of ['https://u:p@a.b:1/c?d#e', 'http://u@a', 'http://:p@a/?#', 'mailto:a@b?c', 'file:///a/b', 'blob:https://a.b/c', 'x://[::1]:2', 'x:/.//a']) {
  console.log(JSON.stringify(partsOf(new URL(href))));
}

const query = () => mix(['a', 'b', '=', '=', '&', '&', '+', '%', '%20', '%C3%A9', '%c3', '%F0%9F%98%80', '~', '*'], 12);
report('parameters', 1000, () => {
  const params = new URLSearchParams(pick(['', '?']) + query());
  params[pick(['set', 'append', 'delete'])](pick(['a', 'b', 'ж \ud800']), pick(['', 'b']));
  if (below(3) === 0) params.sort();
  return [[...params], [...params.keys()], `${params}`, params.get('a'), params.getAll('b'), params.has('a', ''), params.size];
});
report('querystring', 1000, () => {
  const fields = querystring.parse(query());
  return [fields, querystring.stringify(fields), querystring.unescape(query())];
});

const file = () => mix(['/', '/', '/', '.', '..', 'a', 'ab', '.js', 'ж'], 8);
report('paths', 3000, () => {
  const [first, second] = [file(), file()];
  const { root, dir, base } = path.parse(first);
  const parts = [path.dirname(first), path.basename(first), path.extname(first), root, dir, base];
  return [first, path.normalize(first), path.join(first, second), path.resolve('/x', first, second), path.relative(`/${first}`, `/${second}`), parts];
});
