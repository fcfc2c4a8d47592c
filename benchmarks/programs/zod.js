const { report, scaled } = require('./lib.cjs');
const { z } = require('zod');
const order = z.object({
  id: z.number().int(),
  email: z.string().email(),
  state: z.enum(['open', 'paid']),
  lines: z.array(z.object({ sku: z.string().min(2), count: z.number().positive(), note: z.string().optional() })),
});
let valid = 0;
for (let i = 0, count = scaled(300000); i < count; i++) {
  const lines = [
    { sku: `s${i}`, count: i % 50 },
    { sku: 'ab', count: 2, note: 'x' },
  ];
  valid += order.safeParse({ id: i, email: `u${i}@example.org`, state: 'open', lines }).success;
}
report(valid);
