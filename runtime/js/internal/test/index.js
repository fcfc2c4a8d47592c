// `node:test`.
'use strict';

const { defineLazy } = require('internal/errors');
const { calls } = require('internal/test/call');
const { defineHook, defineTest } = require('internal/test/definition');
const { HOOK_KINDS } = require('internal/test/group');
const { currentGroup } = require('internal/test/harness');
const { Suite } = require('internal/test/suite');
const { Test } = require('internal/test/test');

function declarer(Kind, overrides) {
  return function declare(...args) {
    const definition = defineTest(args, declare, overrides);
    const parent = currentGroup();
    const done = new Kind(parent, definition).enqueue();
    return parent.type === 'suite' ? Promise.resolve() : done;
  };
}

function withShorthands(Kind, name) {
  const declare = Object.defineProperty(declarer(Kind), 'name', { value: name });
  for (const option of ['expectFailure', 'skip', 'todo', 'only']) declare[option] = declarer(Kind, { [option]: true });
  return declare;
}

const test = withShorthands(Test, 'test');
const suite = withShorthands(Suite, 'suite');

for (const kind of HOOK_KINDS) {
  test[kind] = function add(body, options) {
    currentGroup().addHook(defineHook(kind, body, options, add));
  };
}

module.exports = Object.assign(test, {
  test, suite, it: test, describe: suite,
  getTestContext: () => calls.getStore()?.test.context,
  run: (options) => require('internal/test/run').run(options),
});
defineLazy(test, {
  mock: () => new (require('internal/test/mock/tracker').MockTracker)(),
  snapshot: () => require('internal/test/snapshots').settings,
  assert: () => ({ register: require('internal/test/assertions').register }),
});
