// What Node's options ask for before the program runs. With no such option, this is not loaded.
'use strict';

const script = binding('script');
const { option } = binding('process');
const Module = require('module');
const resolver = require('internal/resolve');

/** For the `Object.prototype` of any realm. */
function disableProto(prototype) {
  const mode = option('disable-proto');
  const refuse = () => {
    throw require('internal/errors').coded(Error, 'ERR_PROTO_ACCESS', 'The `Object.prototype.__proto__` accessor has been disabled');
  };
  if (mode === 'delete') Reflect.deleteProperty(prototype, '__proto__');
  else Reflect.defineProperty(prototype, '__proto__', { get: refuse, set: refuse });
}

function applyOptions() {
  if (option('enable-source-maps')) require('internal/loader/source-maps').setSourceMapsEnabled(true);
  if (option('stack-trace-limit') !== undefined) Error.stackTraceLimit = Number(option('stack-trace-limit'));
  if (option('disallow-code-generation-from-strings')) binding('context').forbidStrings();
  if (option('disable-proto')) disableProto(Object.prototype);
  if (!option('experimental-websocket')) for (const name of ['CloseEvent', 'WebSocket']) delete globalThis[name];
  if (!option('experimental-global-navigator')) for (const name of ['navigator', 'Navigator']) delete globalThis[name];
}
exports.disableProto = disableProto;

/** Runs `start` once the modules of `--require`, `--loader` and `--import` have loaded. */
exports.preload = (start) => {
  applyOptions();
  resolver.isPreloading = true;
  Module._preloadModules(option('require'));
  resolver.isPreloading = false;
  if (option('loader').length + option('import').length === 0) return start();
  const esm = require('internal/esm');
  const referrer = `${resolver.currentFolder()}/[preload]`;
  for (const specifier of option('loader')) Module.register(specifier, esm.urlOf(referrer));
  const importAll = async () => {
    for (const specifier of option('import')) await esm.importFrom(specifier, referrer);
  };
  // From a tick, the program's own ticks and jobs have their usual order.
  return script.awaitStart(importAll().then(() => binding('loop').nextTick(start)));
};

/** `--check`: throws the SyntaxError of the code, if it has one. */
exports.check = (source, filename, format) => {
  if (format?.endsWith('typescript')) [format, source] = require('internal/loader/typescript').toJavaScript(format, source, filename);
  if (format === 'module') script.checkModule(source, filename);
  else script.compileCommonJs(source, filename, format !== 'commonjs');
};

exports.checkFile = (filename) => exports.check(script.readSource(filename), filename, resolver.declaredFormat(filename));
