// flags: --no-concurrent-recompilation --interrupt-budget=6168 --gc-interval=11
// Two contexts are cut from one folded allocation, and read after calls that collect. Each needs its own address.
function f(a, b) {
  let result = a;
  {
    let deeper = 3;
    result = (function down(i) {
      return deeper-- > 0 ? down(deeper) - (b >= a ? 0 : Math.trunc(arguments[1])) : a;
    })(3);
  }
  return result;
}

for (let i = 0; i < 4615; i++) assertSame(i === 0 ? 0 : NaN, f(i, 0));
