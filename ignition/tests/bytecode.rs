//! Snapshots of the bytecode for the scripts in `bytecode/`, and the invariants that its consumers rely on.

use std::fmt::Write;
use std::path::{Path, PathBuf};

use upshift_frontend::{Arena, Source, parse_function, parse_script};
use upshift_ignition::bytecode::analysis::Analysis;
use upshift_ignition::bytecode::{Bytecode, BytecodeOffset, Instr, Opcode, Reg, Unit, raw};
use upshift_ignition::generator::{ErrorKind, Goal, Options, generate};
use upshift_ignition::optimizer::{PASSES, PassSet};

fn inputs() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/bytecode")
}

/// The script, then every function in it, each with its name.
fn compile(text: &str, passes: PassSet) -> Vec<(String, Unit)> {
    let options = Options { passes, ..Options::default() };
    let syntax = upshift_frontend::Options { allow_natives: true, ..Default::default() };
    let arena = Arena::new();
    let script = parse_script(&arena, &Source::from(text), &syntax).unwrap();
    let mut units = vec![("script".to_string(), generate(&script, Goal::Program, &options).unwrap())];
    let mut next = 0;
    while let Some((_, outer)) = units.get(next) {
        for inner in outer.functions.clone() {
            let parsed = parse_function(&arena, &inner.summary, 0).unwrap();
            let unit = generate(&parsed, Goal::Function(&inner.summary), &options).unwrap();
            units.push((format!("function {:?}", inner.name.text(&unit.names)), unit));
        }
        next += 1;
    }
    units.iter().for_each(|(_, unit)| verify(unit));
    units
}

fn only_function(text: &str) -> Bytecode {
    compile(text, PassSet::default()).remove(1).1.code
}

fn verify(unit: &Unit) {
    let code = &unit.code;
    let analysis = Analysis::new(code);
    let loops = &analysis.loops;
    assert!(!analysis.liveness.live_in(BytecodeOffset(0)).accumulator, "{unit}");
    assert!(!code.iter().last().unwrap().1.opcode().falls_through(), "{unit}");
    for (index, each) in loops.all().iter().enumerate() {
        assert!(!analysis.liveness.live_in(each.header).accumulator, "{unit}");
        assert!(each.parent.is_none_or(|parent| loops[parent].end > each.end), "{unit}");
        assert!(index == 0 || loops.all()[index - 1].header < each.header, "{unit}");
    }
    let starts: Vec<_> = code.iter().map(|(offset, ..)| offset).collect();
    for (offset, instr, _) in code.iter() {
        instr.for_each_read(|register| assert!(register.0 < code.register_count, "{unit}"));
        assert!(instr.written_register().is_none_or(|to| (Reg::THIS.0..code.register_count).contains(&to.0)), "{unit}");
        for target in code.targets(instr).chain(code.handler_at(offset).filter(|_| instr.opcode().can_throw())) {
            assert!(starts.binary_search(&target).is_ok(), "{unit}");
            assert_eq!(target <= offset, instr.opcode() == Opcode::JumpLoop, "{unit}");
            let mut entered = std::iter::successors(loops.around(target), |&id| loops[id].parent);
            assert!(entered.all(|id| loops[id].header == target || loops[id].contains(offset)), "{unit}");
        }
    }
}

#[test]
fn generator_snapshots() {
    for entry in std::fs::read_dir(inputs().join("generator")).unwrap() {
        let path = entry.unwrap().path();
        let text = std::fs::read_to_string(&path).unwrap();
        compile(&text, PassSet::matching(|_| false));
        let mut listing = String::new();
        for (name, unit) in compile(&text, PassSet::default()) {
            writeln!(listing, "{name}: {unit}").unwrap();
        }
        insta::assert_snapshot!(path.file_stem().unwrap().to_str().unwrap(), listing);
    }
}

#[test]
fn each_pass_before_and_after() {
    for (index, pass) in PASSES.iter().enumerate() {
        let text = std::fs::read_to_string(inputs().join(format!("passes/{}.js", pass.name))).unwrap();
        let first = |count: usize| PassSet::matching(|name| PASSES[..count].iter().any(|pass| pass.name == name));
        let mut listing = String::new();
        for ((name, before), (_, after)) in
            compile(&text, first(index)).iter().zip(compile(&text, first(index + 1))).skip(1)
        {
            writeln!(listing, "{name} before: {before}after: {after}").unwrap();
        }
        insta::assert_snapshot!(pass.name, listing);
    }
}

#[test]
fn jumps_take_the_narrowest_width_and_both_decoders_agree() {
    for (statements, width) in [(10, 1), (100, 2), (30_000, 4)] {
        let code = only_function(&format!("function f(a) {{ while (a) {{ {} }} }}", "a++;".repeat(statements)));
        let (offset, instr, next) = code.iter().find(|(_, instr, _)| instr.opcode() == Opcode::JumpLoop).unwrap();
        assert_eq!(instr, Instr::JumpLoop { target: BytecodeOffset(0) });
        let opcode_at = offset.index() + usize::from(width > 1);
        assert_eq!(next.index() - opcode_at, 1 + width);
        // SAFETY: the safe decoder has just found a `JumpLoop` of this width there.
        let target = unsafe {
            let pc = code.bytes.as_ptr().add(opcode_at);
            match width {
                1 => raw::JumpLoop::decode::<1>(pc).target,
                2 => raw::JumpLoop::decode::<2>(pc).target,
                _ => raw::JumpLoop::decode::<4>(pc).target,
            }
        };
        assert_eq!(target, code.bytes.as_ptr());
    }
}

#[test]
fn immediates_survive_every_width() {
    for value in [0, -1, 127, 128, -128, -129, 32767, 32768, -32768, -32769, i32::MAX, i32::MIN] {
        let code = only_function(&format!("function f() {{ return {value}; }}"));
        assert_eq!(code.iter().next().unwrap().1, Instr::LdaInt { value });
    }
}

#[test]
fn what_a_handler_reads_is_live_around_a_throwing_bytecode() {
    let code = only_function("function f(g, x) { try { x = g(); } catch { return x; } return 0; }");
    let (call, _, store) = code.iter().find(|(_, instr, _)| instr.opcode() == Opcode::Call0).unwrap();
    let liveness = Analysis::new(&code).liveness;
    let x = Reg(5);
    assert!(liveness.live_in(call).registers.contains(x) && liveness.live_out(call).registers.contains(x));
    assert!(!liveness.live_in(store).registers.contains(x) && liveness.live_in(store).accumulator);
}

#[test]
fn loops_know_what_they_assign_and_keep_alive() {
    let code = only_function("function* f(a, b, c) { while (a) { b = 1; while (b) c = yield; } }");
    let Analysis { loops, liveness, .. } = Analysis::new(&code);
    let ([outer, inner], [a, b, c]) = (loops.all(), [4, 5, 6].map(Reg)) else { panic!("there are two loops") };
    assert_eq!([a, b, c].map(|register| outer.assigned.contains(register)), [false, true, true]);
    assert_eq!([a, b, c].map(|register| inner.assigned.contains(register)), [false, false, true]);
    assert_eq!([a, b, c].map(|at| liveness.live_in(inner.back_edge).registers.contains(at)), [true, true, false]);
    assert!(inner.parent == loops.with_header(outer.header));
}

#[test]
fn a_tree_too_deep_for_the_stack_is_refused() {
    let arena = Arena::new();
    let source = Source::from(format!("o{}", ".a()".repeat(100_000)).as_str());
    let parsed = parse_script(&arena, &source, &Default::default()).unwrap();
    let options = Options { stack_limit: std::ptr::from_ref(&arena).addr() - 500_000, ..Options::default() };
    assert_eq!(generate(&parsed, Goal::Program, &options).err().unwrap().kind, ErrorKind::TooDeep);
}
