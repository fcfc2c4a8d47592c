// Calls a policy script, and checks what it returns. `policy.rs` brings the requests.
'use strict';

const MAX_BUDGET = 2 ** 31 - 1;
const MAX_PRIORITY = 1e38;
const ANSWER_KEYS = ['tier', 'optimize', 'budget', 'reason', 'priority', 'passes', 'disablePasses', 'cancel'];
const TIERS = ['maglev', 'turbofan'];

let policy;
let file;
/** Gives the JSON of a property of the current `f`. */
let ask;
/** The `f` of the hook that is running. */
let current;
/** On the program's clock, which stands still while a hook runs. */
let now = 0;

/** The prototype of each `f`. Its getters ask the program's engine. */
const facts = {};

function defineLookUp(name) {
  Object.defineProperty(facts, name, {
    get() {
      if (this !== current) throw new Error(`${file}: f.${name} must first be read during the hook that was given this f`);
      const value = JSON.parse(ask(name));
      Object.defineProperty(this, name, { value, enumerable: true });
      return value;
    },
  });
}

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

const isText = (value) => typeof value === 'string' && value.isWellFormed();
const isId = (value) => value >>> 0 === value;
const isListOf = (test) => (value) => Array.isArray(value) && Array.from(value).every(test);

/** An optional part of the answer of `onTick`. */
function part(answer, key, isValid, expected) {
  const value = answer[key] ?? undefined;
  return value === undefined || isValid(value) ? value : refuse('onTick', { [key]: value }, expected);
}

function checkAnswer(f, answer) {
  if (answer instanceof Promise || Object.keys(answer).some((key) => !ANSWER_KEYS.includes(key))) {
    refuse('onTick', answer, `true, false or { ${ANSWER_KEYS.join(', ')} }`);
  }
  const priority = part(answer, 'priority', (value) => typeof value === 'number' && !Number.isNaN(value), 'a number');
  const cancel = typeof answer.cancel === 'boolean' ? answer.cancel && [f.id] : part(answer, 'cancel', isListOf(isId), 'true, false or a list of ids');
  return {
    tier: chooseTier(answer),
    budget: answer.budget === undefined ? undefined : checkBudget('onTick', answer.budget),
    reason: part(answer, 'reason', isText, 'a string'),
    priority: priority && Math.max(-MAX_PRIORITY, Math.min(priority, MAX_PRIORITY)),
    passes: part(answer, 'passes', isListOf(isText), 'a list of names'),
    disablePasses: part(answer, 'disablePasses', isListOf(isText), 'a list of names'),
    cancel,
  };
}

/** The value of `--policy.NAME=TEXT`, of the type that its default has. */
function convert(name, text, type) {
  if (type === 'string') return text;
  if (type === 'boolean' && (text === 'true' || text === 'false')) return text === 'true';
  if (type === 'number' && text.trim() !== '' && !Number.isNaN(Number(text))) return Number(text);
  throw new TypeError(`bad value '${text}' for --policy.${name}: expected ${type === 'number' ? 'a number' : 'true or false'}`);
}

/** Defines the global `parameter`, and returns the set of the names that it is asked for. */
function offerParameters(given) {
  const declared = new Set();
  globalThis.parameter = function parameter(name, fallback) {
    if (typeof name !== 'string' || !['number', 'boolean', 'string'].includes(typeof fallback)) {
      throw new TypeError(`${file}: parameter takes a name, and a number, a boolean or a string as its default`);
    }
    const key = name.replaceAll('_', '-');
    if (policy !== undefined && !declared.has(key)) {
      throw new Error(`${file}: the parameter ${name} must first be asked for while the script is loaded`);
    }
    declared.add(key);
    return Object.hasOwn(given, key) ? convert(key, given[key], typeof fallback) : fallback;
  };
  return declared;
}

/** Inherited ones too, since a policy may be an instance of a class. */
function namesOf(object) {
  if (object === null || object === Object.prototype || object === Function.prototype) return [];
  return [...Object.getOwnPropertyNames(object), ...namesOf(Object.getPrototypeOf(object))];
}

function load({ path, parameters, lookedUp }) {
  file = path;
  lookedUp.forEach(defineLookUp);
  globalThis.performance.now = () => now;
  globalThis.process.uptime = () => now / 1000;
  const declared = offerParameters(parameters);
  const exported = Object(require('module')._load(require('path').resolve(path), null, false));
  policy = 'onTick' in exported ? exported : Object(exported.default ?? exported);
  const names = namesOf(policy).filter((name) => name !== 'constructor' && policy[name] !== undefined);
  const isFunction = (name) => typeof policy[name] === 'function';
  return { functions: names.filter(isFunction), values: names.filter((name) => !isFunction(name)), parameters: [...declared] };
}

const hooks = {
  onTick(f) {
    const answer = policy.onTick(f);
    return typeof answer === 'object' && answer !== null ? checkAnswer(f, answer) : { tier: chooseTier({ optimize: answer }) };
  },
  initialBudget: (f) => checkBudget('initialBudget', policy.initialBudget(f)),
  wantsOsr: (f) => checkBoolean('wantsOsr', policy.wantsOsr(f)),
  onCompile: (f, compilation) => void policy.onCompile(f, compilation),
  onInstall: (f, code) => void policy.onInstall(f, code),
  onExit: (f, exit) => void policy.onExit(f, exit.reason, exit),
  onDeopt: (f, deopt) => void policy.onDeopt(f, deopt.reason, deopt),
  onFinish: () => void policy.onFinish(),
};

exports.connect = (native) => void (ask = native);

exports.answer = (request) => {
  const { 0: name, 1: time, 2: subject, 3: detail } = JSON.parse(request);
  if (name === 'load') return JSON.stringify(load(subject));
  now = time;
  current = subject && Object.setPrototypeOf(subject, facts);
  return JSON.stringify(hooks[name](current, detail) ?? null);
};
