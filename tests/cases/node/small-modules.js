// `punycode`, names that `url.parse` converts, and `node:sea`; and a value so deep that its text must not be copied at each level.
"use strict";
process.noDeprecation = true;
const punycode = require("node:punycode");
const url = require("node:url");
const { inspect } = require("node:util");

console.log(punycode.encode("mañana💩"), punycode.decode("maana-pta"), punycode.encode("Plain"), punycode.ucs2.decode("a💩"));
console.log(punycode.toASCII("zoë@Bücher。example"), punycode.toUnicode("xn--bcher-kva.example"));
console.log(url.parse("http://Bücher.example:81/a").href);
for (const refused of [() => punycode.decode("a-!"), () => url.parse("http://a＠b.example/")]) {
  try {
    refused();
  } catch (error) {
    console.log(error.name);
  }
}
console.log(require("node:sea").isSea());

let chain = { last: true };
for (let level = 0; level < 40; level++) chain = { level, chain };
console.log(inspect(chain, { depth: Infinity }).split("\n").slice(78, 84).join("\n"));
