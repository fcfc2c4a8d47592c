var global = 1;
let lexical = typeof missing;
function closures(a) { const b = a; for (let i = 0; i < 2; i++) a(() => a + b + i); a = 0; }
function deadZone() { x; let x = 1; return x; }
function aliased(a, b) { return arguments; }
function defaults(a, b = a, ...rest) { return this; }
function dynamic(o) { with (o) x = eval("x"); }
