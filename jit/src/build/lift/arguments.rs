//! `arguments` objects and rest arrays.
//!
//! Until something other than a plain read has touched an `arguments` object, its length and elements are taken from
//! the call itself. If nothing else ever does, only frame states refer to it, and escape analysis removes it.

use upshift_ignition::bytecode::analysis::Loop;
use upshift_ignition::bytecode::{ArgumentsKind, BytecodeOffset, Decoder, Instr, Reg};
use upshift_vm::ic::PropertySite;
use upshift_vm::{CommonShape, ElementsKind, Kind, Name, Slot};

use crate::build::Builder;
use crate::build::inline::Invocation;
use crate::helpers::Helper;
use crate::ir::{Access, Class, Compare, NodeId, Op, Parameter, Reason, Type, Width};

#[derive(Clone)]
pub enum Actuals {
    /// Those of an inlined call.
    Known(Vec<NodeId>),
    /// Those of the function being compiled.
    Passed { start: NodeId, count: NodeId },
}

impl Builder<'_> {
    pub fn gather_passed_arguments(&mut self) {
        let unit = &self.body().unit;
        if unit.arguments.is_none() && unit.rest.is_none() {
            return;
        }
        let start = self.emit(Op::Parameter(Parameter::Arguments), &[]);
        let count = self.emit(Op::Parameter(Parameter::ArgumentCount), &[]);
        let operands = [self.get(Reg::CALLEE), start, count];
        if let Some((register, _)) = unit.arguments {
            let object = self.helper(Helper::CreateArguments, &operands);
            self.pristine_arguments.insert(object, Actuals::Passed { start, count });
            self.set(register, object);
        }
        if let Some(register) = unit.rest {
            let array = self.helper(Helper::CreateRest, &operands);
            self.set(register, array);
        }
    }

    pub fn gather_known_arguments(&mut self, arguments: &[NodeId]) {
        let vm = self.vm;
        let unit = &self.body().unit;
        let realm = self.body().owner.realm;
        if let Some((register, kind)) = unit.arguments {
            // The fields are `length`, `callee` and the iterator.
            let model = vm.create_arguments(realm, &[], None);
            let (shape, callee) = match kind {
                ArgumentsKind::Sloppy => (realm.common_shape(vm, CommonShape::SloppyArguments), self.get(Reg::CALLEE)),
                ArgumentsKind::Strict => (model.shape(vm), self.constant(model.read(Slot::InObject(1)))),
            };
            let fields = [self.int(arguments.len() as i32), callee, self.constant(model.read(Slot::InObject(2)))];
            let object = self.allocate_object(shape, arguments, &fields);
            self.pristine_arguments.insert(object, Actuals::Known(arguments.to_vec()));
            self.set(register, object);
        }
        if let Some(register) = unit.rest {
            let rest = arguments.get(unit.parameter_count as usize..).unwrap_or_default();
            let array = self.allocate_array(ElementsKind::VALUES, rest);
            self.set(register, array);
        }
    }

    fn reads_length(&self, site: &PropertySite) -> bool {
        site.key() == Some(self.vm.name(Name::length))
    }

    fn reads_an_argument(&self, site: &PropertySite, offset: BytecodeOffset) -> bool {
        site.flags().is_empty() && self.exits_at(offset) == 0
    }

    pub fn arguments_length(&mut self, object: NodeId, site: &PropertySite) -> Option<NodeId> {
        match *self.pristine_arguments.get(&object).filter(|_| self.reads_length(site))? {
            Actuals::Known(ref arguments) => Some(self.int(arguments.len() as i32)),
            Actuals::Passed { count, .. } => Some(count),
        }
    }

    pub fn argument_at(&mut self, object: NodeId, key: NodeId, site: &PropertySite) -> Option<NodeId> {
        let actuals = self.pristine_arguments.get(&object)?.clone();
        if !self.reads_an_argument(site, self.frame().offset) {
            return None;
        }
        let index = self.require_int32(key);
        let (base, count, access) = match actuals {
            Actuals::Known(arguments) => {
                let elements = self.graph[object].inputs[Access::ELEMENTS.offset as usize / 8];
                (elements, self.int(arguments.len() as i32), Access::ELEMENT)
            }
            Actuals::Passed { start, count } => (start, count, Access::new(0, Width::Tagged, Class::IMMUTABLE)),
        };
        self.require_ints(index, Compare::Below, count, Reason::OutOfBounds);
        Some(self.emit_typed(Op::Load(access), &[base, index], Type::VALUE))
    }

    /// `function.apply(this, list)`, if the list is a pristine `arguments` object.
    pub fn apply_arguments(&mut self, call: Invocation<'_>, this: NodeId, list: NodeId) -> Option<NodeId> {
        let actuals = self.pristine_arguments.get(&list)?.clone();
        self.require_type(call.this, Type::FUNCTION);
        Some(match actuals {
            Actuals::Known(arguments) => self.call(call.this, Invocation { this, arguments: &arguments, ..call }),
            Actuals::Passed { start, count } => {
                let result = self.emit(Op::CallForwarding, &[call.this, this, start, count]);
                self.finish_call(result)
            }
        })
    }

    /// The elements of a short array that this code has made, on the bet that its length is still the same.
    pub fn unpack(&mut self, array: NodeId) -> Option<Vec<NodeId>> {
        const MAX_LENGTH: i32 = 16;
        let node = &self.graph[array];
        if node.op != Op::Allocate(Kind::Array) || self.exits() > 0 || self.lengthened_arrays.contains(&array) {
            return None;
        }
        let first_length = node.inputs[Access::ARRAY_LENGTH.offset as usize / 8];
        let count = self.graph.as_int(first_length).filter(|&count| count <= MAX_LENGTH)?;
        let length = self.load_int(Access::ARRAY_LENGTH, array);
        self.require_ints(length, Compare::Equal, first_length, Reason::OutOfBounds);
        let element = |index| {
            let index = self.int(index);
            self.load_present_element(array, index)
        };
        let elements = (0..count).map(element).collect();
        self.flow.is_some().then_some(elements)
    }

    /// In a loop, a use late in the body comes before a read early in it.
    pub fn forget_arguments_used_in(&mut self, this: &Loop) {
        if self.pristine_arguments.is_empty() {
            return;
        }
        let body = self.body();
        for (offset, instr, _) in
            Decoder::starting_at(&body.unit.code.bytes, this.header).take_while(|at| at.0 < this.end)
        {
            let only_reads = match instr {
                Instr::GetNamed { site, .. } => self.reads_length(&body.property_sites[site.index()]),
                Instr::GetKeyed { site, .. } => self.reads_an_argument(&body.property_sites[site.index()], offset),
                _ => false,
            };
            if !only_reads {
                instr.for_each_read(|register| _ = self.pristine_arguments.remove(&self.get(register)));
            }
        }
    }
}
