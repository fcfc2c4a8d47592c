// The methods of Iterator.prototype that consume the iterator. Their loops close it when they end early or throw.

// An iterable whose iterator is `iterator`, whether or not that is iterable itself.
function RemainingValues(iterator) {
  return { [%IteratorSymbol()]: () => iterator };
}

// Iterator.prototype.every
function IteratorEvery(predicate) {
  %CheckIteratorCallback(this, predicate);
  let counter = 0;
  for (const value of %RemainingValues(this)) {
    if (!predicate(value, counter++)) return false;
  }
  return true;
}

// Iterator.prototype.find
function IteratorFind(predicate) {
  %CheckIteratorCallback(this, predicate);
  let counter = 0;
  for (const value of %RemainingValues(this)) {
    if (predicate(value, counter++)) return value;
  }
  return undefined;
}

// Iterator.prototype.forEach
function IteratorForEach(procedure) {
  %CheckIteratorCallback(this, procedure);
  let counter = 0;
  for (const value of %RemainingValues(this)) procedure(value, counter++);
}

// Iterator.prototype.includes
function IteratorIncludes(wanted, skippedElements) {
  let toSkip = %IteratorSkipCount(this, skippedElements);
  for (const value of %RemainingValues(this)) {
    if (toSkip > 0) toSkip--;
    else if (value === wanted || (value !== value && wanted !== wanted)) return true;
  }
  return false;
}

// Iterator.prototype.reduce
function IteratorReduce(reducer, initial) {
  %CheckIteratorCallback(this, reducer);
  const seeded = arguments.length >= 2;
  let accumulator = initial;
  let counter = 0;
  for (const value of %RemainingValues(this)) {
    accumulator = seeded || counter > 0 ? reducer(accumulator, value, counter) : value;
    counter++;
  }
  if (!seeded && counter === 0) %ThrowTypeError("Reduce of a done iterator with no initial value");
  return accumulator;
}

// Iterator.prototype.some
function IteratorSome(predicate) {
  %CheckIteratorCallback(this, predicate);
  let counter = 0;
  for (const value of %RemainingValues(this)) {
    if (predicate(value, counter++)) return true;
  }
  return false;
}

// Iterator.prototype.toArray
function IteratorToArray() {
  return [...%RemainingValues(%ExpectIterator(this))];
}
