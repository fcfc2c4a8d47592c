// The members of `process` that few programs use, and that need some state.
'use strict';

const system = binding('process');
const process = require('process');
const { checkType, invalidType } = require('internal/errors');

/** It finds an option however that is spelt, and cannot be changed. */
class Options extends Set {
  constructor(names) {
    super();
    for (const name of names) super.add(name);
  }

  has(name) {
    return typeof name === 'string' && super.has(name.replaceAll('_', '-').replace(/=.*/s, '').replace(/^(?!-)(?=..)/, '--').replace(/^(?=[^-]$)/, '-'));
  }

  add() {
    return this;
  }

  delete() {
    return false;
  }

  clear() {}
}

exports.allowedFlags = () => {
  const isAllowed = (name) => !binding('worker').checkOptions([name])?.includes('only allowed');
  return Object.freeze(new Options([...system.optionNames().map((name) => `--${name}`), '-r', '-C'].filter(isAllowed)));
};

/** By event, what has been registered: a weak `reference`, and its `callback`. */
const finalizers = { exit: new Set(), beforeExit: new Set() };

function register(event, target, callback) {
  if (Object(target) !== target) throw invalidType('obj', 'of type object', target);
  finalizers[event].add({ reference: new WeakRef(target), callback: checkType(callback, 'fn', 'function') });
}

for (const [event, all] of Object.entries(finalizers)) {
  process.on(event, () => {
    for (const each of all) {
      all.delete(each);
      if (each.reference.deref()) each.callback(each.reference.deref(), event);
    }
  });
}

exports.finalization = {
  register: (target, callback) => register('exit', target, callback),
  registerBeforeExit: (target, callback) => register('beforeExit', target, callback),
  unregister(target) {
    for (const all of Object.values(finalizers)) for (const each of all) if (each.reference.deref() === target) all.delete(each);
  },
};
