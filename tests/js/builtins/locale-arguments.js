// A locale is obeyed, or else refused in a build without Intl. It is never ignored, in any tier.
const obeys = (expected, action) => {
  for (let round = 0; round < 3; round++) {
    if (globalThis.Intl) assertEquals(expected, action());
    else assertThrows(action, TypeError, /Cargo feature `intl`/);
  }
};
obeys(1, () => "\xe4".localeCompare("z", "sv"));
obeys(1, () => "10".localeCompare("9", undefined, { numeric: true }));
obeys("\u0130", () => "i".toLocaleUpperCase("tr"));
obeys("\u0131", () => "I".toLocaleLowerCase("tr"));
obeys("1.234,5", () => (1234.5).toLocaleString("de"));
obeys("1.234", () => 1234n.toLocaleString("de"));
obeys("1,5,2,5", () => [1.5, 2.5].toLocaleString("de"));
obeys("3.2.2020", () => new Date(2020, 1, 3).toLocaleDateString("de"));
obeys("50%", () => new Float32Array([0.5]).toLocaleString("en", { style: "percent" }));
assertEquals(["1,234.5", "1,234", "I", "1,000,2"], [(1234.5).toLocaleString(), 1234n.toLocaleString(), "i".toLocaleUpperCase(), [1000, 2].toLocaleString()]);
