// Calls a policy script, and checks what it returns. `policy.rs` brings the requests.
'use strict';

const MAX_BUDGET = 2 ** 31 - 1;
const HOOKS = ['onTick', 'initialBudget', 'wantsOsr', 'onDeopt'];
const ANSWER_KEYS = ['tier', 'optimize', 'budget'];
const TIERS = ['maglev', 'turbofan'];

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

/** `optimize` says whether, and `tier` where to. Either one will do. */
function chooseTier({ tier, optimize }) {
  if (tier !== undefined && tier !== null && !TIERS.includes(tier)) {
    refuse('onTick', { tier }, "a tier of 'maglev', 'turbofan' or null");
  }
  if (optimize === undefined) return tier;
  return checkBoolean('onTick', optimize) ? (tier ?? 'turbofan') : null;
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
    if (typeof result !== 'object' || result === null) return { tier: chooseTier({ optimize: result }) };
    if (result instanceof Promise || Object.keys(result).some((key) => !ANSWER_KEYS.includes(key))) {
      refuse('onTick', result, 'true, false or { tier, optimize, budget }');
    }
    const budget = result.budget === undefined ? undefined : checkBudget('onTick', result.budget);
    return { tier: chooseTier(result), budget };
  },

  initialBudget: (f) => checkBudget('initialBudget', policy.initialBudget(f)),
  wantsOsr: (f) => checkBoolean('wantsOsr', policy.wantsOsr(f)),
  onDeopt: (f, reason) => void policy.onDeopt(f, reason),
};

exports.answer = (request) => {
  const { 0: name, 1: subject, 2: detail } = JSON.parse(request);
  return JSON.stringify(requests[name](subject, detail) ?? null);
};
