// The functions of Map and Set that call a callback in a loop.

// 24.1.2.1 Map.groupBy
function MapGroupBy(items, callback) {
  if (items === undefined || items === null) %ThrowTypeError("Map.groupBy called on null or undefined");
  if (!%IsCallable(callback)) %ThrowNotCallable(callback);
  const groups = %CreateMap();
  let k = 0;
  for (const value of items) {
    const group = %MapGroup(groups, callback(value, k++));
    %DefineElement(group, group.length, value);
  }
  return groups;
}

// 24.1.3.5 Map.prototype.forEach
function MapForEach(callback, thisArg) {
  const cursor = %MapCursor(this);
  if (!%IsCallable(callback)) %ThrowNotCallable(callback);
  for (let key; (key = %MapCursorNextKey(cursor)) !== cursor; ) {
    %Call(callback, thisArg, %MapCursorValue(cursor), key, this);
  }
}

// 24.2.4.7 Set.prototype.forEach
function SetForEach(callback, thisArg) {
  const cursor = %SetCursor(this);
  if (!%IsCallable(callback)) %ThrowNotCallable(callback);
  for (let key; (key = %SetCursorNextKey(cursor)) !== cursor; ) %Call(callback, thisArg, key, key, this);
}
