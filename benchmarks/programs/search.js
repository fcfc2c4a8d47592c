const { report, scaled, sourceOf } = require('./lib.cjs');
const Fuse = require('fuse.js');
const index = new Fuse(sourceOf('lodash/lodash.js').split('\n'), { includeScore: true });
const words = [
  'itaratee',
  'retuns the new',
  'collecton',
  'debounse',
  'customizr',
  'placeholdr',
  'memberof',
  'arraylike',
].slice(0, scaled(8));
report(JSON.stringify(words.map((word) => index.search(word, { limit: 20 }).map(({ refIndex }) => refIndex))));
