// V8's statistics of the heap, from what `binding('heap').usage()` gives.
'use strict';

/** What has no counterpart, such as V8's handles, is 0. */
exports.ofHeap = (usage) => {
  const [young, old, large, committed, allocated, external, semiLimit, oldLimit] = usage;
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
exports.ofSpaces = (usage) => {
  const [young, old, large, committed] = usage;
  const space = (name, used, size) => ({ space_name: name, space_size: size, space_used_size: used, space_available_size: size - used, physical_space_size: size });
  return [space('new_space', young, young), space('old_space', old, committed - young - large), space('large_object_space', large, large)];
};
