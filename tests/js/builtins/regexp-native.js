// flags: --regexp-tier-up-steps=0 --gc-interval=100
// Every expression here runs as native code.
assertEquals(["zaacbbbcac", "z", "ac", "a", undefined, "c"], [.../(z)((a+)?(b+)?(c))*/.exec("zaacbbbcac")]);
assertEquals(["aba", "a"], [.../(?=(a+))a*b\1/.exec("baaabac")]);
assertEquals(["", "1", "053"], [.../(?<=(\d+)(\d+))$/.exec("1053")]);
assertEquals("12/25 ж 01/02", "25-12 ж 02-01".replace(/(\d\d)-(\d\d)/g, "$2/$1"));
assertEquals("01", RegExp.$2);
assertEquals(["a", "b", "c"], "a ,\u3000b,c".split(/\s*,\s*/));
assertEquals(["a", "😀", "b"], "a😀b".match(/./gu));
assertEquals(["aA"], "abaA".match(/(a)\1/gi));
assertEquals(600_001, /(?:(a)|ab)*c/.exec("a".repeat(600_000) + "c")[0].length);

assertEquals(["😀😁", "😀", "😁"], [.../(.+)(.)(?<=^..)/u.exec("😀😁")]);
assertEquals(null, /^(\ud83d).\1/u.exec("\ud83da😀"));
assertEquals(["𐐀𐐨"], "a𐐀𐐨".match(/(.)\1/giu));
assertEquals(["👩🏽‍🚀", "🇸🇪", "#️⃣", "😀"], "a👩🏽‍🚀#🇸🇪#️⃣😀".match(/\p{RGI_Emoji}/gv));
assertEquals(["👩🏽", "👩🏽"], [.../(\p{RGI_Emoji})(?=\u200d)/v.exec("👩🏽‍🚀")]);
assertEquals(['"a\\"b"'], 'x "a\\"b" "c'.match(/"(?:[^"\\]|\\.)*"/g));

// The words of a trie are tried in their order, whatever their lengths.
const words = ["in", "instanceof", "i", "ins", ...Array.from({ length: 30 }, (_, i) => `w${i}`)].join("|");
assertEquals(["IN", "i", "w1"], "INSTANCEOF if w12".match(new RegExp(words, "gi")));
assertEquals(["instanceof", "ins", "w12"], "instanceof inst ins w12".match(new RegExp(`\\b(?:${words})\\b`, "g")));

// Code is freed with its expression, and the space is used again.
for (let i = 0; i < 100; i++) assertEquals(i, "x".repeat(i).concat(i).search(new RegExp(`${i}$`)));
