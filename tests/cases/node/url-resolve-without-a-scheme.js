// The older `url.resolve` takes two relative references.
const { resolve } = require('node:url');

for (const [from, to] of [
  ['a/b', '//other/x'], ['//h/a/b', 'c'], ['//h/a', '/c'], ['a/b', '../../c'], ['../a/b', 'c'], ['a/b/c', '../d..e'],
  ['/a/b', '../../c'], ['/a/b', '?q'], ['a/b', '#h'], ['', 'a'], ['a/b', ''], ['a/b', '/c'], ['a/b', 'http://x/y'],
]) console.log(from, to, resolve(from, to));
