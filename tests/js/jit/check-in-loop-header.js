// What a loop's header checks of its own phi is no fact on the way in.
const ones = new Int32Array(16).fill(1);
function sumDown(j, n) {
  let sum = 0;
  do {
    sum += ones[j];
    j--;
  } while (--n > 0);
  return sum;
}

heat(sumDown, () => assertSame(8, sumDown(15, 8)));
assertSame(NaN, sumDown(3, 8));
