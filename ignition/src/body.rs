//! A compiled function in the heap: its bytecode, what the operands refer to, and its feedback.

use std::cell::{Cell, OnceCell, RefCell};
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};
use upshift_vm::ic::{self, Access, CallSite, GlobalSite, PropertySite};
use upshift_vm::{
    Attributes, FunctionData, Gc, Intrinsic, JsResult, Layout, List, Name, PropertyCell, PropertyKey, Record, Script,
    Shape, Space, Tier, Trace, Tracer, Value, ValueArray, Vm,
};

use crate::BranchCounts;
use crate::bytecode::{
    BytecodeOffset, ConstantId, FunctionIndex, GlobalAccess, LiteralId, PropertyAccess, SiteName, Unit,
};
use crate::compile::{function_data, link_constants};
use crate::interpreter::Retention;

/// All the closures of a function literal share one. It is old, so it and its tables never move.
pub struct Body {
    /// The interpreter writes the feedback bytes of its bytecode in place.
    pub unit: Unit,
    pub owner: Gc<FunctionData>,
    pub property_sites: Box<[PropertySite]>,
    pub global_sites: Box<[GlobalSite]>,
    pub call_sites: Box<[CallSite]>,
    /// How many compilations of each tier have exited at each bytecode. The deoptimizer keeps it.
    pub exits: RefCell<FxHashMap<(BytecodeOffset, Tier), u8>>,
    /// The indices of the call sites at which quick code looks for a twin.
    pub splittable_sites: RefCell<Vec<usize>>,
    /// Its entry sequence makes an `arguments` object or a rest array.
    pub(crate) gathers_arguments: bool,
    pub(crate) retention: Retention,
    branch_counts: OnceCell<BranchCounts>,

    pub(crate) constants: Gc<ValueArray>,
    functions: Box<[Cell<Option<Gc<FunctionData>>>]>,
    literals: Box<[OnceCell<Literal>]>,
    entered_handlers: RefCell<FxHashSet<BytecodeOffset>>,
    script: Rc<Script>,
}

/// An object literal that has run.
pub(crate) struct Literal {
    pub shape: Gc<Shape>,
    /// What each field has held. The shape keeps them alive.
    pub fields: Box<[Gc<PropertyCell>]>,
}

impl Trace for Body {
    fn trace(&self, tracer: &mut Tracer) {
        self.call_sites.trace(tracer);
        // Everything else is old.
        if tracer.is_major() {
            self.property_sites.trace(tracer);
            self.global_sites.trace(tracer);
            let functions = self.functions.iter().filter_map(Cell::get).chain([self.owner]).map(Gc::cell);
            let shapes = self.literals.iter().filter_map(OnceCell::get).map(|literal| literal.shape.cell());
            functions.chain(shapes).chain([self.constants.cell()]).for_each(|cell| tracer.visit_old(cell));
        }
    }
}

/// The body of a function that has been compiled.
#[inline(always)]
pub fn body_of(function: Gc<FunctionData>) -> Option<Gc<Record<Body>>> {
    // SAFETY: only `Body::link` fills the field.
    function.body.get().map(|body| unsafe { Gc::from_cell(body.as_cell().unwrap_unchecked()) })
}

impl Body {
    /// Makes `unit` the body of `owner`, whose realm is the current one.
    pub(crate) fn link(vm: &Vm, owner: Gc<FunctionData>, script: Rc<Script>, unit: Unit) -> JsResult<Gc<Record<Body>>> {
        let constants = link_constants(vm, &unit)?;
        // Nothing traces the sites until the record exists, so this holds their keys.
        let mut keys = List::with_capacity(vm, unit.property_sites.len() + unit.global_sites.len());
        let mut key_of = |text| {
            let key = PropertyKey::from_text(vm, text);
            keys.push(vm, key);
            key
        };
        let property_sites = unit.property_sites.iter().map(|site| {
            let key = site.name.as_ref().map(|name| match name {
                SiteName::String(name) => key_of(name.text(&unit.names)),
                SiteName::Iterator => vm.name(Name::SymbolIterator),
            });
            PropertySite::new(owner, key, site.access.into())
        });
        let property_sites = property_sites.collect();
        let global_sites = unit.global_sites.iter();
        let global_sites =
            global_sites.map(|site| GlobalSite::new(owner, key_of(unit.names.text(site.name)), site.access.into()));
        let body = Body {
            owner,
            property_sites,
            global_sites: global_sites.collect(),
            call_sites: unit.call_sites.iter().map(|_| CallSite::default()).collect(),
            exits: RefCell::default(),
            splittable_sites: RefCell::default(),
            gathers_arguments: unit.arguments.is_some() || unit.rest.is_some(),
            retention: Retention::default(),
            branch_counts: OnceCell::new(),

            constants,
            functions: vec![Cell::new(None); unit.functions.len()].into(),
            literals: unit.literals.iter().map(|_| OnceCell::new()).collect(),
            entered_handlers: RefCell::default(),
            script,
            unit,
        };
        vm.heap.add_external_bytes(body.external_bytes());
        let body = Record::new_in(vm, Space::Old, body);
        keys.keep_alive();
        owner.body.set(&*owner, Some(body.into()));
        Ok(body)
    }

    /// Roughly what dies with it outside the heap.
    fn external_bytes(&self) -> usize {
        let code = &self.unit.code;
        // Sites and summaries own about as much again.
        let tables = size_of_val(&*self.property_sites) + size_of_val(&*self.unit.functions);
        code.bytes.len() + size_of_val(&*code.positions) + size_of_val(&*self.unit.constants) + 2 * tables
    }

    /// The address of the first bytecode.
    #[inline(always)]
    pub(crate) fn start(&self) -> *const u8 {
        self.unit.code.bytes.as_ptr()
    }

    #[inline(always)]
    pub(crate) fn address_of(&self, offset: BytecodeOffset) -> *const u8 {
        self.start().wrapping_add(offset.index())
    }

    #[inline(always)]
    pub(crate) fn offset_of(&self, address: *const u8) -> BytecodeOffset {
        BytecodeOffset((address as usize - self.start() as usize) as u32)
    }

    pub fn constant(&self, id: ConstantId) -> Value {
        self.constants.get(id.index())
    }

    pub fn branch_counts(&self) -> &BranchCounts {
        self.branch_counts.get_or_init(|| BranchCounts::new(&self.unit.code))
    }

    /// What the closures of an inner function share. It is made on first use.
    #[inline]
    pub fn inner_function(&self, vm: &Vm, index: FunctionIndex) -> Gc<FunctionData> {
        self.functions[index.index()].get().unwrap_or_else(|| self.make_inner_function(vm, index))
    }

    #[cold]
    fn make_inner_function(&self, vm: &Vm, index: FunctionIndex) -> Gc<FunctionData> {
        let inner = &self.unit.functions[index.index()];
        let name = vm.intern_text(inner.name.text(&self.unit.names));
        let data = vm.in_realm(self.owner.realm, || function_data(vm, self.script.clone(), &inner.summary, name));
        data.name_hint.set(inner.name_hint);
        self.functions[index.index()].set(Some(data));
        data
    }

    /// The shape that a `CreateObject` gives its objects, once it has run. All its fields are in-object.
    pub fn literal_shape(&self, id: LiteralId) -> Option<Gc<Shape>> {
        self.literals[id.index()].get().map(|literal| literal.shape)
    }

    /// The literal, which is about to be given `values`.
    #[inline]
    pub(crate) fn literal(&self, vm: &Vm, id: LiteralId, values: &[Value]) -> &Literal {
        self.literals[id.index()].get().unwrap_or_else(|| self.make_literal(vm, id, values))
    }

    #[cold]
    fn make_literal(&self, vm: &Vm, id: LiteralId, values: &[Value]) -> &Literal {
        /// `{}` is mostly written to be filled.
        const SLOTS_OF_EMPTY: usize = 4;
        const MAX_FURTHER_SLOTS: usize = 64;
        let literal = &self.unit.literals[id.index()];
        let slots = match literal.keys.len() + MAX_FURTHER_SLOTS.min(literal.further_properties as usize) {
            0 => SLOTS_OF_EMPTY,
            slots => slots,
        };
        let prototype = self.owner.realm.intrinsic(vm, Intrinsic::ObjectPrototype);
        let root = Shape::root(vm, Some(prototype), Layout::ordinary(slots as u16));
        let shape = literal.keys.iter().zip(values).fold(root, |shape, (key, &value)| {
            shape.with_field(vm, PropertyKey::from_text(vm, key.text(&self.unit.names)), Attributes::DEFAULT, value)
        });
        self.literals[id.index()].get_or_init(|| Literal { shape, fields: shape.fields().map(|f| f.cell).collect() })
    }

    /// Whether an exception has ever gone to the handler at `offset`.
    pub fn handler_was_entered(&self, offset: BytecodeOffset) -> bool {
        self.entered_handlers.borrow().contains(&offset)
    }

    pub(crate) fn enter_handler(&self, vm: &Vm, offset: BytecodeOffset) {
        if self.entered_handlers.borrow_mut().insert(offset) {
            self.owner.feedback_changed(vm, || ("uninitialized".into(), "throws".into()));
        }
    }
}

impl From<PropertyAccess> for Access {
    fn from(access: PropertyAccess) -> Access {
        match access {
            PropertyAccess::Get => Access::Get,
            PropertyAccess::GetSuper => Access::GetSuper,
            PropertyAccess::Set { strict } => Access::Set { strict },
            PropertyAccess::Define => Access::Define,
            PropertyAccess::Has => Access::Has,
            PropertyAccess::GetPrivate => Access::GetPrivate,
            PropertyAccess::SetPrivate => Access::SetPrivate,
            PropertyAccess::DefinePrivate => Access::DefinePrivate,
            PropertyAccess::HasPrivate => Access::HasPrivate,
            PropertyAccess::Spread => Access::Spread,
            PropertyAccess::Enumerate => Access::Enumerate,
        }
    }
}

impl From<GlobalAccess> for ic::GlobalAccess {
    fn from(access: GlobalAccess) -> ic::GlobalAccess {
        match access {
            GlobalAccess::Load => ic::GlobalAccess::Load,
            GlobalAccess::LoadOrUndefined => ic::GlobalAccess::LoadOrUndefined,
            GlobalAccess::Store { strict } => ic::GlobalAccess::Store { strict },
        }
    }
}
