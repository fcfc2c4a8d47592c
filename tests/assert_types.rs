//! `--assert-types` stops a program whose graph claims what is false. No real pass does, so these engines have a tier
//! that makes a claim of its own. A failure aborts, so each runs in a process of its own: this test's program again.

mod common;

use std::process::{Command, Output};

use upshift::{Flags, Input, Program};
use upshift_ignition::Ignition;
use upshift_jit::ir::{BlockId, Graph, Node, NodeId, Op, Parameter, Type};
use upshift_jit::{BackEnd, Jit, Stages};
use upshift_runtime::Runtime;
use upshift_tiering::{Tiering, policy};
use upshift_vm::events::Events;
use upshift_vm::{PerTier, Vm};

const TEST: &str = "a_false_claim_aborts";
/// It holds the child's flags, and after them the last argument of `f`.
const CHILD: &str = "UPSHIFT_ASSERT_TYPES_CHILD";

fn find(graph: &Graph, op: Op) -> (usize, NodeId) {
    graph[Graph::ENTRY].nodes.iter().copied().enumerate().find(|&(_, node)| graph[node].op == op).unwrap()
}

/// That the argument is a number, and no more than 9 if it is an int32.
fn make_claims(graph: &mut Graph) {
    let (_, argument) = find(graph, Op::Parameter(Parameter::Argument(0)));
    graph[argument].ty = Type::NUMBER;
    if graph.asserts {
        let (place, int) = find(graph, Op::CheckInt32);
        let range = graph.add(Node::new(Op::AssertRange { min: 0, max: 9 }, &[int], graph[int].position));
        graph[Graph::ENTRY].nodes.insert(place + 1, range);
    }
}

fn optimize<const TIER: usize>(graph: &mut Graph, order: Vec<BlockId>, stages: &mut Stages) -> Vec<BlockId> {
    make_claims(graph);
    ([upshift_maglev::BACK_END, upshift_turbofan::BACK_END][TIER].optimize)(graph, order, stages)
}

fn create_engine(flags: Flags) -> std::io::Result<Box<Vm>> {
    let maglev = BackEnd { optimize: optimize::<0>, ..upshift_maglev::BACK_END };
    let turbofan = BackEnd { optimize: optimize::<1>, ..upshift_turbofan::BACK_END };
    let tiering =
        Tiering::new(policy::built_in(&flags).unwrap().unwrap(), Some(Box::new(Jit::new(PerTier([maglev, turbofan])))));
    let events = Events::new(&flags)?;
    let interpreter = Box::new(Ignition::new(tiering, Default::default()));
    Ok(Vm::new(
        flags,
        events,
        &upshift_builtins::LIBRARY,
        interpreter,
        Box::new(Runtime { create_engine, load_addon: None }),
    ))
}

fn be_the_child(words: &str) {
    let (flags, argument) = words.rsplit_once(' ').unwrap();
    let flags: Vec<_> = flags.split(' ').chain(["--shell", "--allow-natives-syntax"]).collect();
    let source = format!("const f = (a) => a & 1; f(1); f(1); %OptimizeFunctionOnNextCall(f); f(1); f({argument});");
    let program = Program { inputs: vec![Input::Code(source)], ..Program::default() };
    let run = |flags| upshift_runtime::run(&create_engine(flags).unwrap(), &program);
    assert_eq!(upshift::on_engine_thread(Flags::parse(&flags).unwrap(), run).unwrap(), 0);
}

fn child(words: &str) -> Output {
    let mut line = common::engine_command_line();
    *line.last_mut().unwrap() = std::env::current_exe().unwrap().display().to_string();
    Command::new(&line[0]).args(&line[1..]).args(["--exact", TEST, "--nocapture"]).env(CHILD, words).output().unwrap()
}

#[test]
fn a_false_claim_aborts() {
    if let Ok(words) = std::env::var(CHILD) {
        return be_the_child(&words);
    }
    for (tier, flag) in [("maglev", "--no-turbofan"), ("turbofan", "--no-maglev")] {
        assert!(child(&format!("{flag} --assert-types 9")).status.success());
        for (argument, complaint) in [("null", "must be number, but is null"), ("10", "from 0 to 9, but is 10")] {
            assert!(child(&format!("{flag} {argument}")).status.success());
            let output = child(&format!("{flag} --assert-types {argument}"));
            let errors = String::from_utf8_lossy(&output.stderr);
            assert!(!output.status.success());
            assert!(errors.contains(&format!("[{tier}]")) && errors.contains(complaint), "{errors}");
        }
    }
}
