// Regular expressions, through each method that takes one.
'use strict';

const { cyrillic, on, prose, sized } = require('../inputs.js');

module.exports = {
  ...sized({
    'match-global': on(prose, (text) => text.match(/[A-Z]\w+/g).length),
    'match-ignore-case': on(cyrillic, (text) => text.match(/birch\w/gi).length),
    'search-absent': on(prose, (text) => text.search(/\d{4}-\d\d/)),
    'split-pattern': on(prose, (text) => text.split(/\s+/).length),
    'replace-groups': on(prose, (text) => text.replace(/(\w+) (\w+)/g, '$2 $1').length),
    'replace-camel': on(prose, (text) => text.replace(/ ([a-z])/g, (_, letter) => letter.toUpperCase()).length),
    'replace-ends': on(prose, (text) => text.replace(/^\s+|\s+$/g, '').length),
    'exec-loop': on(prose, (text) => {
      const pattern = /(?<=\s)([a-z]+)(\d)/g;
      let sum = 0;
      for (let found = pattern.exec(text); found; found = pattern.exec(text)) sum += found.index;
      return sum;
    }),
    'escape-pattern': on(prose, (text) => RegExp.escape(text).length),
  }),
  'named-groups': () => (i) => +/(?<year>\d{4})-(?<month>\d\d)/.exec(i & 1 ? 'on 2024-05-17' : '1999-12').groups.month,
  'match-indices': () => () => /(b+)c/d.exec('aabbbc').indices[1][1],
  'validate-address': () => (i) => +/^[^\s@]+@[^\s@]+\.[a-z]{2,}$/i.test(i & 1 ? 'someone@example.org' : 'nobody at all'),
  'pattern-source': on(() => /a+/gi, (pattern) => new RegExp(pattern.source, pattern.flags).flags.length),
};
