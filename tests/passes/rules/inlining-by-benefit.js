// Each takes a good third of the budget.
const large = (step, last) => Function("x", `${`x = x ^ (x >> ${step});`.repeat(44)} return ${last};`);
const [first, second, third] = [1, 2, 3].map((step) => large(step, "x"));
const frequent = large(4, "Math.clz32(x)");

// adds 2 CountLeadingZeros
function frequentCallComesLast(a) {
  a = third(second(first(a)));
  for (let i = 0; i < 5; i++) a += frequent(a);
  return a;
}
check(frequentCallComesLast, [[77]]);

// keeps 0 = Call
function allFit(a) { return second(first(a)); }
check(allFit, [[77]]);
