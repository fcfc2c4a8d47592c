const { createHash } = require('node:crypto');
const { readFileSync } = require('node:fs');
const { parse } = require('acorn');

const tree = parse(readFileSync(require.resolve('lodash'), 'utf8'), { ecmaVersion: 'latest', locations: true });
console.log(createHash('sha256').update(JSON.stringify(tree)).digest('hex'));
console.log(parse('a ?? [1, ...b]', { ecmaVersion: 'latest' }).body[0]);
