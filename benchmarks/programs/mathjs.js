const { report, scaled } = require('./lib.cjs');
const math = require('mathjs');
const count = scaled(29);
let output = '';
for (let i = 1; i <= count; i++) {
  output += math.derivative(`x^${i} * sin(x) / (${i} + cos(x^2))`, 'x');
  output += math.det(math.add(math.identity(20), math.ones(20, 20)).map((x) => math.bignumber(x + i))).toPrecision(20);
}
report(output);
