// adds 1 Int(Xor)
// keeps 1 HasShape
function smallLoop(o, n) { let s = 1; for (let i = 0; i < n; i++) s ^= o.x; return s; }
check(smallLoop, [[{ x: 2 }, 3]], [[null, 0], [{ y: 1, x: 2 }, 3]]);

// adds 1 Int(Xor)
// keeps 1 Int(Sar)
function onlyTheInnerLoop(a, n) {
  for (let i = 0; i < n; i++) {
    a >>= 1;
    for (let j = 0; j < n; j++) a ^= n;
  }
  return a;
}
check(onlyTheInnerLoop, [[100, 3]]);

// keeps 1 Int(Sar)
var largeLoop = eval(`(function largeLoop(a, n) { for (let i = 0; i < n; i++) { a >>= 1; ${"a ^= n;".repeat(150)} } return a; })`);
check(largeLoop, [[100, 3]]);
