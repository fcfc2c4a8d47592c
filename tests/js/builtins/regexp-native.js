// flags: --regexp-tier-up-steps=0 --gc-interval=100
// Every expression here runs as native code, or begins to and hands over to the interpreter.
assertEquals(["zaacbbbcac", "z", "ac", "a", undefined, "c"], [.../(z)((a+)?(b+)?(c))*/.exec("zaacbbbcac")]);
assertEquals(["aba", "a"], [.../(?=(a+))a*b\1/.exec("baaabac")]);
assertEquals(["", "1", "053"], [.../(?<=(\d+)(\d+))$/.exec("1053")]);
assertEquals("12/25 ж 01/02", "25-12 ж 02-01".replace(/(\d\d)-(\d\d)/g, "$2/$1"));
assertEquals("01", RegExp.$2);
assertEquals(["a", "b", "c"], "a ,\u3000b,c".split(/\s*,\s*/));
assertEquals(["a", "😀", "b"], "a😀b".match(/./gu));
assertEquals(["aA"], "abaA".match(/(a)\1/gi));
assertEquals(600_001, /(?:(a)|ab)*c/.exec("a".repeat(600_000) + "c")[0].length);

// Code is freed with its expression, and the space is used again.
for (let i = 0; i < 100; i++) assertEquals(i, "x".repeat(i).concat(i).search(new RegExp(`${i}$`)));
