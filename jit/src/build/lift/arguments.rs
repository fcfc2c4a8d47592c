//! `arguments` objects and rest arrays.
//!
//! Until something other than a plain read has touched an `arguments` object or a rest array, its length and elements are taken from
//! the call itself. If nothing else ever does, only frame states refer to it, and escape analysis removes it.

use upshift_ignition::bytecode::analysis::Loop;
use upshift_ignition::bytecode::{ArgumentsKind, BytecodeOffset, Decoder, Instr, Reg};
use upshift_vm::ic::PropertySite;
use upshift_vm::{CommonShape, ElementsKind, Kind, Name, Slot};

use crate::build::Builder;
use crate::build::inline::Invocation;
use crate::helpers::Helper;
use crate::ir::{Access, Class, Compare, IntOp, NodeId, Op, Parameter, Reason, Type, Width, allocation_input};

#[derive(Clone)]
pub enum Actuals {
    /// Those of an inlined call.
    Known(Vec<NodeId>),
    /// Those of the function being compiled: `count` of them, after the parameters that a rest array has `skipped`.
    Passed { start: NodeId, count: NodeId, skipped: u32 },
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
            self.pristine_arguments.insert(object, Actuals::Passed { start, count, skipped: 0 });
            self.set(register, object);
        }
        if let Some(register) = unit.rest {
            let array = self.helper(Helper::CreateRest, &operands);
            let skipped = unit.parameter_count;
            let parameters = self.int(skipped as i32);
            let zero = self.int(0);
            let left = self.emit(Op::Int(IntOp::Sub), &[count, parameters]);
            let count = self.emit(Op::Int(IntOp::Max), &[left, zero]);
            self.pristine_arguments.insert(array, Actuals::Passed { start, count, skipped });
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
            Actuals::Passed { start, count, skipped } => {
                (start, count, Access::new(8 * skipped as usize, Width::Tagged, Class::IMMUTABLE))
            }
        };
        self.require_ints(index, Compare::Below, count, Reason::OutOfBounds);
        Some(self.emit_typed(Op::Load(access), &[base, index], Type::VALUE))
    }

    /// Calls a function with the elements of `list` in place of the call's arguments, if the list is pristine.
    pub fn forward_arguments(&mut self, function: NodeId, list: NodeId, call: Invocation<'_>) -> Option<NodeId> {
        Some(match self.pristine_arguments.get(&list)?.clone() {
            Actuals::Known(arguments) => self.call(function, Invocation { arguments: &arguments, ..call }),
            Actuals::Passed { start, count, skipped } => {
                let data = self.load(Access::FUNCTION_DATA, function, Type::INTERNAL);
                let result = self
                    .emit(Op::CallForwarding { skipped }, &[function, call.this, call.new_target, data, start, count]);
                self.finish_call(result)
            }
        })
    }

    pub fn is_pristine_rest(&self, value: NodeId) -> bool {
        self.graph[value].op == Op::Helper(Helper::CreateRest) && self.pristine_arguments.contains_key(&value)
    }

    /// `[…leading, ...array]`, for a plain array.
    pub fn spread_array(&mut self, array: NodeId, leading: &[NodeId]) -> NodeId {
        if leading.is_empty() && self.is_pristine_rest(array) {
            let operands = self.graph[array].inputs.clone();
            let copy = self.helper(Helper::CreateRest, &operands);
            self.pristine_arguments.insert(copy, self.pristine_arguments[&array].clone());
            return copy;
        }
        let kind = self.first_form(array).filter(|_| leading.is_empty()).map_or(ElementsKind::VALUES, |(_, kind)| kind);
        let kind = kind & ElementsKind::VALUES;
        let Some(values) = self.unpack(array) else {
            return self.helper(Helper::SpreadArray, &[&[array], leading].concat());
        };
        let elements: Vec<_> = leading.iter().chain(&values).map(|&value| self.require_element(kind, value)).collect();
        self.allocate_array(kind, &elements)
    }

    /// The elements of a short array that is a constant or that this code has made, on the bet that its length is still
    /// the same.
    pub fn unpack(&mut self, array: NodeId) -> Option<Vec<NodeId>> {
        const MAX_LENGTH: i32 = 16;
        let (count, _) = self.first_form(array).filter(|&(count, _)| count <= MAX_LENGTH)?;
        if self.exits() > 0 || self.lengthened_arrays.contains(&array) {
            return None;
        }
        let first_length = self.int(count);
        let length = self.load_int(Access::ARRAY_LENGTH, array);
        self.require_ints(length, Compare::Equal, first_length, Reason::OutOfBounds);
        let element = |index| {
            let index = self.int(index);
            self.load_present_element(array, index)
        };
        let elements = (0..count).map(element).collect();
        self.flow.is_some().then_some(elements)
    }

    /// The length and the kind that a constant has now, or with which this code has made an array.
    fn first_form(&self, array: NodeId) -> Option<(i32, ElementsKind)> {
        if let Some(constant) = self.known_cell(array) {
            let array = constant.as_array().filter(|array| array.packed().is_some())?;
            return Some((array.length() as i32, array.elements_kind()));
        }
        let node = Some(&self.graph[array]).filter(|node| node.op == Op::Allocate(Kind::Array))?;
        let field = |access| self.graph.as_int(node.inputs[allocation_input(Kind::Array, node.inputs.len(), access)?]);
        Some((field(Access::ARRAY_LENGTH)?, ElementsKind::from_bits_retain(field(Access::ELEMENTS_KIND)? as u8)))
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
