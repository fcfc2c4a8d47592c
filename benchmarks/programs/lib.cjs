const { createHash } = require('crypto');
const { readFileSync } = require('fs');

exports.sourceOf = (path) => readFileSync(`${__dirname}/node_modules/${path}`, 'utf8');
exports.report = (value) => console.log(createHash('sha256').update(String(value)).digest('hex'));
exports.scaled = require('./scaled.cjs');
