// Finding the source maps of scripts, and using them in stack traces. A map is read only when it is first asked for.
'use strict';

const script = binding('script');
const { checkObject, checkType } = require('internal/errors');

let support = { enabled: false, nodeModules: false, generatedCode: false };
/** By a script's name: its `source`, and the `map` of that. */
const known = new Map();

function readMap(name, source) {
  const esm = require('internal/esm');
  const { URL } = require('url');
  const reference = [...source.matchAll(/\/[/*][#@]\s+sourceMappingURL=([^\s*]+)/g)].at(-1)?.[1];
  if (reference === undefined) return undefined;
  try {
    const own = esm.urlOf(name);
    const place = new URL(reference, own).href;
    const payload = JSON.parse(esm.read(esm.nameOf(place), 'json', 'json').source);
    const base = place.startsWith('data:') ? own : place;
    const sources = payload.sources?.map((each) => new URL((payload.sourceRoot ?? '') + each, base).href);
    const lineLengths = source.split(/[\n\u2028\u2029]/).map((line) => line.length);
    return new (require('internal/loader/source-map').SourceMap)({ ...payload, sources, sourceRoot: '' }, { lineLengths });
  } catch {
    // As in Node, a map that is missing or broken is no map.
    return undefined;
  }
}

function findSourceMap(place) {
  if (!support.enabled || typeof place !== 'string' || (!support.nodeModules && place.includes('/node_modules/'))) return undefined;
  const name = require('internal/esm').nameOf(place);
  const source = script.sourceNamed(name);
  if (source === undefined) return undefined;
  if (known.get(name)?.source !== source) known.set(name, { source, map: readMap(name, source) });
  return known.get(name).map;
}

function describe(site) {
  const text = `${site}`;
  const file = site.getFileName();
  const map = findSourceMap(file);
  const { originalSource, originalLine, originalColumn } = map?.findEntry(site.getLineNumber() - 1, site.getColumnNumber() - 1) ?? {};
  if (originalSource === undefined) return text;
  const place = `${require('internal/esm').nameOf(originalSource)}:${originalLine + 1}:${originalColumn + 1}`;
  const title = text.slice(0, text.lastIndexOf(file)).replace(/ ?\($/, '');
  return `${title.endsWith(' ') || title === '' ? `${title}<anonymous>` : title} (${place})`;
}

const prepareStackTrace = (error, sites) => [Error.prototype.toString.call(error), ...sites.map(describe)].join('\n    at ');

function setSourceMapsSupport(enabled, options = {}) {
  checkType(enabled, 'enabled', 'boolean');
  const { nodeModules = false, generatedCode = false } = checkObject(options, 'options');
  support = { enabled, nodeModules: checkType(nodeModules, 'options.nodeModules', 'boolean'), generatedCode: checkType(generatedCode, 'options.generatedCode', 'boolean') };
  if (Error.prepareStackTrace === undefined) Object.defineProperty(Error, 'prepareStackTrace', { value: prepareStackTrace, writable: true, configurable: true });
}

module.exports = {
  findSourceMap, setSourceMapsSupport,
  getSourceMapsSupport: () => Object.freeze({ __proto__: null, ...support }),
  setSourceMapsEnabled: (enabled) => setSourceMapsSupport(enabled, { nodeModules: enabled === true, generatedCode: enabled === true }),
};
