const { report, scaled, sourceOf } = require('./lib.cjs');
const markdown = require('markdown-it')({ linkify: true, typographer: true });
const text = ['zod', 'graphql', 'eslint', 'rxjs', 'mathjs'].map((name) => sourceOf(`${name}/README.md`)).join('\n');
let html;
for (let i = 0, count = scaled(60); i < count; i++) html = markdown.render(text + i);
report(html);
