// Each operation that native code has in line is warmed with plain strings, and then meets every other form.
const flat = (text) => [...text].join("");
const long = "abcdefghijklmnopqrstuvwxyz0123456789";
globalThis.forms = {
  rope: (text) => text + long.slice(0, 20) + text,
  slice: (text) => flat(long + text + long + text).slice(long.length),
  wideSlice: (text) => flat("\u20ac" + text + long + text).slice(1),
  narrowed: (text) => flat("\u20ac" + text).slice(1),
};
const odd = [
  () => [""],
  () => ["a"],
  () => ["ab\0"],
  () => ["\u6261c\0"],
  () => ["\ud83d\ude00\ud83d"],
  () => [forms.rope("abc")],
  () => [forms.slice("abc")],
  () => [forms.wideSlice("abc")],
  () => [forms.narrowed("abc")],
  () => [forms.narrowed("abcdefghijklmnop")],
  () => [new String("abc")],
  () => [["abc"]],
  () => [3],
  () => [undefined],
];
const plain = [() => ["abc"], () => ["abcd"]];
const check = (source, later = odd, warm = plain) => assertTiersAgree((0, eval)(source), warm, later);

for (const text of ["", "a", "ab", "abc", "ab\\0", "abcdefgh", "abcdefghi", "abcdefghijklmnop", "abcdefghijklmnopq", "\\xe9"]) {
  const near = [text, `${text}x`, `x${text}`, `${text.replace(/[a-q]$/, "x")}`].map((other) => (0, eval)(`() => ["${other}".split("").join("")]`));
  check(`(s) => [s === "${text}", s == "${text}", s < "${text}", s >= "${text}"]`, [...odd, ...near]);
  check(`(s) => [s.startsWith("${text}"), s.endsWith("${text}")]`, [...odd, ...near]);
  check(`(s) => [-1, 1, 3, 99].map((at) => [s.startsWith("${text}", at), s.endsWith("${text}", at)])`, [...odd, ...near]);
}
for (const method of ["at", "charAt", "charCodeAt", "codePointAt"]) {
  const indices = [-1, -4, 2, 3, 1.5, NaN, "1", undefined, 2 ** 31].map((index) => () => ["a\ud83d\ude00", index]);
  check(`(s, i = 1) => [s.${method}(i), s.${method}()]`, [...odd, ...indices]);
}
check(`(s) => { const c = s[1]; return [c.length, c.charCodeAt(0), c === "b", c === s[0], c < s[0], c >= "0"]; }`);
check(`(s) => { const all = []; for (const c of s) all.push(c, c.length, c.codePointAt(0), c <= "z", c < "\\uffff"); return all; }`);
check(`(s) => { const i = "ab"[Symbol.iterator](); return [i.next(), i.next.call(s[Symbol.iterator]()), i.next(), i.next(), i.next.call(s)]; }`);
check(`(s) => [s.concat(1, "b"), "a".concat(s, undefined), (s + s).length, s.concat()]`);
check(`(s) => [s.trim(), s.toUpperCase(), s.padStart(6, "xy"), s.repeat(2), s.substr(1, 1), s.lastIndexOf("c"), s.localeCompare("B")]`);
const codes = [0, 255, 256, 0xd800, 0xffff, 0x10000, 0x10ffff, 0x110000, -1, 1.5, "65"].map((code) => () => [code]);
check(`(n) => { const c = String.fromCodePoint(n); return [c, c.length, c.charCodeAt(0), c === "\\u0100"]; }`, codes, [() => [65]]);
const numbers = [-1, 0, 1.5, NaN, Infinity, 2 ** 30, "2", null].map((count) => () => [count]);
check(`(n) => ["abca".slice(n), "abca".substr(n, n), "abca".lastIndexOf("a", n), "abca".indexOf("a", n)]`, numbers, [() => [1]]);
check(`(n) => "ab".repeat(n)`, numbers, [() => [1]]);
check(`(n) => "ab".padEnd(n)`, numbers, [() => [5]]);

// Two strings that are no constants are compared a word at a time.
const samples = ["", "a", "a\0", "abcdefgh", "abcdefgx", "abcdefghi", "abcdefghx", "\xe9", "\u0100", "abcdefghijklmnop", "abcdefghijklmnox", long, `${long}a`];
const relate = (a, b) => [a === b, a < b, a <= b];
const byUnits = (a, b) => {
  let at = 0;
  while (at < a.length && a.charCodeAt(at) === b.charCodeAt(at)) at++;
  return (at < a.length ? a.charCodeAt(at) : -1) - (at < b.length ? b.charCodeAt(at) : -1);
};
for (let round = 0; round < 2; round++) {
  for (const a of samples) {
    for (const b of samples) {
      const order = byUnits(a, b);
      assertEquals([order === 0, order < 0, order <= 0], relate(flat(a), forms.narrowed(b)), `${a} and ${b}`);
    }
  }
  %OptimizeFunctionOnNextCall(relate);
}

const latin1 = String.fromCharCode(...Array.from({ length: 256 }, (_, code) => code));
for (const method of ["toLowerCase", "toUpperCase"]) {
  for (const c of latin1) {
    const expected = `${c}\u20ac`[method]().slice(0, -1);
    assertEquals([expected, expected.repeat(20)], [c[method](), c.repeat(20)[method]()]);
  }
}

const positions = [-(2 ** 31), -40, -3, 0, 2, 20, 99, 2 ** 31 - 1];
const bounds = positions.flatMap((start) => positions.map((end) => () => ["abcdefghijklmnopqrstuvwxyz", start, end]));
const oddBounds = [() => [forms.wideSlice("abc"), 1, 5], () => [forms.rope("abc"), 1, 25], () => ["abc", 1], () => ["abc", 0.5, "2"], () => [7, 0, 1]];
for (const method of ["slice", "substring", "substr"]) {
  const source = `(s, a, b) => [s.${method}(a, b), s.${method}(a, b).length, s.${method}(a), s.${method}(1, -1), s.${method}()]`;
  const f = (0, eval)(source);
  const twin = (0, eval)(`${source} // twin`);
  %NeverOptimizeFunction(twin);
  f("abc", 0, 1);
  %OptimizeFunctionOnNextCall(f);
  for (const input of [...bounds, ...oddBounds.slice(0, -1)]) assertEquals(twin(...input()), f(...input()));
  check(source, oddBounds, [() => ["abc", 0, 1]]);
}
check(`(a, b) => String.fromCharCode(a, b, 99)`, [() => [0x10041, 0x20ac], () => [65.5, "66"], () => [-1]], [() => [97, 98]]);

// An index past the end gives undefined, until a prototype has that element.
const element = (s, i) => s[i];
for (let i = 0; i < 20; i++) element("abc", i % 5);
%OptimizeFunctionOnNextCall(element);
assertEquals(["c", undefined, undefined], [element("abc", 2), element("abc", 4), element("abc", -1)]);
String.prototype[4] = "inherited";
assertEquals("inherited", element("abc", 4));

check(`(s) => [String(s), s.toString(), "".valueOf.call(s), typeof new String(s)]`, [...odd, () => [Symbol("a")], () => [1.5]]);

// Long strings that differ in any one place, be they flat or slices.
const same = (a, b) => a === b;
same("a", "b");
%OptimizeFunctionOnNextCall(same);
for (const length of [9, 16, 17, 24, 25]) {
  const text = long.slice(0, length);
  assertEquals([true, true], [same(text, flat(text)), same(flat(`-${text}`).slice(1), text)]);
  for (let at = 0; at < length; at++) {
    const other = `${text.slice(0, at)}-${text.slice(at + 1)}`;
    assertEquals([false, false], [same(flat(text), flat(other)), same(text, flat(`-${other}`).slice(1))]);
  }
}

// A hash is multiplied as an int32 only while the double would be exact.
for (const factor of [31, -33, 1048575, 16777619, 2654435761, 0.5]) {
  const warm = [() => [long, 7]];
  check(`(s, h) => { for (let i = 0; i < s.length; i++) h = (h * ${factor} + s.charCodeAt(i)) | 0; return h; }`, [() => [long, -1]], warm);
  check(`(s, h) => { for (let i = 0; i < s.length; i++) h = (${factor} * (h * ${factor}) - i) >>> 0; return h; }`, [() => [long, 2 ** 32 - 1]], warm);
}
