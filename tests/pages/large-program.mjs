// A program of the size of a compiler: a scanner with a long switch, and over a thousand warm functions.

const CASES = 120;
const WORKERS = 1500;

const repeat = (count, line) => Array.from({ length: count }, (_, index) => line(index)).join('\n');

const scannerCase = (code) => `      case ${code}:
        if (text.charCodeAt(pos + 1) === ${(code * 7) % CASES}) return (pos += 2), ${code + 1000};
        pos++;
        if (pos % ${code + 2} === 0) continue;
        return ${code};`;

const worker = (index) => `function worker${index}(n) {
  let sum = ${index};
  for (let i = 0; i < n; i++) sum = (sum * ${index + 3} + i) % 1009;
  return sum;
}`;

export function largeProgram() {
  return `let text = '';
let pos = 0;
function scan() {
  while (pos < text.length) {
    switch (text.charCodeAt(pos)) {
${repeat(CASES, scannerCase)}
      default:
        while (text.charCodeAt(pos) >= ${CASES}) pos++;
    }
  }
  return -1;
}
${repeat(WORKERS, worker)}
const workers = [${repeat(WORKERS, (index) => `worker${index},`)}];
workers.forEach((work, index) => work(index % 50 === 0 ? 200000 : 8000));
for (let round = 1; round <= 4; round++) {
  text = Array.from({ length: 20000 }, (_, i) => String.fromCharCode(i % 3 ? 300 : (i * i + (i >> 3)) % (30 * round))).join('');
  for (let again = 0; again < 40; again++) {
    pos = 0;
    while (scan() >= 0);
  }
}
`;
}
