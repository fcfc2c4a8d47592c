// The methods of Iterator.prototype that make another iterator. Each has a closure that takes a sentinel, `done`, and
// returns the next value or that sentinel.

// 7.4.10 IteratorStepValue
function IteratorStepValue(iterator, next, done) {
  const result = %Call(next, iterator);
  if (!%IsObject(result)) %ThrowIteratorResultNotObject(result);
  return result.done ? done : result.value;
}

function IteratorHelperOver(iterator, step) {
  return %CreateIteratorHelper(step, () => %IteratorClose(iterator));
}

function CheckIteratorCallback(iterator, callback) {
  if (%IsObject(iterator) && %IsCallable(callback)) return;
  %ExpectIterator(iterator);
  try {
    %ThrowNotCallable(callback);
  } catch (error) {
    %IteratorCloseAndThrow(iterator, error);
  }
}

// Iterator.prototype.chunks
function IteratorChunks(chunkSize) {
  const size = %IteratorSize(this, chunkSize);
  const next = this.next;
  let exhausted = false;
  const step = (done) => {
    const chunk = [];
    while (!exhausted && chunk.length < size) {
      const value = %IteratorStepValue(this, next, done);
      if (value === done) exhausted = true;
      else %DefineElement(chunk, chunk.length, value);
    }
    return chunk.length > 0 ? chunk : done;
  };
  return %CreateIteratorHelper(step, () => exhausted || %IteratorClose(this));
}

// Iterator.prototype.drop
function IteratorDrop(limit) {
  let remaining = %IteratorLimit(this, limit);
  const next = this.next;
  return %IteratorHelperOver(this, (done) => {
    for (; remaining > 0; remaining--) {
      const result = %Call(next, this);
      if (!%IsObject(result)) %ThrowIteratorResultNotObject(result);
      if (result.done) return done;
    }
    return %IteratorStepValue(this, next, done);
  });
}

// Iterator.prototype.filter
function IteratorFilter(predicate) {
  %CheckIteratorCallback(this, predicate);
  const next = this.next;
  let counter = 0;
  return %IteratorHelperOver(this, (done) => {
    for (;;) {
      const value = %IteratorStepValue(this, next, done);
      try {
        if (value === done || predicate(value, counter++)) return value;
      } catch (error) {
        %IteratorCloseAndThrow(this, error);
      }
    }
  });
}

// Iterator.prototype.flatMap
function IteratorFlatMap(mapper) {
  %CheckIteratorCallback(this, mapper);
  const next = this.next;
  let counter = 0;
  let inner;
  let innerNext;
  const step = (done) => {
    for (;;) {
      const outer = inner === undefined ? %IteratorStepValue(this, next, done) : undefined;
      if (outer === done) return done;
      try {
        if (inner === undefined) {
          inner = %FlattenableIterator(mapper(outer, counter++));
          innerNext = inner.next;
        }
        const value = %IteratorStepValue(inner, innerNext, done);
        if (value !== done) return value;
      } catch (error) {
        %IteratorCloseAndThrow(this, error);
      }
      inner = undefined;
    }
  };
  return %CreateIteratorHelper(step, () => %CloseIterators([this, inner], false, undefined));
}

// Iterator.prototype.map
function IteratorMap(mapper) {
  %CheckIteratorCallback(this, mapper);
  const next = this.next;
  let counter = 0;
  return %IteratorHelperOver(this, (done) => {
    const value = %IteratorStepValue(this, next, done);
    try {
      return value === done ? done : mapper(value, counter++);
    } catch (error) {
      %IteratorCloseAndThrow(this, error);
    }
  });
}

// Iterator.prototype.take
function IteratorTake(limit) {
  let remaining = %IteratorLimit(this, limit);
  const next = this.next;
  return %IteratorHelperOver(this, (done) => {
    if (remaining-- > 0) return %IteratorStepValue(this, next, done);
    %IteratorClose(this);
    return done;
  });
}

// Iterator.prototype.windows
function IteratorWindows(windowSize, undersized) {
  const size = %IteratorSize(this, windowSize);
  try {
    if (undersized !== undefined && undersized !== "only-full" && undersized !== "allow-partial") {
      %ThrowTypeError('The second argument of windows must be "only-full" or "allow-partial"');
    }
  } catch (error) {
    %IteratorCloseAndThrow(this, error);
  }
  const next = this.next;
  // The values that the next window shares with the last.
  let shared = [];
  let givesPartial = undersized === "allow-partial";
  let exhausted = false;
  const step = (done) => {
    const window = shared;
    while (!exhausted && window.length < size) {
      const value = %IteratorStepValue(this, next, done);
      if (value === done) exhausted = true;
      else %DefineElement(window, window.length, value);
    }
    if (exhausted && !(givesPartial && window.length > 0)) return done;
    givesPartial = false;
    shared = [];
    for (let k = 1; k < window.length; k++) %DefineElement(shared, k - 1, window[k]);
    return window;
  };
  return %CreateIteratorHelper(step, () => exhausted || %IteratorClose(this));
}
