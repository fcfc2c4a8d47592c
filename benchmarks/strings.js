// Text without regular expressions: writing and reading CSV, wrapping lines, and laying out a table.
"use strict";
const { benchmark, hashText, mix, seeded } = require("./harness.js");

const SYLLABLES = ["ka", "lo", "mer", "tin", "su", "dra", "ve", "on", "pli", "ath"];

const word = (next) => Array.from({ length: 1 + next(4) }, () => SYLLABLES[next(10)]).join("");
const capitalize = (text) => text.charAt(0).toUpperCase() + text.slice(1);

function wrap(text, width) {
  const lines = [];
  while (text.length > width) {
    const space = text.lastIndexOf(" ", width);
    lines.push(text.substring(0, space));
    text = text.substring(space + 1);
  }
  return [...lines, text];
}

function escape(text) {
  let escaped = "";
  for (const char of text) escaped += char === "<" ? "&lt;" : char === "&" ? "&amp;" : char;
  return escaped;
}

benchmark({ name: "strings", rounds: 30, expected: -1529284887 }, () => {
  const next = seeded(7);
  let csv = "";
  for (let id = 0; id < 2500; id++) {
    const remark = Array.from({ length: 4 + next(12) }, () => word(next)).join(next(5) ? " " : " & ");
    csv += `${id}, ${word(next)} ${word(next)} ,${next(100000) / 100},<${remark}>\n`;
  }
  const counts = {};
  const rows = csv.trimEnd().split("\n").map((line) => {
    const [id, name, amount, remark] = line.split(",").map((field) => field.trim());
    const key = name.slice(0, name.indexOf(" "));
    counts[key] = (counts[key] ?? 0) + 1;
    const title = name.split(" ").map(capitalize).join(" ");
    const body = wrap(escape(remark.startsWith("<ka") ? remark.replaceAll("ka", "KA") : remark), 40).join("\n\t");
    return `${Number(id).toString(16).padStart(4, "0")} ${title.padEnd(28, ".")} ${parseFloat(amount).toFixed(1)} ${body}`;
  });
  return Object.entries(counts).reduce((digest, [key, count]) => mix(digest, key.length * count), hashText(rows.join("\n")));
});
