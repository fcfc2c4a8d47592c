//! Which function a node is.

use upshift_ignition::bytecode::CallSiteId;
use upshift_vm::ic::CallTarget;
use upshift_vm::{Function, FunctionData, Gc};

use crate::build::Builder;
use crate::ir::{Access, NodeId, Op, Reason, Type};

/// What a node is likely to be.
#[derive(Clone, Copy)]
pub struct Guess(Likely);

#[derive(Clone, Copy)]
enum Likely {
    Certain(Callee),
    Closure(NodeId, Gc<Function>),
    Literal(NodeId, Gc<FunctionData>),
}

impl Guess {
    pub fn of_literal(node: NodeId, data: Gc<FunctionData>) -> Guess {
        Guess(Function::only_closure(data).map_or(Likely::Literal(node, data), |only| Likely::Closure(node, only)))
    }

    /// Whether its [`Callee`] will be a constant.
    pub fn is_one_closure(self) -> bool {
        matches!(self.0, Likely::Closure(..) | Likely::Certain(Callee { constant: Some(_), .. }))
    }

    pub fn certain(self) -> Option<Callee> {
        if let Likely::Certain(callee) = self.0 { Some(callee) } else { None }
    }
}

/// Proof that a node is a closure of one literal, or one builtin.
#[derive(Clone, Copy)]
pub struct Callee {
    node: NodeId,
    data: Gc<FunctionData>,
    constant: Option<Gc<Function>>,
}

impl Callee {
    pub fn node(self) -> NodeId {
        self.node
    }

    pub fn data(self) -> Gc<FunctionData> {
        self.data
    }

    pub fn constant(self) -> Option<Gc<Function>> {
        self.constant
    }
}

impl Builder<'_> {
    /// Says whether the site has run. If not, the path may end here.
    pub fn reach_call_site(&mut self, site: CallSiteId) -> bool {
        !self.exit_unless(self.body().call_sites[site.index()].target() != CallTarget::None)
    }

    /// A function that needs no guard: a constant, or one that this code has made.
    pub fn identify(&self, node: NodeId) -> Option<Callee> {
        if matches!(self.graph[node].op, Op::Allocate(_)) && self.ty(node) == Type::FUNCTION {
            let data = self.known(self.graph[node].inputs[Access::FUNCTION_DATA.offset as usize / 8])?.cast()?;
            return Some(Callee { node, data, constant: None });
        }
        let function = self.known(node)?.as_function()?;
        Some(Callee { node, data: function.data(), constant: Some(function) })
    }

    /// What the graph says of the node beats what the site has seen.
    pub fn guess_callee(&self, site: CallSiteId, node: NodeId) -> Option<Guess> {
        let likely = match (self.identify(node), self.body().call_sites[site.index()].target()) {
            (Some(callee), _) => Likely::Certain(callee),
            (None, CallTarget::Closure(function)) => Likely::Closure(node, function),
            (None, CallTarget::Literal(data)) => Likely::Literal(node, data),
            (None, CallTarget::None | CallTarget::Many) => return None,
        };
        Some(Guess(likely))
    }

    pub fn require_callee(&mut self, guess: Guess) -> Callee {
        match guess.0 {
            Likely::Certain(callee) => callee,
            Likely::Closure(node, function) => {
                let expected = self.constant(function);
                self.require_same(node, expected, Reason::WrongCallTarget);
                Callee { node: expected, data: function.data(), constant: Some(function) }
            }
            Likely::Literal(node, data) => {
                self.require_type(node, Type::FUNCTION);
                let actual = self.load(Access::FUNCTION_DATA, node, Type::INTERNAL);
                let expected = self.constant(data);
                self.require_same(actual, expected, Reason::WrongCallTarget);
                Callee { node, data, constant: None }
            }
        }
    }
}
