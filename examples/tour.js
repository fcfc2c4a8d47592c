// One function's way up through both tiers, down, and up again. docs/tour.md follows it.
"use strict";

function area(box) {
  return box.width * box.height;
}

function measure(box) {
  let total = 0;
  for (let round = 0; round < 1_000_000; round++) total += area(box);
  return total;
}

console.log("boxes of one shape:", measure({ width: 3, height: 4 }));
console.log("boxes of another:", measure({ label: "door", width: 2, height: 7 }));
