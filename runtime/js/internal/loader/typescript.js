// TypeScript, whose types `typescript.rs` removes.
'use strict';

const { checkObject, checkOneOf, checkType, coded, notImplemented } = require('internal/errors');

function strip(code, filename) {
  const result = binding('typescript').strip(code);
  if (typeof result === 'string') return result;
  const [isValid, message, before] = result;
  const error = coded(SyntaxError, isValid ? 'ERR_UNSUPPORTED_TYPESCRIPT_SYNTAX' : 'ERR_INVALID_TYPESCRIPT_SYNTAX', message);
  const lines = before.split('\n');
  const start = lines.at(-1);
  const line = start + /.*/.exec(code.slice(before.length))[0];
  error.stack = `${filename}:${lines.length}:${start.length + 1}\n${line}\n${start.replace(/[^\t]/g, ' ')}^\n\n${error.stack}`;
  throw error;
}

/** From a format such as `module-typescript`, gives `[format, code]`. */
function toJavaScript(format, source, filename) {
  if (filename.includes('/node_modules/')) {
    throw coded(Error, 'ERR_UNSUPPORTED_NODE_MODULES_TYPE_STRIPPING', `Stripping types is currently unsupported for files under node_modules, for "${filename}"`);
  }
  return [format === 'typescript' ? undefined : format.split('-')[0], strip(source ?? binding('script').readSource(filename), filename)];
}

function stripTypeScriptTypes(code, options = {}) {
  checkType(code, 'code', 'string');
  const { mode = 'strip', sourceMap, sourceUrl = '' } = checkObject(options, 'options');
  if (mode === 'transform') throw notImplemented("The mode 'transform' of stripTypeScriptTypes");
  checkOneOf(mode, 'options.mode', ['strip']);
  checkOneOf(sourceMap, 'options.sourceMap', [false, undefined]);
  return strip(code, checkType(sourceUrl, 'options.sourceUrl', 'string')) + (sourceUrl && `\n\n//# sourceURL=${sourceUrl}`);
}

module.exports = { strip, stripTypeScriptTypes, toJavaScript };
