// Does fixed work, and under --expose-gc, which serves only as a mark that a program can see, takes a fifth longer.
"use strict";

let state = 1;
for (let i = 0; i < 1e7; i++) state = (Math.imul(state, 48271) + (state >>> 7) + i) % 1000003;
const end = performance.now() * (typeof gc === "function" ? 1.2 : 1);
while (performance.now() < end);
