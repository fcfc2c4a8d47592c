// Strings are searched, copied and hashed in blocks. Each method is compared with a plain loop, around every boundary.
let seed = 1;
const random = (limit) => (seed = (seed * 48271) % 2147483647) % limit;
const lengths = [0, 1, 2, 3, 4, 7, 8, 9, 15, 16, 17, 31, 32, 33, 64, 65, 80, 600];
const make = (alphabet, length) => Array.from({ length }, () => alphabet[random(alphabet.length)]).join("");
const codes = (text) => Array.from({ length: text.length }, (_, at) => text.charCodeAt(at));
const hasAt = (text, needle, at) => codes(needle).every((code, n) => text.charCodeAt(at + n) === code);

for (const alphabet of ["ab", "aaaaaaab\0", "a\u6100\u0161"]) {
  for (const length of lengths) {
    const text = make(alphabet, length);
    for (const size of [1, 2, 3, 9]) {
      const needle = size % 2 ? make(alphabet, size) : text.slice(-size) || "b";
      const places = codes(text).map((_, at) => at).filter((at) => hasAt(text, needle, at));
      for (const from of [0, random(length + 1), length]) {
        assertEquals(places.find((at) => at >= from) ?? -1, text.indexOf(needle, from));
        assertEquals(places.findLast((at) => at <= from) ?? -1, text.lastIndexOf(needle, from));
      }
      const pieces = text.split(needle);
      assertEquals(text, pieces.join(needle));
      assertFalse(pieces.some((piece) => piece.includes(needle)));
      assertEquals(pieces.join("\u20ac-"), text.replaceAll(needle, "\u20ac-"));
    }
    const cut = random(length + 1);
    assertEquals(codes(text).slice(cut), codes(text.slice(cut)));
    let grown = "";
    for (let at = 0, size; at < length; at += size) grown += text.substr(at, (size = 1 + random(18)));
    assertEquals(codes(text), codes(grown));
    assertEquals([...codes(text), ...codes(text), ...codes(text)], codes(text.repeat(3)));
    assertTrue(new Set([text]).has(["\u20ac", text].join("").slice(1)));
  }
}
for (const filler of ["x", "\u0178"]) {
  const far = `${filler.repeat(700)}a\u00e9b${filler.repeat(700)}`;
  assertEquals([700, 700, 701, -1], [far.indexOf("a\u00e9b"), far.lastIndexOf("a\u00e9b"), far.indexOf("\u00e9"), far.indexOf("a\u01e9b")]);
}
assertEquals([[], ["a"], [""], [], ["a", "b"], ["", ""]], ["a".split(undefined, 0), "a".split(), "".split(","), "".split(""), "a,b,c".split(",", 2), "ab".split("ab")]);

const integers = [0, 7, 10, 99, 100, 1009, 9999, 10000, 10001, 909090, 12345678, 99999999, 100000000, -1, 2147483647];
assertEquals("0,7,10,99,100,1009,9999,10000,10001,909090,12345678,99999999,100000000,-1,2147483647", integers.join());
assertEquals(integers.join(), integers.map(String).join());
const decimals = [-0, 0.0001, 0.00001, 0.1 + 0.2, -1.5, 10.01, 99999999.9999, 100000000.5, 2 ** 53, 1e21, NaN, -Infinity];
for (let round = 0; round < 500; round++) decimals.push((random(10 ** random(10)) - 500) / 10 ** random(7));
assertEquals(decimals.map(String), decimals.join().split(","));

assertEquals("@AZ[`AZ{ 0123456", "@AZ[`az{ 0123456".toUpperCase());
assertEquals("@az[`az{ \xe0\xd7\xfe", "@AZ[`az{ \xc0\xd7\xde".toLowerCase());
assertEquals("SS\u039c\u0178\u0416\u{10400}\ud800", "\xdf\xb5\xff\u0436\u{10428}\ud800".toUpperCase());
assertEquals("\u03c3\u03b1\u03c2 i\u0307\xff", "\u03a3\u0391\u03a3 \u0130\u0178".toLowerCase());

// A lone surrogate sends the same characters through the general normalizer.
const latin1 = String.fromCharCode(...Array.from({ length: 256 }, (_, code) => code));
for (const form of ["NFC", "NFD", "NFKC", "NFKD"]) {
  assertEquals(`${latin1}\ud800`.normalize(form), `${latin1.normalize(form)}\ud800`);
}
assertEquals(["e\u0301", "\xe9"], ["\xe9".normalize("NFD"), "e\u0301".normalize()]);

assertEquals("a%2Fb%20%E2%82%AC%F0%9F%98%80~", encodeURIComponent("a/b \u20ac\u{1f600}~"));
assertEquals("a%2Fb \u20ac.", decodeURI("a%2Fb%20%E2%82%AC."));
assertThrows(() => decodeURIComponent("%80"), URIError);
assertThrows(() => encodeURI("a\ud800"), URIError);
