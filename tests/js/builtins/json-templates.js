// The parser and the serializer remember the shapes that they have met. Here each guess goes wrong in its turn.
const documents = [
  '{"a":1,"b":2,"c":3}',
  '{"a":1.5,"b":"x","c":null}',
  '{"a":1,"b":2}',
  '{"a":1,"b":2,"c":3,"d":{"a":1,"c":[{"a":2},{"b":3}]}}',
  '{"a":1,"c":2,"b":3}',
  '{"ab":1,"b":2}',
  '{"0":1,"a":2}',
  '{"a\\"":1,"\u20ac":2,"a key that is too long to have a label":3}',
  '{"__proto__":1,"a":{}}',
];
for (let round = 0; round < 3; round++) {
  for (const first of documents) {
    for (const second of documents) {
      const text = `[${first},${second}]`;
      assertEquals(text, JSON.stringify(JSON.parse(text)));
      assertEquals(text, JSON.stringify(JSON.parse(JSON.stringify(JSON.parse(text), null, round))));
    }
  }
}
JSON.parse(documents[0]);
assertEquals({ a: 3, b: 2 }, JSON.parse('{"a":1,"b":2,"a":3}'));
assertEquals({ a: 1, b: 2, c: 3 }, JSON.parse('{ "a" :1,"\\u0062":2 , "c": 3 }'));
for (const text of ['{"a":', '{"a"', '{"a":1,}', '{"a":1,"b":2,"c":3', '{"a":1 "b":2}']) assertThrows(() => JSON.parse(text), SyntaxError);

const other = $262.createRealm().global;
JSON.parse(documents[0]);
assertSame(other.Object.prototype, Object.getPrototypeOf(other.JSON.parse(documents[0])));

const changing = { a: { toJSON: () => (delete changing.b, (changing.c = "new"), 1) }, b: 2, c: 3 };
assertEquals('{"a":1,"c":"new"}', JSON.stringify(changing));
assertEquals('{"a":1}', JSON.stringify({ a: 1 }));
Object.prototype.toJSON = () => "inherited";
assertEquals('"inherited"', JSON.stringify({ a: 1 }));
delete Object.prototype.toJSON;

for (const text of ["0.1", "-0.0", "123456.7890123", "0.000000000001", "1234567.89012345678", "-12", "999999999999999", "4.35"]) {
  assertSame(Number(text), JSON.parse(text));
}

// An escape at each place of a block, in strings of both widths.
for (const filler of ["x", "\u20ac"]) {
  for (const before of [0, 1, 15, 16, 17, 32, 300]) {
    for (const after of [0, 1, 15, 16, 300]) {
      for (const [raw, escaped] of [["", ""], ['"', '\\"'], ["\0", "\\u0000"], ["\\\n", "\\\\\\n"], ["\udc00", "\\udc00"], ["\u{1f600}", "\u{1f600}"]]) {
        const around = (middle) => filler.repeat(before) + middle + filler.repeat(after);
        assertEquals(`"${around(escaped)}"`, JSON.stringify(around(raw)));
        assertEquals(around(raw), JSON.parse(`"${around(escaped)}"`));
      }
    }
  }
}

// A cycle is found at any depth, and an object that is only met twice is none.
for (const depth of [1, 23, 24, 25, 26, 60]) {
  const chain = Array.from({ length: depth + 1 }, () => []);
  chain.reduce((outer, inner) => (outer.push(inner), inner));
  const last = chain.at(-1);
  const shared = {};
  last.push(shared, shared);
  assertEquals(`${"[".repeat(depth + 1)}{},{}${"]".repeat(depth + 1)}`, JSON.stringify(chain[0]));
  for (const target of [0, 22, 23, 24, 25, depth].filter((target) => target <= depth)) {
    last[0] = chain[target];
    assertThrows(() => JSON.stringify(chain[0]), TypeError);
  }
}

for (let digits = "1"; digits.length < 24; digits += (digits.length * 7) % 10) {
  assertEquals([Number(digits), Number(`0.${digits}`), "end of text"], JSON.parse(`[${digits},0.${digits},"end of text"]`));
}
