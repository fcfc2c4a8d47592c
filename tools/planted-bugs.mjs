// Shows that the fuzzer can fail. It builds a copy of the last commit that has these bugs, each behind a switch; then it
// turns on one at a time, and fuzzes until a difference shows. Usage: node tools/planted-bugs.mjs [PART-OF-A-NAME]
import { execFileSync, spawnSync } from 'node:child_process';
import { appendFileSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { fileURLToPath } from 'node:url';

const MAX_PROGRAMS = 500;

/**
 * In the new text, `BUG` is the switch and `$&` is the old text.
 * @type {[name: string, file: string, old: string, planted: string][]}
 */
const BUGS = [
  ['overflow: a difference is not checked', 'jit/src/lower/arithmetic.rs', '(Checked::Sub, _) => self.m.checked(', '(Checked::Sub, _) if BUG => self.m.binary(BinaryOp::Sub, x, y), $&'],
  ['overflow: a range fits with one to spare', 'turbofan/src/passes/ranges.rs', 'self.max <= Range::INT32.max', '$& + i64::from(BUG)'],
  ['overflow: a sum that an exit needs is truncated', 'turbofan/src/passes/truncation.rs', 'node.op.is_description()', '$& && !BUG'],
  ['minus zero: a remainder is not checked', 'jit/src/lower/arithmetic.rs', 'self.exit_if_minus_zero(remainder, &[x], exit);', 'if !BUG { $& }'],
  ['minus zero: one natural factor is enough', 'turbofan/src/passes/ranges.rs', 'left.min > 0', 'BUG && left.min == 0 || $&'],
  ['bounds: a typed array is one element longer', 'jit/src/build/lift/element.rs', 'Op::WordCompare(Compare::Below)', 'if BUG { Op::WordCompare(Compare::BelowOrEqual) } else { $& }'],
  ['bounds: an index below the length may be negative', 'turbofan/src/passes/ranges.rs', 'is_less && left.min >= 0', '$& || is_less && BUG'],
  ['bounds: a string is not checked', 'jit/src/build/lift/string.rs', 'self.require_ints(index, Compare::Below, length, Reason::OutOfBounds);', 'if !BUG { $& }'],
  ['shape: the last of several is not checked', 'jit/src/build/guards/cases.rs', 'self.test_shape(target, case.shape, left == 0)', 'if BUG && left == 0 { Vec::new() } else { $& }'],
  ['shape: a check outlasts a call in a pass', 'turbofan/src/passes/value_numbering.rs', '(!stable).then_some(', '(!stable && !BUG).then_some('],
  ['shape: a check outlasts a call in the builder', 'jit/src/build/known.rs', 'written.has(Class::SHAPE)', '$& && !BUG'],
  ['type: a replacement need not fit', 'jit/src/ir/graph.rs', 'node.ty.contains(self[value].ty)', '$& || BUG'],
  ['alias: a loop does not write elements', 'turbofan/src/passes/value_numbering.rs', 'written.union(self.graph[node].op.writes())', 'if BUG && self.graph[node].op == Op::Store(Access::ELEMENT) { written } else { $& }'],
  ['alias: a join keeps the loads of its first path', 'jit/src/build/known.rs', 'other.values.all().contains(known)', '$& || BUG'],
  ['barrier: a store to an element has none', 'jit/src/lower/memory.rs', 'access.width != Width::Tagged', 'BUG && access.class == crate::ir::Class::ELEMENT || $&'],
  ['barrier: a store to a closure\'s variable has none', 'jit/src/lower/memory.rs', '!self.needs_barrier(operands[0])', '$& || BUG && (11..24).contains(&access.class.index())'],
  ['roots: what the next round needs is not live', 'jit/src/machine/roots.rs', '*inside |= live', 'if !BUG { $& }'],
  ['frame state: a virtual object keeps its old fields', 'turbofan/src/passes/escape_analysis.rs', 'insert(object, status);\n        self.described.clear();', 'insert(object, status); if !BUG { self.described.clear(); }'],
  ['frame state: an exit repeats a store', 'jit/src/build/flow.rs', 'is_fresh(node.inputs[1])', '(BUG || $&)'],
  ['frame state: a boolean comes back as a number', 'jit/src/lower/exit.rs', 'Rep::Bool => Form::Bool', 'Rep::Bool if BUG => Form::Int32, $&'],
  ['frame state: a sum overwrites what its exit needs', 'maglev/src/walk.rs', 'self.release_inputs(Self::is_needed_by_exits);', 'self.release_inputs(|walk, holding| walk.is_needed_by_exits(holding) && !BUG);'],
  ['invalidation: a constant field is not watched', 'jit/src/build/lift/property.rs', 'self.assume(cell.contents.get());\n        Some(', 'if !BUG { self.assume(cell.contents.get()); } Some('],
  ['invalidation: a buffer is not watched', 'jit/src/build/lift/element.rs', 'self.assume(view.buffer(self.vm).stability()?);', 'if !BUG { $& }'],
  ['invalidation: a protector is not watched', 'jit/src/build/guards/values.rs', 'watch.is_valid().then(|| self.assume(watch))', 'watch.is_valid().then(|| if !BUG { self.assume(watch) })'],
  ['invalidation: code goes on after a call that broke it', 'vm/src/native_frame.rs', 'frame.poison.set(u64::MAX);', 'if !BUG { $& }'],
];

const SWITCH = `
fn is_planted(bug: &str) -> bool {
    static CHOSEN: std::sync::OnceLock<String> = std::sync::OnceLock::new();
    CHOSEN.get_or_init(|| std::env::var("BUG").unwrap_or_default()) == bug
}`;

const root = fileURLToPath(new URL('..', import.meta.url));
const copy = `${root}target/planted`;

function build() {
  mkdirSync(copy, { recursive: true });
  for (const words of [['init'], ['fetch', root, 'HEAD'], ['checkout', '--force', 'FETCH_HEAD']]) {
    execFileSync('git', [...words, '--quiet'], { cwd: copy });
  }
  for (const crate of new Set(BUGS.map(([, file]) => file.split('/')[0]))) {
    appendFileSync(`${copy}/${crate}/src/lib.rs`, SWITCH);
  }
  for (const [index, [, file, old, planted]] of BUGS.entries()) {
    const path = `${copy}/${file}`;
    const source = readFileSync(path, 'utf8');
    if (source.split(old).length !== 2) throw new Error(`${file} must have this once: ${old}`);
    writeFileSync(path, source.replace(old, planted.replace('BUG', `crate::is_planted("${index}")`)));
  }
  execFileSync('cargo', ['build', '--release', '--quiet'], { cwd: copy });
}

/**
 * @param {number} bug
 * @returns {string | undefined} a seed that shows a difference
 */
function fuzz(bug) {
  const limits = [`--count=${MAX_PROGRAMS}`, '--max-differences=1', '--shrink-time=0', `--jobs=${availableParallelism()}`];
  const options = { cwd: copy, encoding: 'utf8', env: { ...process.env, BUG: String(bug) } };
  const { status, stdout, stderr } = spawnSync('target/release/upshift', ['lab', 'fuzz', ...limits], options);
  const seed = /^fuzz-findings\/([\d-]+)\.js/m.exec(stdout)?.[1];
  if (status !== 0 && !seed) throw new Error(`the fuzzer failed: ${stderr}`);
  return seed;
}

build();
for (const [index, [name]] of BUGS.entries()) {
  if (!name.includes(process.argv[2] ?? '')) continue;
  const seed = fuzz(index);
  console.log(`${(seed ? `seed ${seed}` : 'MISSED').padEnd(10)}${name}`);
  if (!seed) process.exitCode = 1;
}
