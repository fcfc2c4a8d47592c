// The lexer reads sixteen bytes at a time, and does not intern the words after dots. So each kind of token is tried at each
// length, at each distance from the end of its unit, and both in top-level code and in a function that is parsed twice.

function evaluations(code) {
  return [0, 1, 15, 16, 17].flatMap((distance) => {
    const gap = ' '.repeat(distance);
    return [(0, eval)(code + gap), (0, eval)(`(function () { return ${code}${gap}})`)(), (0, eval)(`() => ${code}${gap}`)()];
  });
}

function check(expected, code) {
  for (const actual of evaluations(code)) assertSame(expected, actual, code);
}

globalThis.echo = new Proxy({}, { get: (_, key) => key });

for (const length of [1, 2, 7, 8, 14, 15, 16, 17, 31, 32, 33]) {
  const word = 'aZ_$09zA'.repeat(5).slice(0, length);
  for (const [tail, value] of [['', ''], ['é', 'é'], ['\\u0062', 'b'], ['Ω', 'Ω'], ['\u00a0', '']]) {
    check(word + value, `echo.${word}${tail}`);
    check(word + value, `echo. ${word}${tail}`);
    check(3, `((${word}${tail}, ${word}q) => ${word}${value} - ${word}q)(5, 2)`);
  }
  check(1, `({ ${word}: 1, ${word}x: 2 }).${word}`);
  check(`${word}'`, `"${word}'"`);
  check(`${word}"${word}`, `"${word}\\"${word}"`);
  check(`${word}$1\n`, `\`${word}$\${1}\r\n\``);
  check(3, `(1 +\n${' '.repeat(length)}\t2)`);
  assertThrows(() => (0, eval)(`"${word}\n"`), SyntaxError);
  assertThrows(() => (0, eval)(`"${word}`), SyntaxError);
  assertThrows(() => (0, eval)(`() => echo.${word}@`), SyntaxError);
}

for (const word of ['class', 'default', 'length', 'await', 'constructor', '__proto__']) check(word, `echo.${word}`);
for (const near of '@[`{/') assertThrows(() => (0, eval)(`() => { a${near}; }                `), SyntaxError);
assertThrows(() => (0, eval)('() => echo.1a'), SyntaxError);
check(0.5, '(true ?.5 : 1)');
check('a', 'echo?.a');
check(2, '[...[1, 2]].length');
check(true, '(1 != 2) == !0');
check(3, '(null ?? 1) + +2');
