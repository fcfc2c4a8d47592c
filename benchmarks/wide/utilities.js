// The modules that only compute: assert, console, path, querystring, url and util.
'use strict';

const assert = require('node:assert');
const { Console } = require('node:console');
const path = require('node:path');
const querystring = require('node:querystring');
const { Writable } = require('node:stream');
const url = require('node:url');
const util = require('node:util');
const { names, numbers, on, sized, users } = require('../inputs.js');

const words = names(8);
const pairs = (size) => names(Math.min(size, 512)).map((name) => [name, `${name} & co`]);
const query = (size) => new URLSearchParams(pairs(size)).toString();
const both = (make) => (size) => [make(size), make(size)];
const index = (size) => new Map(users(size).map((user) => [user.name, new Set(user.tags)]));

module.exports = {
  ...sized({
    'assert-deep': on(both(users), ([a, b]) => assert.deepStrictEqual(a, b) ?? 1),
    'equal-numbers': on(both(numbers), ([a, b]) => +util.isDeepStrictEqual(a, b)),
    'equal-maps': on(both(index), ([a, b]) => +util.isDeepStrictEqual(a, b)),
    'clone-records': on(users, (all) => structuredClone(all).length),
    'clone-maps': on(index, (map) => structuredClone(map).size),
    'inspect': on(users, (all) => util.inspect(all).length),
    'search-params-read': on(query, (text) => new URLSearchParams(text).get('ash4').length),
    'search-params-write': on(pairs, (list) => new URLSearchParams(list).toString().length),
    'querystring-parse': on(query, (text) => querystring.parse(text).ash4.length),
    'querystring-write': on((size) => Object.fromEntries(pairs(size)), (object) => querystring.stringify(object).length),
    'path-normalize': on((size) => names(size).join('/./x/../'), (text) => path.normalize(text).length),
  }),
  'assert-simple': () => (i) => assert.ok(i >= 0) ?? assert.strictEqual(i, i) ?? 1,
  'assert-throws': () => () => assert.throws(() => JSON.parse(''), SyntaxError) ?? 1,
  'format': () => (i) => util.format('%s has %d of %j', words[i & 7], i, [1]).length,
  'type-tests': () => (i) => util.types.isDate(words) + util.types.isPromise(i) + util.types.isRegExp(/a/),
  'parse-args': () => () => util.parseArgs({ args: ['-v', 'a'], options: { v: { type: 'boolean' } }, allowPositionals: true }).positionals.length,
  'strip-colours': () => (i) => util.stripVTControlCharacters(`\x1b[1m${words[i & 7]}\x1b[0m`).length,
  'console-log': () => {
    let length = 0;
    const log = new Console(new Writable({ decodeStrings: false, write: (text, _, done) => done(void (length = text.length)) }));
    return async (i) => log.log('step', i, { ok: true }) ?? length;
  },
  'path-join': () => (i) => path.join('/srv', 'app', '..', words[i & 7], 'index.js').length,
  'path-resolve': () => (i) => path.resolve('/srv/app', './lib', words[i & 7]).length,
  'path-relative': () => (i) => path.relative('/srv/app/lib', `/srv/app/${words[i & 7]}/a.js`).length,
  'path-parts': on(() => words.map((word) => `/srv/app/${word}.test.js`), (files, i) => {
    const file = files[i & 7];
    return path.dirname(file).length + path.basename(file).length + path.extname(file).length + path.parse(file).name.length;
  }),
  'url-relative': () => (i) => new URL(`../${words[i & 7]}#top`, 'http://example.org:8080/a/b/c').href.length,
  'url-query': () => (i) => new URL(`https://example.org/find?q=${words[i & 7]}&page=2`).searchParams.get('q').length,
  'url-edit': on(() => new URL('https://example.org/'), (address, i) => {
    address.pathname = words[i & 7];
    address.searchParams.set('page', i & 7);
    return address.href.length;
  }),
  'url-file': () => (i) => url.fileURLToPath(url.pathToFileURL(`/srv/${words[i & 7]}.js`)).length,
  'url-legacy': () => (i) => url.parse(`/find/${words[i & 7]}?page=2`, true).pathname.length,
};
