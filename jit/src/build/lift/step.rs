//! The steps of builtin iterators.
//!
//! A step has two paths: one has a value, and on the other the iterator has ended. If they joined, the value would pass
//! through a phi, which hides what it is and makes a fresh pair escape. But the bytecode that follows nearly always
//! parts them again, by testing `done`. Then each path jumps straight to where that test would send it.

use upshift_ignition::bytecode::{BytecodeOffset, Instr, Opcode, Reg, decode_at};
use upshift_vm::{CommonShape, Kind, Name, Protector, ShapeId};

use crate::build::{Builder, Flow};
use crate::ir::{NodeId, Op};

/// Bytecode that keeps the result in `register`, and then goes to `ended`, or reads the value and goes to `stepped`.
struct Unpacking {
    register: Reg,
    ended: BytecodeOffset,
    stepped: BytecodeOffset,
}

impl Builder<'_> {
    /// Completes a call of `next`. The current path has `value`.
    pub fn finish_step(&mut self, value: NodeId, ended: Option<Flow>) -> NodeId {
        let undefined = self.undefined();
        let paths =
            [(self.flow.take(), value, self.graph.boolean(false)), (ended, undefined, self.graph.boolean(true))];
        let Some(unpacking) = self.unpacking() else {
            let paths = paths.into_iter().filter_map(|(flow, value, is_done)| Some((flow?, value, is_done)));
            let (flows, values, flags) = paths.collect();
            let fields = self.merge(flows, &[values, flags]);
            return self.iterator_result(&fields);
        };
        let before = self.get(unpacking.register);
        let jumps = [(unpacking.stepped, value), (unpacking.ended, self.graph.boolean(true))];
        for ((flow, value, is_done), (target, accumulator)) in paths.into_iter().zip(jumps) {
            self.flow = flow;
            let result = self.iterator_result(&[value, is_done]);
            self.set(unpacking.register, result);
            self.jump_in(self.frames.len() - 1, target, accumulator);
        }
        self.set(unpacking.register, before);
        undefined
    }

    /// For an iterator that was made in line, the shape with which it has no `return`.
    pub fn shape_that_needs_no_closing(&mut self, iterator: NodeId) -> Option<ShapeId> {
        let (which, protector) = match self.graph[iterator].op {
            Op::Allocate(Kind::MapIterator) => (CommonShape::MapIterator, Protector::CollectionIteratorClose),
            Op::Allocate(Kind::SetIterator) => (CommonShape::SetIterator, Protector::CollectionIteratorClose),
            Op::Allocate(Kind::StringIterator) => (CommonShape::StringIterator, Protector::CollectionIteratorClose),
            Op::Allocate(Kind::ArrayIterator) => (CommonShape::ArrayIterator, Protector::ArrayIteratorClose),
            _ => return None,
        };
        let shape = ShapeId(self.graph.as_int(self.graph[iterator].inputs[0])? as u32);
        let is_of_this_realm = self.body().owner.realm.common_shape(self.vm, which).id == shape;
        (is_of_this_realm && self.assume_protector(protector)).then_some(shape)
    }

    fn iterator_result(&mut self, fields: &[NodeId]) -> NodeId {
        let shape = self.body().owner.realm.common_shape(self.vm, CommonShape::IteratorResult);
        self.allocate_object(shape, &[], fields)
    }

    fn unpacking(&self) -> Option<Unpacking> {
        let decode = |offset| decode_at(&self.body().unit.code.bytes, offset);
        let past_read = |offset, register: Reg, name: Name| match decode(offset) {
            (Instr::GetNamed { object, site }, next) if object == register => {
                (self.body().property_sites[site.index()].key() == Some(self.vm.name(name))).then_some(next)
            }
            _ => None,
        };
        if self.frame().opcode != Opcode::CallMethod0 {
            return None;
        }
        let (Instr::JumpIfObject { target }, _) = decode(self.frame().next) else { return None };
        let (Instr::Star { dst: register }, next) = decode(target) else { return None };
        let (Instr::JumpIfTrue { target: ended, .. }, next) = decode(past_read(next, register, Name::done)?) else {
            return None;
        };
        Some(Unpacking { register, ended, stepped: past_read(next, register, Name::value)? })
    }
}
