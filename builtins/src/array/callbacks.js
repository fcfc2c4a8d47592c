// The methods of Array.prototype that take a callback. Each has a loop of its own, and so feedback of its own.

// 23.1.3.6 Array.prototype.every
function ArrayEvery(callback, thisArg) {
  const O = %ToObject(this);
  const length = %ToLength(O.length);
  if (!%IsCallable(callback)) %ThrowNotCallable(callback);
  for (let k = 0; k < length; k++) {
    if (k in O && !%Call(callback, thisArg, O[k], k, O)) return false;
  }
  return true;
}

// 23.1.3.8 Array.prototype.filter
function ArrayFilter(callback, thisArg) {
  const O = %ToObject(this);
  const length = %ToLength(O.length);
  if (!%IsCallable(callback)) %ThrowNotCallable(callback);
  const result = %ArraySpeciesCreate(O, 0);
  let count = 0;
  for (let k = 0; k < length; k++) {
    if (!(k in O)) continue;
    const value = O[k];
    if (%Call(callback, thisArg, value, k, O)) %DefineElement(result, count++, value);
  }
  return result;
}

// 23.1.3.9 Array.prototype.find
function ArrayFind(callback, thisArg) {
  const O = %ToObject(this);
  const length = %ToLength(O.length);
  if (!%IsCallable(callback)) %ThrowNotCallable(callback);
  for (let k = 0; k < length; k++) {
    const value = O[k];
    if (%Call(callback, thisArg, value, k, O)) return value;
  }
  return undefined;
}

// 23.1.3.10 Array.prototype.findIndex
function ArrayFindIndex(callback, thisArg) {
  const O = %ToObject(this);
  const length = %ToLength(O.length);
  if (!%IsCallable(callback)) %ThrowNotCallable(callback);
  for (let k = 0; k < length; k++) {
    if (%Call(callback, thisArg, O[k], k, O)) return k;
  }
  return -1;
}

// 23.1.3.11 Array.prototype.findLast
function ArrayFindLast(callback, thisArg) {
  const O = %ToObject(this);
  const length = %ToLength(O.length);
  if (!%IsCallable(callback)) %ThrowNotCallable(callback);
  for (let k = length - 1; k >= 0; k--) {
    const value = O[k];
    if (%Call(callback, thisArg, value, k, O)) return value;
  }
  return undefined;
}

// 23.1.3.12 Array.prototype.findLastIndex
function ArrayFindLastIndex(callback, thisArg) {
  const O = %ToObject(this);
  const length = %ToLength(O.length);
  if (!%IsCallable(callback)) %ThrowNotCallable(callback);
  for (let k = length - 1; k >= 0; k--) {
    if (%Call(callback, thisArg, O[k], k, O)) return k;
  }
  return -1;
}

// 23.1.3.14 Array.prototype.flatMap
function ArrayFlatMap(callback, thisArg) {
  const O = %ToObject(this);
  const length = %ToLength(O.length);
  if (!%IsCallable(callback)) %ThrowNotCallable(callback);
  const result = %ArraySpeciesCreate(O, 0);
  let count = 0;
  for (let k = 0; k < length; k++) {
    if (!(k in O)) continue;
    const mapped = %Call(callback, thisArg, O[k], k, O);
    if (%IsArray(mapped)) {
      const mappedLength = %ToLength(mapped.length);
      for (let j = 0; j < mappedLength; j++) {
        if (j in mapped) %DefineElement(result, count++, mapped[j]);
      }
    } else {
      %DefineElement(result, count++, mapped);
    }
  }
  return result;
}

// 23.1.3.15 Array.prototype.forEach
function ArrayForEach(callback, thisArg) {
  const O = %ToObject(this);
  const length = %ToLength(O.length);
  if (!%IsCallable(callback)) %ThrowNotCallable(callback);
  for (let k = 0; k < length; k++) {
    if (k in O) %Call(callback, thisArg, O[k], k, O);
  }
}

// 23.1.3.21 Array.prototype.map
function ArrayMap(callback, thisArg) {
  const O = %ToObject(this);
  const length = %ToLength(O.length);
  if (!%IsCallable(callback)) %ThrowNotCallable(callback);
  const result = %ArraySpeciesCreate(O, length);
  for (let k = 0; k < length; k++) {
    if (k in O) %DefineElement(result, k, %Call(callback, thisArg, O[k], k, O));
  }
  return result;
}

// 23.1.3.24 Array.prototype.reduce
function ArrayReduce(callback, initial) {
  const O = %ToObject(this);
  const length = %ToLength(O.length);
  if (!%IsCallable(callback)) %ThrowNotCallable(callback);
  let accumulator = initial;
  let k = 0;
  if (arguments.length < 2) {
    while (k < length && !(k in O)) k++;
    if (k >= length) %ThrowTypeError("Reduce of empty array with no initial value");
    accumulator = O[k++];
  }
  for (; k < length; k++) {
    if (k in O) accumulator = callback(accumulator, O[k], k, O);
  }
  return accumulator;
}

// 23.1.3.25 Array.prototype.reduceRight
function ArrayReduceRight(callback, initial) {
  const O = %ToObject(this);
  const length = %ToLength(O.length);
  if (!%IsCallable(callback)) %ThrowNotCallable(callback);
  let accumulator = initial;
  let k = length - 1;
  if (arguments.length < 2) {
    while (k >= 0 && !(k in O)) k--;
    if (k < 0) %ThrowTypeError("Reduce of empty array with no initial value");
    accumulator = O[k--];
  }
  for (; k >= 0; k--) {
    if (k in O) accumulator = callback(accumulator, O[k], k, O);
  }
  return accumulator;
}

// 23.1.3.29 Array.prototype.some
function ArraySome(callback, thisArg) {
  const O = %ToObject(this);
  const length = %ToLength(O.length);
  if (!%IsCallable(callback)) %ThrowNotCallable(callback);
  for (let k = 0; k < length; k++) {
    if (k in O && %Call(callback, thisArg, O[k], k, O)) return true;
  }
  return false;
}
