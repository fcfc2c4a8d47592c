// Rollup parses and hashes in a native add-on, both at once and on the pool.
import { rollup } from 'rollup';
import { parseAst } from 'rollup/parseAst';

const bundle = await rollup({ input: 'fixtures/rollup/main.js' });
const { output } = await bundle.generate({ format: 'es', sourcemap: 'hidden' });
for (const { fileName, code, map } of output) console.log(fileName, code, map?.mappings);
await bundle.close();

try {
  parseAst('let let = ;');
} catch (error) {
  console.log(error.code, error.message, error.pos);
}
