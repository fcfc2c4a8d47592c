// What V8 tells of itself, as far as this engine has the same thing.
'use strict';

const heap = binding('heap');
const { checkType, coded, defineLazy, defineMissing, notImplemented } = require('internal/errors');
const statistics = require('internal/v8/statistics');

exports.getHeapStatistics = () => statistics.ofHeap(heap.usage());
exports.getHeapSpaceStatistics = () => statistics.ofSpaces(heap.usage());

exports.setFlagsFromString = (flags) => {
  const problem = heap.setFlags(checkType(flags, 'flags', 'string'));
  if (problem === undefined) return;
  const error = notImplemented(`Setting ${flags} with v8.setFlagsFromString`);
  error.message += `: ${problem}`;
  throw error;
};

/** It changes with the release. There is no cache of code whose data it could stand for. */
exports.cachedDataVersionTag = () => [...require('process').versions.upshift].reduce((tag, digit) => (tag * 31 + digit.charCodeAt(0)) >>> 0, 0);
exports.isStringOneByteRepresentation = (content) => heap.isOneByte(checkType(content, 'content', 'string'));

exports.serialize = (value) => {
  const serializer = new exports.DefaultSerializer();
  serializer.writeHeader();
  serializer.writeValue(value);
  return serializer.releaseBuffer();
};

exports.deserialize = (buffer) => {
  const deserializer = new exports.DefaultDeserializer(buffer);
  deserializer.readHeader();
  return deserializer.readValue();
};

defineLazy(exports, {
  GCProfiler: () => require('internal/v8/gc-profiler').GCProfiler,
  Serializer: () => require('internal/v8/serializer').Serializer,
  DefaultSerializer: () => require('internal/v8/serializer').DefaultSerializer,
  Deserializer: () => require('internal/v8/deserializer').Deserializer,
  DefaultDeserializer: () => require('internal/v8/deserializer').DefaultDeserializer,
});

exports.startupSnapshot = { isBuildingSnapshot: () => false };
exports.promiseHooks = {};
for (const name of ['addDeserializeCallback', 'addSerializeCallback', 'setDeserializeMainFunction']) {
  exports.startupSnapshot[name] = () => {
    throw coded(Error, 'ERR_NOT_BUILDING_SNAPSHOT', 'Operation cannot be invoked when not building startup snapshot, and none is ever built');
  };
}
defineMissing(exports.promiseHooks, 'v8.promiseHooks', 'createHook onAfter onBefore onInit onSettled');
defineMissing(exports, 'v8', `getCppHeapStatistics getHeapCodeStatistics getHeapSnapshot queryObjects setHeapSnapshotNearHeapLimit
  startCpuProfile startHeapProfile stopCoverage takeCoverage writeHeapSnapshot`);
