const { report, scaled } = require('./lib.cjs');
const papa = require('papaparse');
let rows = Array.from({ length: scaled(40000) }, (_, id) => ({ id, name: `a "b", ${id}`, price: id / 8, open: id % 2 === 0 }));
for (let i = 0; i < 8; i++) rows = papa.parse(papa.unparse(rows), { header: true, dynamicTyping: true }).data;
report(JSON.stringify(rows));
