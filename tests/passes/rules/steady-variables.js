/** Optimizes `f`, and checks its result before and after a `change`. */
function changing(f, before, change, after) {
  heat(f, () => assertEquals(before, f()), 3);
  change();
  assertEquals(after, f());
}

(function () {
  var Color, counter = 0, late;
  (function (members) { members.red = 1; })(Color || (Color = {}));
  counter++;

// leaves 0 Load
function enumeration() { return Color.red; }
  changing(enumeration, 1, () => (Color = { red: 2 }), 2);

// keeps 1 Load
function reassigned() { return counter; }
  changing(reassigned, 1, () => counter++, 2);

// keeps 1 Load
function stillUnset() { return late; }
  changing(stillUnset, undefined, () => { late = 1; late = 2; }, 2);
})();
