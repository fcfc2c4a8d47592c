process.env.TZ = 'UTC';
const { report, scaled } = require('./lib.cjs');
const { addDays, format, parse, differenceInBusinessDays, startOfWeek } = require('date-fns');
const start = new Date(2020, 0, 1);
let total = 0;
for (let i = 0, count = scaled(60000); i < count; i++) {
  const text = format(addDays(start, i % 3000), 'EEEE do MMMM yyyy HH:mm');
  total += differenceInBusinessDays(startOfWeek(parse(text, 'EEEE do MMMM yyyy HH:mm', start)), start);
}
report(total);
