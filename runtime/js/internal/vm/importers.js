// The option `importModuleDynamically` of `vm`. The engine tells the realm, the name and the text of the script that
// calls `import()`. Where two scripts have all three alike, the one that was compiled or run later counts.
'use strict';

const { coded } = require('internal/errors');

/** By the function that stands for a realm, by name and by text: the `callback`, and the `referrer` to give it. */
const importers = new WeakMap();

exports.setImporter = (realm, { filename, code, importer }, referrer) => {
  if (!/\b(import|eval|Function)\b/.test(code)) return;
  const byName = importers.getOrInsertComputed(realm ?? Function.prototype, () => new Map());
  byName.getOrInsertComputed(filename, () => new Map()).set(code, { callback: importer, referrer });
};

async function call({ callback, referrer }, request) {
  if (callback === undefined) throw coded(TypeError, 'ERR_VM_DYNAMIC_IMPORT_CALLBACK_MISSING', 'A dynamic import callback was not specified.');
  const result = await callback(request[0], referrer, require('internal/esm').attributesOf(request), 'evaluation');
  return require('util/types').isModuleNamespaceObject(result) ? result : require('internal/vm/modules').namespaceOf(result);
}

/** `undefined` leaves it to the usual loader. */
exports.answer = (realm, filename, code, request) => {
  const importer = importers.get(realm)?.get(filename)?.get(code);
  return importer && call(importer, request);
};
