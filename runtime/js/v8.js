// What V8 tells of itself, as far as this engine has the same thing.
'use strict';

const heap = binding('heap');
const { checkType, defineLazy, defineMissing, notImplemented } = require('internal/errors');

/** What has no counterpart, such as V8's handles, is 0. */
exports.getHeapStatistics = () => {
  const [young, old, large, committed, allocated, external, semiLimit, oldLimit] = heap.usage();
  const used = young + old + large;
  const limit = oldLimit + 2 * semiLimit;
  return {
    total_heap_size: committed,
    total_heap_size_executable: 0,
    total_physical_size: committed,
    total_available_size: Math.max(0, limit - used),
    used_heap_size: used,
    heap_size_limit: limit,
    malloced_memory: 0,
    peak_malloced_memory: 0,
    does_zap_garbage: 0,
    number_of_native_contexts: 0,
    number_of_detached_contexts: 0,
    total_global_handles_size: 0,
    used_global_handles_size: 0,
    external_memory: external,
    total_allocated_bytes: allocated,
  };
};

/** The spaces take their pages from one pool, whose free pages count as the old space's. */
exports.getHeapSpaceStatistics = () => {
  const [young, old, large, committed] = heap.usage();
  const space = (name, used, size) => ({ space_name: name, space_size: size, space_used_size: used, space_available_size: size - used, physical_space_size: size });
  return [space('new_space', young, young), space('old_space', old, committed - young - large), space('large_object_space', large, large)];
};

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
  Serializer: () => require('internal/v8/serializer').Serializer,
  DefaultSerializer: () => require('internal/v8/serializer').DefaultSerializer,
  Deserializer: () => require('internal/v8/deserializer').Deserializer,
  DefaultDeserializer: () => require('internal/v8/deserializer').DefaultDeserializer,
});

exports.startupSnapshot = { isBuildingSnapshot: () => false };
exports.promiseHooks = {};
defineMissing(exports.startupSnapshot, 'v8.startupSnapshot', 'addDeserializeCallback addSerializeCallback setDeserializeMainFunction');
defineMissing(exports.promiseHooks, 'v8.promiseHooks', 'createHook onAfter onBefore onInit onSettled');
defineMissing(exports, 'v8', `GCProfiler getCppHeapStatistics getHeapCodeStatistics getHeapSnapshot queryObjects setHeapSnapshotNearHeapLimit
  startCpuProfile startHeapProfile stopCoverage takeCoverage writeHeapSnapshot`);
