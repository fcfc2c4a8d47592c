// Test runners ask this at their start.
console.log(require('node:inspector').url(), require('node:inspector/promises').url());
