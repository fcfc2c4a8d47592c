// Identities between the operators, on limbs that make long carries and wrong guesses in a division.
let seed = 7;
const random = (limit) => ((seed = (Math.imul(seed, 1103515245) + 12345) >>> 0) >>> 8) % limit;
const LIMBS = ["0000000000000000", "0000000000000001", "7fffffffffffffff", "8000000000000000", "ffffffffffffffff", "9e3779b97f4a7c15"];
function bigint(length) {
  const magnitude = BigInt(`0x${Array.from({ length }, () => LIMBS[random(LIMBS.length)]).join("")}`) >> BigInt(random(2) * random(64));
  return random(2) ? -magnitude : magnitude;
}
const abs = (n) => (n < 0n ? -n : n);

function check(a, b) {
  assertEquals([a, a * a - b * b, a + b], [a + b - b, (a + b) * (a - b), (a & b) + (a | b)]);
  assertEquals([a, abs(a), -a - 1n], [BigInt(`${a}`), BigInt(`0o${abs(a).toString(8)}`), ~a]);
  const bits = random(300);
  const power = 2n ** BigInt(bits);
  assertEquals([a * power, a], [a << BigInt(bits), (a >> BigInt(bits)) * power + BigInt.asUintN(bits, a)]);
  if (b === 0n) return;
  const remainder = a % b;
  assertEquals([a, a], [(a / b) * b + remainder, (a * b) / b]);
  assertTrue(abs(remainder) < abs(b) && remainder * a >= 0n, `${a} % ${b}`);
  assertEquals(abs(b) - 1n, ((abs(b) << 128n) - 1n) % b);
}
for (let k = 0; k < 1500; k++) check(bigint(1 + random(9)), bigint(1 + random(5)));
// Long enough for the methods that split their operands.
check(bigint(1700), bigint(800));

assertEquals(265252859812191058636308480000000n, Array.from({ length: 30 }, (_, k) => BigInt(k + 1)).reduce((a, b) => a * b));
assertEquals([2 ** 64, 2 ** 64 + 4096, -Infinity], [2n ** 64n + 2048n, 2n ** 64n + 2049n, -(2n ** 1024n)].map(Number));
assertEquals([true, false, true], [2n ** 64n + 1n > 2 ** 64, 2n ** 64n + 1n == 2 ** 64, 2n ** 1024n < Infinity]);
assertEquals(["-3w5e11264sgsg", "-10000000000000000"], [36, 16].map((radix) => (-(2n ** 64n)).toString(radix)));
