// In a text of four letters the first two probes of a scan pass in most vectors, and the others decide.
let seed = 7;
const letters = Array.from({ length: 6000 }, () => "acgt"[(seed = (seed * 75) % 65537) >> 3 & 3]).join("");
for (const text of [letters, `\u0100${letters}`]) {
  for (const words of [["agggta", "tttacc"], ["gattac"], ["ccgt", "ccatg", "acgtacg"], [letters.slice(-7)]]) {
    const expected = [...text].flatMap((_, at) => (words.some((word) => text.startsWith(word, at)) ? [at] : []));
    const pattern = new RegExp(words.join("|").toUpperCase(), "gi");
    for (let round = 0; round < 20; round++) {
      const found = [];
      for (let match; (match = pattern.exec(text)); pattern.lastIndex = match.index + 1) found.push(match.index);
      assertEquals(expected, found);
    }
  }
}
