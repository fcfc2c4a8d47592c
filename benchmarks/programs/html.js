const { report, scaled, sourceOf } = require('./lib.cjs');
const { parse, serialize } = require('parse5');
const page = require('markdown-it')().render(sourceOf('zod/README.md')).repeat(4);
let html;
for (let i = 0, count = scaled(40); i < count; i++) html = serialize(parse(page));
report(html);
