function arithmetic(a, b) { return (a + b) * 2 - (-1 << 4) + (3 & a) + a % b; }
function reassignedOperand(x) { return x + (x = 1) + x++; }
function conditions(a, b) {
  if (!(a && b) || typeof a === "string") return a == null;
  return b !== undefined ? a ?? NaN : null === a;
}
function calls(f, o, x) { f(); f(x, x = 1); o.m(x); o[x](1, 2, 3); return new f(x)?.p; }
function properties(o, k) { o.a = o[k]; o[k] += 1; o[k + 1]++; o.b ||= 2; delete o.c; }
function literals(x) { return [{ a: x, b() {}, [x]: 1 }, [1, -2, "3"], [x, , x], `a${x}b`, /a/g, 1n]; }
function natives(f, o) { if (%IsObject(o)) %DefineElement(o, 0, %Call(f, o, 1)); return %Other(%ToObject(o)); }
