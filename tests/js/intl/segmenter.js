// Boundaries are found a window at a time. They are the same wherever a window ends.
const split = (granularity, text) => Array.from(new Intl.Segmenter("en", { granularity }).segment(text), (it) => it.segment);
const samples = {
  grapheme: ["👩‍👩‍👧‍👦", "🇩🇪", "🇫🇷", "e\u0301", "\r\n", "\ud800", "각"],
  word: ["can't", " ", "3.14", ",", " ", "今天", "天气", "。", "😀", " "],
  sentence: ["It costs 3.50 in the U.S. and more here. ", "Really? ", "“Yes.” "],
};
for (const [granularity, segments] of Object.entries(samples)) {
  const expected = Array(60).fill(segments).flat();
  assertEquals(expected, split(granularity, expected.join("")), granularity);
}
const long = "e" + "\u0301".repeat(3000);
assertEquals(["a", long, "b"], split("grapheme", `a${long}b`));

const text = "one two ".repeat(500);
const words = new Intl.Segmenter("en", { granularity: "word" }).segment(text);
assertEquals({ segment: "two", index: 3996, input: text, isWordLike: true }, words.containing(3998));
assertEquals({ segment: " ", index: 3, input: text, isWordLike: false }, words.containing(3));
assertEquals(undefined, words.containing(4000));
assertEquals([true, true], ["e\u0301 ", "नमस्ते "].map((word) => new Intl.Segmenter("hi", { granularity: "word" }).segment(word).containing(0).isWordLike));
assertTrue(new Intl.Segmenter("en", { granularity: "word" }).segment("1\u0301 ").containing(0).isWordLike);
assertEquals([], split("word", ""));

// What a program does to one segment's object leaves the next alone.
const seen = [];
for (const data of new Intl.Segmenter().segment("abc")) {
  seen.push({ ...data });
  data.index = "changed";
  delete data.input;
  Object.freeze(data);
}
assertEquals([..."abc"].map((segment, index) => ({ segment, index, input: "abc" })), seen);
