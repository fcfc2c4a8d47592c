// tsx, by its command and by --import: enums, imports without extensions, and source maps.
const { execFileSync } = require('child_process');

const run = (...words) => process.stdout.write(execFileSync(process.execPath, words, { env: { ...process.env, TSX_DISABLE_CACHE: '1' } }));
run(require.resolve('tsx/cli'), 'fixtures/tsx/main.ts', 'word');
run(require.resolve('tsx/cli'), 'fixtures/tsx/main.mts');
run('--import', 'tsx', 'fixtures/tsx/main.mts');
