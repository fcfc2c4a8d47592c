// Calls a policy script, and checks what it returns. `policy.rs` brings the requests.
'use strict';

const MAX_BUDGET = 2 ** 31 - 1;
const HOOKS = ['onTick', 'initialBudget', 'wantsOsr', 'onDeopt'];

let policy;
let file;

function refuse(hook, value, expected) {
  throw new TypeError(`${file}: ${hook} returned ${require('internal/inspect').inspect(value)}; expected ${expected}`);
}

function checkBudget(hook, budget) {
  if (typeof budget !== 'number' || !(budget >= 1)) refuse(hook, budget, 'a budget of at least 1 byte');
  return Math.min(Math.floor(budget), MAX_BUDGET);
}

function checkBoolean(hook, value) {
  return value === undefined || typeof value === 'boolean' ? value === true : refuse(hook, value, 'true or false');
}

const requests = {
  /** Returns the names of the hooks that the script has. */
  load(path) {
    file = path;
    const exported = require('module')._load(require('path').resolve(path), null, false);
    policy = 'onTick' in Object(exported) ? exported : exported?.default;
    if (typeof policy?.onTick !== 'function') throw new TypeError(`${file}: a policy must export a function onTick`);
    return HOOKS.filter((hook) => policy[hook] !== undefined);
  },

  onTick(f) {
    const result = policy.onTick(f);
    if (typeof result !== 'object' || result === null) return { optimize: checkBoolean('onTick', result) };
    if (result instanceof Promise || Object.keys(result).some((key) => key !== 'optimize' && key !== 'budget')) {
      refuse('onTick', result, 'true, false or { optimize, budget }');
    }
    const budget = result.budget === undefined ? undefined : checkBudget('onTick', result.budget);
    return { optimize: checkBoolean('onTick', result.optimize), budget };
  },

  initialBudget: (f) => checkBudget('initialBudget', policy.initialBudget(f)),
  wantsOsr: (f) => checkBoolean('wantsOsr', policy.wantsOsr(f)),
  onDeopt: (f, reason) => void policy.onDeopt(f, reason),
};

exports.answer = (request) => {
  const { 0: name, 1: subject, 2: detail } = JSON.parse(request);
  return JSON.stringify(requests[name](subject, detail) ?? null);
};
