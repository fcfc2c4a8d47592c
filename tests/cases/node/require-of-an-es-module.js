// Transpiled code finds a default export by `__esModule`.
const counter = require('./fixtures/required-esm/with #default.mjs');

counter.default();
console.log(Object.keys(counter), counter.__esModule, counter.count);
console.log(Object.keys(require('./fixtures/required-esm/named.mjs')));
import('./fixtures/required-esm/with %23default.mjs').then((imported) => console.log(Object.keys(imported), imported.count));
