// flags: --cranelift-regalloc=single_pass --max-optimized-bytecode-size=4000000

// A native frame that is larger than the stack's reserve would overflow it before the check in its prologue. Each
// product is computed once, and waits in the frame for its second use.
const sum = Array.from({ length: 40000 }, (_, n) => `s += x * ${n}.5;`).join("");
const deep = Function("x", "left", "again", `let s = 0.5; ${sum} ${sum} return left ? again(x, left - 1, again) : s;`);
const expected = deep(0.5, 1, deep);
%OptimizeFunctionOnNextCall(deep);
assertSame(expected, deep(0.5, 1, deep));
assertUnoptimized(deep);

// The liveness of so many registers would take gigabytes.
const wide = Function("f", "a", `return f(${"a,".repeat(150000)})`);
const count = (...all) => all.length;
wide(count, 1);
%OptimizeFunctionOnNextCall(wide);
assertSame(150000, wide(count, 1));
assertUnoptimized(wide);

// So would the frame states of so many calls, each of which lists all the values.
const names = Array.from({ length: 4000 }, (_, n) => `v${n}`);
const definitions = names.map((name, n) => `const ${name} = a ^ ${n};`).join("");
const busy = Function("f", "a", `${definitions} for (let i = 0; i < 2; i++) { ${"if (f()) a++;".repeat(4000)} } return ${names.join("+")};`);
const total = busy(count, 0);
%OptimizeFunctionOnNextCall(busy);
assertSame(total, busy(count, 0));
assertUnoptimized(busy);
