// Whatever lies at the destination, cp fails or replaces it as Node does, and never harms the source.
const fs = require('fs');
const root = fs.mkdtempSync(require('os').tmpdir() + '/case-');
process.on('exit', () => fs.rmSync(root, { recursive: true }));

function show(name) {
  const stats = fs.lstatSync(name, { throwIfNoEntry: false });
  if (!stats) return 'nothing';
  if (stats.isSymbolicLink()) return `->${fs.readlinkSync(name).replace(process.cwd(), '')}`;
  return stats.isDirectory() ? `{${fs.readdirSync(name).map((each) => `${each}:${show(`${name}/${each}`)}`)}}` : fs.readFileSync(name, 'utf8');
}

function prepare() {
  process.chdir(fs.mkdtempSync(`${root}/`));
  for (const name of ['d', 'd/sub', 'e']) fs.mkdirSync(name);
  for (const name of ['a', 'b', 'd/x', 'e/y']) fs.writeFileSync(name, name.toUpperCase());
  fs.linkSync('a', 'hard');
  const links = { la: 'a', la2: 'a', lb: 'b', ld: 'd', lsub: 'd/sub', le: 'e', dangling: 'none', here: '.' };
  for (const [name, target] of Object.entries(links)) fs.symlinkSync(target, name);
}

const NAMES = 'a b hard d e la lb ld le lsub dangling new'.split(' ');
const PAIRS = `a a,a hard,a la,a lb,a b,a d,a ld,a here/a,a new/deep,la a,la b,la la2,la lb,la new,la d,d a,d la,d e,d ld,d le,
d d/sub/in,ld d,ld le,ld lsub,lsub ld,ld new,none new`.split(/,\s*/);

async function copy(name, cp, pair, options) {
  prepare();
  const before = NAMES.map(show);
  const outcome = await Promise.try(cp, ...pair.split(' '), { recursive: true, ...options }).then(() => 'done', (error) => error.code);
  console.log(name, pair, outcome, ...NAMES.filter((each, nth) => show(each) !== before[nth]).map((each) => `${each}=${show(each)}`));
}

(async () => {
  for (const pair of [...PAIRS, 'a dangling', 'dangling a', 'dangling new', 'la dangling', 'd ld/in']) await copy('cp', fs.promises.cp, pair);
  for (const pair of PAIRS) await copy('cpSync', fs.cpSync, pair);
  for (const pair of ['a la', 'la a', 'la new', 'ld new', 'd ld', 'a dangling']) await copy('dereference', fs.promises.cp, pair, { dereference: true });
  for (const cp of [fs.promises.cp, fs.cpSync]) {
    for (const pair of ['a b', 'la b', 'd e']) {
      await copy('no force', cp, pair, { force: false });
      await copy('errorOnExist', cp, pair, { force: false, errorOnExist: true });
    }
  }
})();
