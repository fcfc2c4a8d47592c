//! Unboxes the phis whose values are all int32s, all numbers or all booleans.

use super::{Counters, Pass};
use crate::ir::{Cfg, Graph, Op, Rep, Type};

pub const PASS: Pass = Pass { name: "representation", run };

fn run(graph: &mut Graph, cfg: &Cfg, counters: &mut Counters) {
    let mut changed = true;
    while std::mem::take(&mut changed) {
        for &block in &cfg.order {
            for nth in 0..graph[block].params.len() {
                let phi = graph[block].params[nth];
                // Numbers that all come boxed may as well stay so. A double that is boxed for a store must.
                let has = |test: &dyn Fn(Op, Rep) -> bool| {
                    graph.phi_inputs(cfg, block, nth).any(|input| test(graph[input].op, graph[input].rep))
                };
                let (rep, name) = match graph[phi].ty {
                    _ if graph[phi].rep != Rep::Tagged => continue,
                    Type::INT32 => (Rep::Int32, "int32"),
                    Type::BOOLEAN => (Rep::Bool, "boolean"),
                    ty if ty.is(Type::NUMBER)
                        && has(&|_, rep| rep == Rep::Float64)
                        && !has(&|op, _| op == Op::BoxDouble) =>
                    {
                        (Rep::Float64, "float64")
                    }
                    _ => continue,
                };
                graph[phi].rep = rep;
                counters.count(name);
                changed = true;
            }
        }
    }
}
