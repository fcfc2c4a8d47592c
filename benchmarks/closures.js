// Parser combinators read arithmetic, and turn it into a tree of closures that is then evaluated.
"use strict";
const { benchmark, mix, seeded } = require("./harness.js");

// A parser takes a text and a position, and gives a value and the next position, or null.
const charIn = (set) => (text, at) => (at < text.length && set.includes(text[at]) ? { value: text[at], at: at + 1 } : null);
const map = (parser, convert) => (text, at) => {
  const result = parser(text, at);
  return result && { value: convert(result.value), at: result.at };
};
const either = (...parsers) => parsers.reduce((first, second) => (text, at) => first(text, at) ?? second(text, at));
const sequence = (...parsers) => (text, at) => {
  const value = [];
  for (const parser of parsers) {
    const result = parser(text, at);
    if (result === null) return null;
    value.push(result.value);
    at = result.at;
  }
  return { value, at };
};
const many = (parser) => (text, at) => {
  const value = [];
  for (let result; (result = parser(text, at)); at = result.at) value.push(result.value);
  return { value, at };
};

const OPERATORS = {
  "+": (left, right) => (scope) => (left(scope) + right(scope)) | 0,
  "-": (left, right) => (scope) => (left(scope) - right(scope)) | 0,
  "*": (left, right) => (scope) => Math.imul(left(scope), right(scope)),
  "^": (left, right) => (scope) => left(scope) ^ right(scope),
};
const chain = (operand, signs) =>
  map(sequence(operand, many(sequence(charIn(signs), operand))), ([first, rest]) =>
    rest.reduce((left, [sign, right]) => OPERATORS[sign](left, right), first),
  );
const atom = either(
  map(charIn("0123456789"), (digit) => {
    const number = Number(digit);
    return () => number;
  }),
  map(charIn("xy"), (name) => (scope) => scope[name]),
  map(sequence(charIn("("), (text, at) => expression(text, at), charIn(")")), ([, inner]) => inner),
);
const expression = chain(chain(atom, "*^"), "+-");

function formula(next, depth) {
  if (depth === 0) return "xy123456789"[next(11)];
  const text = formula(next, depth - 1) + "+-*^"[next(4)] + formula(next, next(depth));
  return next(2) ? `(${text})` : text;
}

benchmark({ name: "closures", rounds: 30, expected: -1525864080 }, () => {
  const next = seeded(2);
  let digest = 0;
  for (let i = 0; i < 300; i++) {
    const evaluate = expression(formula(next, 8), 0).value;
    for (let x = 0; x < 40; x++) digest = mix(digest, evaluate({ x, y: i }));
  }
  return digest;
});
