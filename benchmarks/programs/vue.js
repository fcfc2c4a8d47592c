process.env.NODE_ENV = 'production';
const { report, scaled } = require('./lib.cjs');
const { reactive, computed, effect } = require('vue');
const rows = reactive(Array.from({ length: 300 }, (_, id) => ({ id, price: id, tags: new Set() })));
const total = computed(() => rows.filter((row) => row.id % 2).reduce((sum, row) => sum + row.price + row.tags.size, 0));
let seen = 0;
effect(() => (seen += total.value));
for (let i = 0, count = scaled(10000); i < count; i++) {
  rows[i % 300].price++;
  if (i % 10 === 1) rows[i % 300].tags.add(i);
}
report(seen);
