// The functions of %TypedArray% and its prototype that take a callback. An element that the array loses while one
// of them runs reads as undefined, and a store to it does nothing.

// 23.2.2.1 %TypedArray%.from
function TypedArrayFrom(source, mapper, thisArg) {
  %ExpectConstructor(this);
  if (mapper === undefined) return %TypedArrayFromUnmapped(this, source);
  if (!%IsCallable(mapper)) %ThrowNotCallable(mapper);
  const values = %TypedArraySource(source);
  const length = %ToLength(values.length);
  const result = %TypedArrayCreate(this, length);
  for (let k = 0; k < length; k++) result[k] = %Call(mapper, thisArg, values[k], k);
  return result;
}

// 23.2.3.8 %TypedArray%.prototype.every
function TypedArrayEvery(callback, thisArg) {
  const length = %ValidTypedArrayLength(this);
  if (!%IsCallable(callback)) %ThrowNotCallable(callback);
  for (let k = 0; k < length; k++) {
    if (!%Call(callback, thisArg, this[k], k, this)) return false;
  }
  return true;
}

// 23.2.3.10 %TypedArray%.prototype.filter
function TypedArrayFilter(callback, thisArg) {
  const length = %ValidTypedArrayLength(this);
  if (!%IsCallable(callback)) %ThrowNotCallable(callback);
  const kept = [];
  let count = 0;
  for (let k = 0; k < length; k++) {
    const value = this[k];
    if (%Call(callback, thisArg, value, k, this)) %DefineElement(kept, count++, value);
  }
  const result = %TypedArraySpeciesCreate(this, count);
  for (let k = 0; k < count; k++) result[k] = kept[k];
  return result;
}

// 23.2.3.11 %TypedArray%.prototype.find
function TypedArrayFind(callback, thisArg) {
  const length = %ValidTypedArrayLength(this);
  if (!%IsCallable(callback)) %ThrowNotCallable(callback);
  for (let k = 0; k < length; k++) {
    const value = this[k];
    if (%Call(callback, thisArg, value, k, this)) return value;
  }
  return undefined;
}

// 23.2.3.12 %TypedArray%.prototype.findIndex
function TypedArrayFindIndex(callback, thisArg) {
  const length = %ValidTypedArrayLength(this);
  if (!%IsCallable(callback)) %ThrowNotCallable(callback);
  for (let k = 0; k < length; k++) {
    if (%Call(callback, thisArg, this[k], k, this)) return k;
  }
  return -1;
}

// 23.2.3.13 %TypedArray%.prototype.findLast
function TypedArrayFindLast(callback, thisArg) {
  const length = %ValidTypedArrayLength(this);
  if (!%IsCallable(callback)) %ThrowNotCallable(callback);
  for (let k = length - 1; k >= 0; k--) {
    const value = this[k];
    if (%Call(callback, thisArg, value, k, this)) return value;
  }
  return undefined;
}

// 23.2.3.14 %TypedArray%.prototype.findLastIndex
function TypedArrayFindLastIndex(callback, thisArg) {
  const length = %ValidTypedArrayLength(this);
  if (!%IsCallable(callback)) %ThrowNotCallable(callback);
  for (let k = length - 1; k >= 0; k--) {
    if (%Call(callback, thisArg, this[k], k, this)) return k;
  }
  return -1;
}

// 23.2.3.15 %TypedArray%.prototype.forEach
function TypedArrayForEach(callback, thisArg) {
  const length = %ValidTypedArrayLength(this);
  if (!%IsCallable(callback)) %ThrowNotCallable(callback);
  for (let k = 0; k < length; k++) %Call(callback, thisArg, this[k], k, this);
}

// 23.2.3.22 %TypedArray%.prototype.map
function TypedArrayMap(callback, thisArg) {
  const length = %ValidTypedArrayLength(this);
  if (!%IsCallable(callback)) %ThrowNotCallable(callback);
  const result = %TypedArraySpeciesCreate(this, length);
  for (let k = 0; k < length; k++) result[k] = %Call(callback, thisArg, this[k], k, this);
  return result;
}

// 23.2.3.23 %TypedArray%.prototype.reduce
function TypedArrayReduce(callback, initial) {
  const length = %ValidTypedArrayLength(this);
  if (!%IsCallable(callback)) %ThrowNotCallable(callback);
  let accumulator = initial;
  let k = 0;
  if (arguments.length < 2) {
    if (length === 0) %ThrowTypeError("Reduce of empty array with no initial value");
    accumulator = this[k++];
  }
  for (; k < length; k++) accumulator = callback(accumulator, this[k], k, this);
  return accumulator;
}

// 23.2.3.24 %TypedArray%.prototype.reduceRight
function TypedArrayReduceRight(callback, initial) {
  const length = %ValidTypedArrayLength(this);
  if (!%IsCallable(callback)) %ThrowNotCallable(callback);
  let accumulator = initial;
  let k = length - 1;
  if (arguments.length < 2) {
    if (length === 0) %ThrowTypeError("Reduce of empty array with no initial value");
    accumulator = this[k--];
  }
  for (; k >= 0; k--) accumulator = callback(accumulator, this[k], k, this);
  return accumulator;
}

// 23.2.3.28 %TypedArray%.prototype.some
function TypedArraySome(callback, thisArg) {
  const length = %ValidTypedArrayLength(this);
  if (!%IsCallable(callback)) %ThrowNotCallable(callback);
  for (let k = 0; k < length; k++) {
    if (%Call(callback, thisArg, this[k], k, this)) return true;
  }
  return false;
}
