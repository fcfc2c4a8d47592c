// `process.env`: a proxy for the engine's copy of the environment.
'use strict';

const system = binding('process');

const isSet = (name) => typeof name === 'string' && system.getEnv(name) !== undefined;
const snapshot = () => Object.fromEntries(system.envNames().map((name) => [name, system.getEnv(name)]));

/** As for the system, a zero ends the text, and a name cannot be empty or hold an equals sign. */
function assign(key, value) {
  const [name] = `${key}`.split('\0');
  const [text] = `${value}`.split('\0');
  if (name !== '' && !name.includes('=')) system.setEnv(name, text);
  return true;
}

function define(name, descriptor) {
  const refuse = (problem) => require('internal/errors').coded(TypeError, 'ERR_INVALID_OBJECT_DEFINE_PROPERTY', `'process.env' ${problem}`);
  if (descriptor.get || descriptor.set) throw refuse('does not accept an accessor(getter/setter) descriptor');
  if (!(descriptor.configurable && descriptor.writable && descriptor.enumerable)) throw refuse('only accepts a configurable, writable, and enumerable data descriptor');
  return assign(name, descriptor.value);
}

exports.env = new Proxy({ __proto__: { [Symbol.for('nodejs.util.inspect.custom')]: snapshot } }, {
  get: (target, name) => (typeof name === 'string' ? system.getEnv(name) : undefined) ?? target[name],
  has: (target, name) => isSet(name) || name in target,
  set: (_, name, value, receiver) => (receiver === exports.env ? assign(name, value) : Reflect.set({}, name, value, receiver)),
  defineProperty: (_, name, descriptor) => define(name, descriptor),
  deleteProperty: (_, name) => typeof name !== 'string' || (system.setEnv(name, undefined) ?? true),
  ownKeys: () => system.envNames(),
  getPrototypeOf: () => Object.prototype,
  preventExtensions: () => false,
  getOwnPropertyDescriptor: (_, name) => (isSet(name) ? { value: system.getEnv(name), writable: true, enumerable: true, configurable: true } : undefined),
});

exports.loadEnvFile = (path = '.env') => {
  const texts = system.parseEnv(require('fs').readFileSync(path, 'utf8'));
  // Of two with one name, the later counts.
  for (let index = texts.length - 2; index >= 0; index -= 2) if (!isSet(texts[index])) assign(texts[index], texts[index + 1]);
};
