// One function's way up, down, and up again. Run it with --trace-opt --trace-deopt.
"use strict";

function area(boxes) {
  let sum = 0;
  for (const box of boxes) sum += box.width * box.height;
  return sum;
}

function measure(box) {
  const boxes = Array.from({ length: 100 }).fill(box);
  let total = 0;
  for (let round = 0; round < 2000; round++) total += area(boxes);
  return total;
}

console.log("boxes of one shape:", measure({ width: 3, height: 4 }));
console.log("boxes of another:", measure({ label: "door", width: 2, height: 7 }));
