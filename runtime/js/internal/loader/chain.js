// A chain of loader hooks. The newest is called first, and each is given a function that calls the one before it.
'use strict';

const { coded } = require('internal/errors');
const esm = require('internal/esm');

function badProperty(kind, name, expected, value) {
  return coded(TypeError, 'ERR_INVALID_RETURN_PROPERTY_VALUE', `Expected ${expected} to be returned for the "${name}" from the "${kind}" hook but got ${value === null ? 'null' : `type ${typeof value}`}.`);
}

const isSource = (source) => typeof source === 'string' || ArrayBuffer.isView(source) || binding('values').isArrayBuffer(source);

function check(kind, result) {
  if (kind === 'resolve' && typeof result?.url !== 'string') throw badProperty(kind, 'url', 'a URL string', result?.url);
  if (kind === 'load' && !isSource(result?.source) && !['builtin', 'commonjs'].includes(result?.format)) {
    throw badProperty(kind, 'source', 'a string, an ArrayBuffer, or a TypedArray', result?.source);
  }
  if (result.format != null && typeof result.format !== 'string') throw badProperty(kind, 'format', 'a string', result.format);
  return result;
}

/** `last` ends the chain. `then(value, use)` waits for a hook's result, or does not. */
exports.runChain = (kind, hooks, last, then, subject, context) => {
  let isComplete = false;
  const step = (index) => (given, changes) => {
    if (changes && changes !== context) Object.assign(context, changes);
    if (index < 0) {
      isComplete = true;
      return last(given, context);
    }
    return then(() => hooks[index](given, context, step(index - 1)), (result) => {
      if (check(kind, result).shortCircuit === true) isComplete = true;
      if (isComplete) return result;
      throw badProperty(kind, 'shortCircuit', 'true, or a call of the next hook,', result.shortCircuit);
    });
  };
  return step(hooks.length - 1)(subject);
};

/** The ends of the two chains of `import`. */
exports.defaults = {
  resolve(specifier, { parentURL, conditions }) {
    const name = esm.resolve(`${specifier}`, parentURL === undefined ? '' : esm.nameOf(`${parentURL}`), conditions);
    const format = esm.formatOf(name) ?? undefined;
    // A hook knows only formats that name a system of modules, and `load` finds which that is.
    return { url: esm.urlOf(name), format: format === 'typescript' ? undefined : format };
  },
  load(url, { format: hint, importAttributes }) {
    const { format, source } = esm.read(esm.nameOf(`${url}`), importAttributes?.type, hint ?? undefined);
    const isOpen = format === undefined || format === 'typescript';
    const bytes = source === null ? null : require('buffer').Buffer.from(source);
    if (!isOpen) return { format, source: bytes, responseURL: url };
    const code = format === undefined ? source : require('internal/loader/typescript').strip(source, url);
    const system = binding('script').isModuleSyntax(code) ? 'module' : 'commonjs';
    return { format: format === undefined ? system : `${system}-typescript`, source: bytes, responseURL: url };
  },
};

exports.textOf = (source) => (source == null || typeof source === 'string' ? source : new (require('internal/encoding').TextDecoder)().decode(source));
