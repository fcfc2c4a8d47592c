// Making arrays from iterables and array-like objects. The iterator method may be read only once, so the loops go
// over a stand-in that calls the one that was read.

// 23.1.2.1 Array.from
function ArrayFrom(items, mapper, thisArg) {
  if (mapper === undefined) {
    const copy = %TryCopyArray(this, items);
    if (copy !== undefined) return copy;
  } else if (!%IsCallable(mapper)) {
    %ThrowNotCallable(mapper);
  }
  if (items === undefined || items === null) %ThrowTypeError(items + " is not iterable");
  const method = %GetMethod(items, %IteratorSymbol());
  let result;
  let k = 0;
  if (method !== undefined) {
    result = %ConstructArrayLike(this);
    for (const value of { [%IteratorSymbol()]: () => %Call(method, items) }) {
      %DefineElement(result, k, mapper === undefined ? value : %Call(mapper, thisArg, value, k));
      k++;
    }
  } else {
    const source = %ToObject(items);
    const length = %ToLength(source.length);
    result = %ConstructArrayLike(this, length);
    for (; k < length; k++) {
      %DefineElement(result, k, mapper === undefined ? source[k] : %Call(mapper, thisArg, source[k], k));
    }
  }
  result.length = k;
  return result;
}

// 23.1.2.2 Array.fromAsync
function ArrayFromAsync(items, mapper, thisArg) {
  return (async () => {
    if (mapper !== undefined && !%IsCallable(mapper)) %ThrowNotCallable(mapper);
    const asyncMethod = %GetMethod(items, %AsyncIteratorSymbol());
    const method = asyncMethod ?? %GetMethod(items, %IteratorSymbol());
    let result;
    let k = 0;
    if (method !== undefined) {
      result = %ConstructArrayLike(this);
      const key = asyncMethod === undefined ? %IteratorSymbol() : %AsyncIteratorSymbol();
      for await (const value of { __proto__: null, [key]: () => %Call(method, items) }) {
        %DefineElement(result, k, mapper === undefined ? value : await %Call(mapper, thisArg, value, k));
        k++;
      }
    } else {
      const source = %ToObject(items);
      const length = %ToLength(source.length);
      result = %ConstructArrayLike(this, length);
      for (; k < length; k++) {
        const value = await source[k];
        %DefineElement(result, k, mapper === undefined ? value : await %Call(mapper, thisArg, value, k));
      }
    }
    result.length = k;
    return result;
  })();
}
