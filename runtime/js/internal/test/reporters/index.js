// `node:test/reporters`.
'use strict';

const { defineLazy, defineMissing } = require('internal/errors');

for (const name of ['dot', 'junit', 'spec', 'tap']) defineLazy(exports, { [name]: () => require(`internal/test/reporters/${name}`) });
defineMissing(exports, 'node:test/reporters', 'lcov');
