//! Global variables, and the variables that closures share.

use upshift_ignition::bytecode::{ConstantId, Feedback, GlobalSiteId, Reg};
use upshift_vm::ic::Assignments;
use upshift_vm::{CapturedVariables, FieldType, Gc, Kind, PropertyCell, PropertyKey, ValueArray};

use super::create::MAX_INLINE_WORDS;
use crate::build::Builder;
use crate::helpers::Helper;
use crate::ir::{Access, NodeId, Op, Reason, Type, Width};

impl Builder<'_> {
    pub fn load_global(&mut self, site: GlobalSiteId) -> NodeId {
        let site = &self.body().global_sites[site.index()];
        if let Some(cell) = site.cell() {
            return self.load_cell(cell, site.key);
        }
        self.exit_unless(site.has_run());
        let site = self.address(site);
        self.helper(Helper::LoadGlobal, &[site])
    }

    pub fn store_global(&mut self, site: GlobalSiteId, value: NodeId) {
        let site = &self.body().global_sites[site.index()];
        self.exit_unless(site.has_run());
        let generic = |b: &mut Self| {
            let site = b.address(site);
            b.helper(Helper::StoreGlobal, &[site, value]);
            value
        };
        match site.cell().filter(|cell| !cell.is_constant()) {
            Some(cell) => self.speculate(false, |b| b.store_cell(cell, site.key, value), generic),
            None => generic(self),
        };
    }

    /// The value of a dictionary's property. One that has never been overwritten is a constant.
    pub fn load_cell(&mut self, cell: Gc<PropertyCell>, key: PropertyKey) -> NodeId {
        let (holder, access) = self.cell_access(cell, key);
        if cell.is_constant() {
            self.constant(cell.value())
        } else {
            self.load(access, holder, Type::of_field(cell.field_type()))
        }
    }

    /// The cell is not constant.
    pub fn store_cell(&mut self, cell: Gc<PropertyCell>, key: PropertyKey, value: NodeId) -> NodeId {
        let (holder, access) = self.cell_access(cell, key);
        let admitted = self.require_admitted(cell, value);
        self.store(access, holder, admitted);
        value
    }

    fn cell_access(&mut self, cell: Gc<PropertyCell>, key: PropertyKey) -> (NodeId, Access) {
        self.assume(cell.contents.get());
        (self.constant(cell), Access::new(PropertyCell::VALUE_OFFSET, Width::Tagged, self.field_class(key)))
    }

    /// `value` as the property stores it, if it is of a type that the property has held.
    pub fn require_admitted(&mut self, cell: Gc<PropertyCell>, value: NodeId) -> NodeId {
        match cell.field_type() {
            // The interpreter narrows a whole double, and so the field stays as it is.
            FieldType::Int32 if self.has_exited_in_any_tier() => {
                let narrow = |b: &mut Self| {
                    let int = b.require_whole(value);
                    let [given, narrowed] = [value, int].map(|number| b.emit(Op::BoxDouble, &[number]));
                    b.require_same(given, narrowed, Reason::NotInt32);
                    int
                };
                return self.attempt_with_cold(|b| b.require_int32(value), narrow);
            }
            FieldType::Int32 => return self.require_int32(value),
            FieldType::Number => {
                self.require_type(value, Type::NUMBER);
                return self.emit(Op::BoxNumber, &[value]);
            }
            FieldType::Cell => self.require_type(value, Type::CELL),
            FieldType::Any => {}
        }
        value
    }

    fn context(&mut self, register: Reg, depth: u32) -> NodeId {
        (0..depth).fold(self.get(register), |context, _| self.load(Access::PARENT_CONTEXT, context, Type::INTERNAL))
    }

    pub fn load_slot(&mut self, context: Reg, depth: u32, slot: u32, is_immutable: bool) -> NodeId {
        let context = self.context(context, depth);
        let known = self.known(context).and_then(|context| context.cast::<ValueArray>());
        let index = 1 + slot as usize;
        let is_set =
            |context: &Gc<ValueArray>| index < context.len() && !CapturedVariables::is_unset(context.get(index));
        match known.filter(is_set).filter(|&context| is_immutable || self.assume_steady(context, index)) {
            Some(context) => self.constant(context.get(index)),
            None => self.load(Access::context_slot(slot), context, Type::ANY),
        }
    }

    /// Says whether the variable has never been reassigned, in which case the code depends on that.
    fn assume_steady(&mut self, context: Gc<ValueArray>, index: usize) -> bool {
        let watch = self.stance.folds_variables.then(|| self.vm.captured.steadiness(context, index)).flatten();
        self.steady_variables += u32::from(watch.is_some());
        watch.map(|watch| self.assume(watch)).is_some()
    }

    pub fn assign_slot(&mut self, register: Reg, depth: u32, slot: u32, value: NodeId, feedback: Feedback) {
        if Assignments::from_bits_retain(feedback.0).contains(Assignments::REASSIGNS) {
            return self.store_slot(register, depth, slot, value);
        }
        let context = self.context(register, depth);
        let initialize = |b: &mut Self| {
            let before = b.load(Access::context_slot(slot), context, Type::ANY);
            b.require_type(before, Type::UNDEFINED | Type::HOLE);
            b.store(Access::context_slot(slot), context, value);
            value
        };
        self.speculate(false, initialize, |b| {
            let index = b.word(1 + slot as usize);
            b.helper(Helper::AssignVariable, &[context, index, value]);
            value
        });
    }

    pub fn store_slot(&mut self, context: Reg, depth: u32, slot: u32, value: NodeId) {
        let context = self.context(context, depth);
        self.store(Access::context_slot(slot), context, value);
    }

    pub fn create_context(&mut self, parent: NodeId, slots: u32) -> NodeId {
        if slots as usize > MAX_INLINE_WORDS {
            let slots = self.word(slots as usize);
            return self.helper(Helper::CreateContext, &[parent, slots]);
        }
        let mut items = vec![self.undefined(); 1 + slots as usize];
        items[0] = parent;
        self.allocate(Kind::ValueArray, items.len() as u32, &items)
    }

    pub fn clone_context(&mut self, context: NodeId, slots: u32) -> NodeId {
        if slots as usize > MAX_INLINE_WORDS {
            return self.helper(Helper::CloneContext, &[context]);
        }
        let accesses = [Access::PARENT_CONTEXT].into_iter().chain((0..slots).map(Access::context_slot));
        let items: Vec<_> = accesses.map(|access| self.load(access, context, Type::ANY)).collect();
        self.allocate(Kind::ValueArray, items.len() as u32, &items)
    }

    pub fn throw_if_hole(&mut self, value: NodeId, name: ConstantId) {
        let check = |b: &mut Self| {
            let is_hole = b.is(value, Type::HOLE);
            b.require_that(is_hole, false, Reason::Uninitialized);
            value
        };
        self.speculate(self.exits() > 0, check, |b| {
            let name = b.constant(b.body().constant(name));
            b.throw(Helper::ThrowUninitialized, &[name])
        });
    }
}
