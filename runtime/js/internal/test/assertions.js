// `t.assert`: the functions of `assert`, which count toward a test's plan.
'use strict';

const assert = require('assert');
const { checkType } = require('internal/errors');

const NOT_ASSERTIONS = ['Assert', 'AssertionError', 'CallTracker', 'options', 'strict'];

/** Each gets the test's context as `this`. */
const assertions = new Map(Object.keys(assert).filter((name) => !NOT_ASSERTIONS.includes(name)).map((name) => [name, (...args) => assert[name](...args)]));
for (const name of ['snapshot', 'fileSnapshot']) {
  assertions.set(name, function (...args) {
    return require('internal/test/snapshots')[name](this, ...args);
  });
}

exports.register = (name, body) => void assertions.set(checkType(name, 'name', 'string'), checkType(body, 'fn', 'function'));

exports.assertionsFor = (context, count) => {
  const counted = { __proto__: null };
  for (const [name, body] of assertions) {
    counted[name] = (...args) => {
      count();
      return body.apply(context, args);
    };
  }
  return counted;
};
