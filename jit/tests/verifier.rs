//! The verifier rejects each kind of fault. Each test breaks one thing in a graph that passes.

use upshift_ignition::Mode;
use upshift_ignition::bytecode::BytecodeOffset;
use upshift_jit::ir::{
    BlockId, Cfg, Checked, FrameInfo, FrameInfoId, Graph, Node, NodeId, Op, Parameter, PositionId, Rep, Type,
};

/// ```text
/// entry:        argument = Parameter;  int = CheckInt32 argument;  Branch (Truthy argument)
/// yes:          sum = Checked(Add) int, int;  Jump sum
/// no:           Jump int
/// join(phi):    Return phi
/// ```
struct Sample {
    graph: Graph,
    argument: NodeId,
    int: NodeId,
    sum: NodeId,
    phi: NodeId,
    state: NodeId,
    no: BlockId,
    join: BlockId,
}

fn node(op: Op, inputs: &[NodeId]) -> Node {
    Node::new(op, inputs, PositionId(0))
}

fn append(graph: &mut Graph, block: BlockId, node: Node) -> NodeId {
    let id = graph.add(node);
    graph[block].nodes.push(id);
    id
}

fn end(graph: &mut Graph, block: BlockId, op: Op, input: NodeId, successors: &[BlockId]) {
    append(graph, block, node(op, &[input]));
    graph[block].successors = successors.into();
}

impl Sample {
    fn new() -> Sample {
        let mut graph = Graph::default();
        let [entry, yes, no, join] = [(); 4].map(|()| graph.new_block(false));
        let parameter = node(Op::Parameter(Parameter::Argument(0)), &[]);
        let argument = append(&mut graph, entry, Node { ty: Type::VALUE, ..parameter });
        let registers = Default::default();
        graph.frames.push(FrameInfo { offset: BytecodeOffset(0), mode: Mode::Retry, registers, catches: false });
        let state = graph.add(node(Op::FrameState(FrameInfoId(0)), &[argument]));
        let check = |op, inputs: &[NodeId]| Node { state: Some(state), ..node(op, inputs) };

        let int = append(&mut graph, entry, check(Op::CheckInt32, &[argument]));
        let truthy = append(&mut graph, entry, node(Op::Truthy { given: Type::ANY, likely: Type::ANY }, &[argument]));
        end(&mut graph, entry, Op::Branch, truthy, &[yes, no]);
        let sum = append(&mut graph, yes, check(Op::Checked(Checked::Add), &[int, int]));
        end(&mut graph, yes, Op::Jump, sum, &[join]);
        end(&mut graph, no, Op::Jump, int, &[join]);
        let phi = graph.add_param(join, Type::INT32);
        end(&mut graph, join, Op::Return, phi, &[]);
        Sample { graph, argument, int, sum, phi, state, no, join }
    }

    fn end_of(&mut self, block: BlockId) -> &mut Node {
        let end = self.graph.terminator(block);
        &mut self.graph[end]
    }
}

#[track_caller]
fn assert_rejected(complaint: &str, spoil: impl FnOnce(&mut Sample)) {
    let mut sample = Sample::new();
    let claims = sample.graph.claims();
    assert_eq!(sample.graph.verify(&Cfg::new(&sample.graph), &claims), Ok(()));
    spoil(&mut sample);
    let fault = sample.graph.verify(&Cfg::new(&sample.graph), &claims).expect_err("the fault went unnoticed");
    assert!(fault.contains(complaint), "{fault}");
}

#[test]
fn the_wrong_number_of_inputs() {
    assert_rejected("too few inputs", |s| s.graph[s.sum].inputs.truncate(1));
    assert_rejected("too many inputs", |s| s.graph[s.sum].inputs.push(s.int));
    assert_rejected("too few inputs", |s| s.graph[s.state].inputs.clear());
}

#[test]
fn a_word_as_a_value() {
    assert_rejected("which is Word, as Int32", |s| s.graph[s.sum].inputs[1] = s.graph.word(1));
    assert_rejected("which is Word, as Value", |s| s.end_of(s.join).inputs[0] = s.graph.word(1));
}

#[test]
fn a_value_as_a_word() {
    assert_rejected("which is Int32, as Word", |s| {
        let count = s.graph.add(node(Op::Count, &[s.int]));
        s.graph[s.no].nodes.insert(0, count);
    });
}

#[test]
fn a_description_as_a_value() {
    assert_rejected("as Value", |s| s.graph[s.int].inputs[0] = s.state);
}

#[test]
fn a_value_as_an_outcome() {
    assert_rejected("as Outcome", |s| {
        let test = s.graph.add(node(Op::IsNothing, &[s.argument]));
        s.graph[s.no].nodes.insert(0, test);
    });
}

#[test]
fn a_type_outside_the_row() {
    assert_rejected("claims to be number", |s| s.graph[s.sum].ty = Type::NUMBER);
}

#[test]
fn a_representation_outside_the_row() {
    assert_rejected("is held as Tagged", |s| s.graph[s.sum].rep = Rep::Tagged);
    assert_rejected("is held as Bool", |s| s.graph[s.phi].rep = Rep::Bool);
}

#[test]
fn a_type_that_has_grown() {
    assert_rejected("was value, and now is any", |s| s.graph[s.argument].ty = Type::ANY);
    assert_rejected("was int32, and now is number", |s| s.graph[s.phi].ty = Type::NUMBER);
}

#[test]
fn a_state_that_is_missing_needless_or_none() {
    assert_rejected("exactly if it can exit", |s| s.graph[s.sum].state = None);
    assert_rejected("exactly if it can exit", |s| s.end_of(s.join).state = Some(s.state));
    assert_rejected("something else for its frame state", |s| s.graph[s.sum].state = Some(s.int));
}

#[test]
fn a_use_that_its_definition_does_not_dominate() {
    assert_rejected("does not dominate", |s| s.end_of(s.no).inputs[0] = s.sum);
    assert_rejected("does not dominate", |s| s.graph[s.state].inputs[0] = s.int);
}

#[test]
fn a_node_out_of_place() {
    assert_rejected("out of place", |s| s.graph[s.no].nodes.insert(0, s.state));
    assert_rejected("out of place", |s| s.graph[s.sum].op = Op::Return);
}

#[test]
fn a_malformed_edge() {
    assert_rejected("malformed", |s| s.end_of(s.no).inputs.clear());
    assert_rejected("malformed", |s| s.end_of(s.no).inputs[0] = s.argument);
    assert_rejected("has 0 successors", |s| s.graph[s.no].successors.clear());
}
