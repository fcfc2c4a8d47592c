// Which tests run: the option `only`, and the patterns of names.
'use strict';

const { invalidValue } = require('internal/errors');

/** A pattern is a regular expression, or its source with or without slashes. */
function toPattern(pattern, name) {
  if (pattern instanceof RegExp) return pattern;
  const [, source = pattern, flags] = /^\/(.*)\/([a-z]*)$/.exec(pattern) ?? [];
  try {
    return new RegExp(source, flags);
  } catch (error) {
    throw invalidValue(name, pattern, `is an invalid regular expression: ${error.message}`);
  }
}

/** A pattern is tried on a name alone, and on the name after those of its ancestors. */
const matches = (test, patterns) => [test.name, test.path.join(' ')].some((text) => patterns.some((pattern) => text.search(pattern) >= 0));
const matchesWithAncestors = (test, patterns) => test.parent !== undefined && (matches(test, patterns) || matchesWithAncestors(test.parent, patterns));

function isSelected(test) {
  const { namePatterns, skipPatterns } = test.root.settings;
  if (test.isFile) return true;
  if (test.parent.runsOnly && !test.only && !test.runsOnly) return false;
  if (skipPatterns.length > 0 && matches(test, skipPatterns)) return false;
  if (test.children.length > 0 && test.error === undefined) return test.children.some(isSelected);
  return namePatterns.length === 0 || matchesWithAncestors(test, namePatterns);
}

module.exports = { isSelected, toPattern };
