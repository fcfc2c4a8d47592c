// The functions of Iterator that combine several iterators. See lazy.js for the form of their closures.

// IteratorCloseAll, for those in the list that are not undefined. If `failed`, the completion is a throw of `error`.
function CloseIterators(iterators, failed, error) {
  for (let k = iterators.length - 1; k >= 0; k--) {
    try {
      if (iterators[k] !== undefined) %IteratorClose(iterators[k]);
    } catch (thrown) {
      if (!failed) error = thrown;
      failed = true;
    }
  }
  if (failed) throw error;
}

// Iterator.concat
function IteratorConcat(...items) {
  const methods = [];
  for (let k = 0; k < items.length; k++) {
    const method = %IsObject(items[k]) ? %GetMethod(items[k], %IteratorSymbol()) : undefined;
    if (method === undefined) %ThrowTypeError("Iterator.concat takes only iterable objects");
    %DefineElement(methods, k, method);
  }
  let k = 0;
  let iterator;
  let next;
  const step = (done) => {
    for (; k < items.length; k++) {
      if (iterator === undefined) {
        iterator = %ExpectIterator(%Call(methods[k], items[k]));
        next = iterator.next;
      }
      const value = %IteratorStepValue(iterator, next, done);
      if (value !== done) return value;
      iterator = undefined;
    }
    return done;
  };
  return %CreateIteratorHelper(step, () => iterator === undefined || %IteratorClose(iterator));
}

// The first steps of zip and zipKeyed.
function ZipOptions(iterables, options) {
  if (!%IsObject(iterables)) %ThrowTypeError("The iterables to zip must be in an object");
  if (options !== undefined && !%IsObject(options)) %ThrowTypeError("The options must be an object");
  const { mode = "shortest" } = options ?? { mode: undefined };
  if (mode !== "shortest" && mode !== "longest" && mode !== "strict") {
    %ThrowTypeError('The mode must be "shortest", "longest" or "strict"');
  }
  const padding = mode === "longest" ? options.padding : undefined;
  if (padding !== undefined && !%IsObject(padding)) %ThrowTypeError("The padding must be an object");
  return { mode, padding };
}

// Iterator.zip
function IteratorZip(iterables, options) {
  const { mode, padding } = %ZipOptions(iterables, options);
  const open = [];
  const sources = [];
  const input = %GetMethod(iterables, %IteratorSymbol());
  if (input === undefined) %ThrowTypeError("The iterables to zip must be in an iterable");
  let closed = false;
  try {
    for (const iterable of %RemainingValues(%Call(input, iterables))) {
      try {
        const iterator = %FlattenableIterator(iterable);
        %DefineElement(sources, sources.length, { key: sources.length, next: iterator.next, padding: undefined });
        %DefineElement(open, open.length, iterator);
      } catch (error) {
        // The iterators are closed before the loop's own.
        closed = true;
        %CloseIterators(open, true, error);
      }
    }
    if (padding !== undefined) {
      const iterator = %ExpectIterator(%Call(%GetMethod(padding, %IteratorSymbol()), padding));
      const next = iterator.next;
      let k = 0;
      for (let value; k < sources.length && (value = %IteratorStepValue(iterator, next, open)) !== open; k++) {
        sources[k].padding = value;
      }
      if (k === sources.length) %IteratorClose(iterator);
    }
  } catch (error) {
    %CloseIterators(closed ? [] : open, true, error);
  }
  return %ZipIterators(open, sources, mode, () => []);
}

// Iterator.zipKeyed
function IteratorZipKeyed(iterables, options) {
  const { mode, padding } = %ZipOptions(iterables, options);
  const open = [];
  const sources = [];
  const keys = %OwnKeys(iterables);
  try {
    for (let k = 0; k < keys.length; k++) {
      const iterable = %IsOwnEnumerable(iterables, keys[k]) ? iterables[keys[k]] : undefined;
      if (iterable === undefined) continue;
      const iterator = %FlattenableIterator(iterable);
      %DefineElement(sources, sources.length, { key: keys[k], next: iterator.next, padding: undefined });
      %DefineElement(open, open.length, iterator);
    }
    for (let k = 0; padding !== undefined && k < sources.length; k++) sources[k].padding = padding[sources[k].key];
  } catch (error) {
    %CloseIterators(open, true, error);
  }
  return %ZipIterators(open, sources, mode, () => ({ __proto__: null }));
}

// IteratorZip. `open` has the iterator of each source, until that is done or has thrown.
function ZipIterators(open, sources, mode, createResults) {
  let openCount = open.length;
  // Steps an iterator, which stays open only if it has a value. `reads` says whether to read that.
  const advance = (k, done, reads) => {
    const iterator = open[k];
    open[k] = undefined;
    const result = %Call(sources[k].next, iterator);
    if (!%IsObject(result)) %ThrowIteratorResultNotObject(result);
    if (result.done) return done;
    const value = reads ? result.value : undefined;
    open[k] = iterator;
    return value;
  };
  const gather = (done) => {
    const results = createResults();
    for (let k = 0; k < open.length; k++) {
      let value = open[k] === undefined ? sources[k].padding : advance(k, done, true);
      if (value === done) {
        if (mode === "strict") {
          let rest = 1;
          while (k === 0 && rest < open.length && advance(rest, done, false) === done) rest++;
          if (k > 0 || rest < open.length) %ThrowTypeError("The iterators to zip have different lengths");
        }
        if (mode !== "longest" || --openCount === 0) return done;
        value = sources[k].padding;
      }
      %DefineElement(results, sources[k].key, value);
    }
    return open.length === 0 ? done : results;
  };
  const step = (done) => {
    let results;
    try {
      results = gather(done);
    } catch (error) {
      %CloseIterators(open, true, error);
    }
    if (results === done) %CloseIterators(open, false, undefined);
    return results;
  };
  return %CreateIteratorHelper(step, () => %CloseIterators(open, false, undefined));
}
