//! Named properties: each case of an inline cache becomes a shape check and the access itself.

use upshift_ignition::bytecode::PropertySiteId;
use upshift_vm::ic::{self, Action, PropertySite, SiteFlags};
use upshift_vm::{Accessor, Gc, PropertyCell, PropertyKey, Shape, ShapeId, Slot, Value};

use crate::build::Builder;
use crate::build::guards::{Matched, Plan};
use crate::build::inline::Invocation;
use crate::build::known::KnownShape;
use crate::helpers::Helper;
use crate::ir::{Access, Class, Compare, NodeId, Op, Reason, Type, Width};

impl<'a> Builder<'a> {
    /// `None` if the site has never run, and the path ends here.
    pub fn property_site(&mut self, id: PropertySiteId) -> Option<&'a PropertySite> {
        let site = &self.body().property_sites[id.index()];
        (!self.exit_unless(site.has_run())).then_some(site)
    }

    pub fn get_named(&mut self, target: NodeId, receiver: NodeId, site: PropertySiteId) -> NodeId {
        let Some(site) = self.property_site(site) else { return target };
        if let Some(length) = self.arguments_length(target, site) {
            return length;
        }
        let key = site.key().expect("the site is named");
        let plan = self.plan(site, key, target, receiver);

        self.speculate_on(
            &plan,
            |b| b.access_named(&plan, receiver),
            |b| {
                let key = b.constant(key.word());
                let address = b.address(site);
                b.load_through_cache(site, target, key, |b| b.helper(Helper::GetNamed, &[address, target, receiver]))
            },
        )
    }

    pub fn set_named(&mut self, target: NodeId, value: NodeId, site: PropertySiteId) {
        let Some(site) = self.property_site(site) else { return };
        let plan = self.plan(site, site.key().expect("the site is named"), target, target);

        self.speculate_on(
            &plan,
            |b| b.access_named(&plan, value),
            |b| {
                let address = b.address(site);
                b.helper(Helper::SetNamed, &[address, target, value]);
                value
            },
        );
    }

    /// Probes the megamorphic cache, if the site uses it, before the `generic` load.
    pub fn load_through_cache(
        &mut self,
        site: &PropertySite,
        target: NodeId,
        key: NodeId,
        generic: impl FnOnce(&mut Self) -> NodeId,
    ) -> NodeId {
        if !site.flags().contains(SiteFlags::MEGAMORPHIC) || site.access != ic::Access::Get {
            return generic(self);
        }
        let probe = |b: &mut Self| {
            b.require_type(target, Type::CELL);
            let value = b.emit(Op::CachedLoad, &[target, key]);
            let missed = b.emit(Op::IsNothing, &[value]);
            b.require_that(missed, false, Reason::WrongShape);
            value
        };
        self.attempt_with_cold(probe, generic)
    }

    /// The fast paths. `value` is what is stored, or else the receiver.
    pub fn access_named(&mut self, plan: &Plan, value: NodeId) -> NodeId {
        self.for_each_case(plan, |b, matched| b.perform(matched, value))
    }

    fn perform(&mut self, matched: Matched<'_>, value: NodeId) -> NodeId {
        let target = matched.target();
        let key = matched.key();
        let cases = matched.cases();
        let case = cases[0];
        match case.action {
            Action::LoadField { slot, cell }
                if cases.len() == 1
                    && let Some(constant) = self.constant_field(target, case.shape, slot, cell) =>
            {
                constant
            }
            Action::LoadField { slot, .. } => {
                let ty = cases.iter().map(|case| self.field_type(case.action)).collect();
                let (holder, access) = self.field(target, key, slot);
                self.load(access, holder, ty)
            }
            Action::LoadCell(cell) => self.load_cell(cell, key),
            Action::Immediate(answer) => self.constant(answer),
            Action::ArrayLength => {
                let length = self.load_int(Access::ARRAY_LENGTH, target);
                self.uint32(length, self.exits() > 1)
            }
            Action::StringLength => self.string_length(target),
            Action::TypedArrayLength => self.typed_array_length(target),
            Action::CallGetter(cell) => self.call_accessor(case.action, cell, value, &[]),
            Action::CallFieldGetter { slot, cell } => {
                let constant =
                    if cases.len() == 1 { self.constant_field(target, case.shape, slot, cell) } else { None };
                let accessor = constant.unwrap_or_else(|| {
                    let (holder, access) = self.field(target, key, slot);
                    self.load(access, holder, Type::INTERNAL)
                });
                self.call_getter_of(accessor, value)
            }
            Action::CallSetter(cell) => {
                self.call_accessor(case.action, cell, target, &[value]);
                value
            }
            Action::StoreField { slot, cell } => {
                let admitted = self.require_admitted(cell, value);
                self.store_field(target, key, slot, admitted);
                value
            }
            Action::AddField { slot, cell, next } => {
                let admitted = self.require_admitted(cell, value);
                self.add_field(target, key, slot, admitted, next);
                value
            }
            Action::StoreCell(cell) => self.store_cell(cell, key, value),
            Action::Generic => unreachable!("a plan has no such case"),
        }
    }

    /// The cell that holds the field, and its place there.
    fn field(&mut self, object: NodeId, key: PropertyKey, slot: Slot) -> (NodeId, Access) {
        let holder = match slot {
            Slot::InObject(_) => object,
            Slot::OutOfLine(_) => self.load(Access::PROPERTIES, object, Type::INTERNAL),
        };
        (holder, Access::new(slot.offset(), Width::Tagged, self.field_class(key)))
    }

    /// The value of a constant object's field that has never been overwritten.
    fn constant_field(&mut self, object: NodeId, shape: ShapeId, slot: Slot, cell: Gc<PropertyCell>) -> Option<NodeId> {
        let object = self.known(object)?.as_object().filter(|known| known.shape_id() == shape && cell.is_constant())?;
        self.assume(cell.contents.get());
        Some(self.constant(object.read(slot)))
    }

    fn field_type(&mut self, load: Action) -> Type {
        let Action::LoadField { cell, .. } = load else { return Type::VALUE };
        let ty = Type::of_field(cell.field_type());
        if ty != Type::VALUE {
            self.assume(cell.contents.get());
        }
        ty
    }

    fn store_field(&mut self, object: NodeId, key: PropertyKey, slot: Slot, value: NodeId) {
        let (holder, access) = self.field(object, key, slot);
        self.store(access, holder, value);
    }

    fn add_field(&mut self, object: NodeId, key: PropertyKey, slot: Slot, value: NodeId, next: Gc<Shape>) {
        if let Slot::OutOfLine(index) = slot {
            let properties = self.load(Access::PROPERTIES, object, Type::INTERNAL);
            let capacity = self.load_int(Access::CAPACITY, properties);
            let index = self.int(index.into());
            let has_room = self.emit(Op::IntCompare(Compare::Less), &[index, capacity]);
            let grow = |b: &mut Self| {
                b.mark_cold();
                b.helper(Helper::GrowProperties, &[object]);
                object
            };
            self.choose(has_room, |_| object, grow);
        }
        self.store_field(object, key, slot, value);
        self.keep(next);
        let id = self.int(next.id.0 as i32);
        self.store(Access::SHAPE, object, id);
        self.learn(|known| known.learn_shape(KnownShape { object, shape: next.id, stable: false }));
    }

    fn call_accessor(&mut self, action: Action, cell: Gc<PropertyCell>, this: NodeId, arguments: &[NodeId]) -> NodeId {
        self.keep(cell);
        self.assume(cell.contents.get());
        let function = self.constant(action.accessor_function().expect("the action calls an accessor"));
        let frequency = self.frame().frequency;
        self.call(function, Invocation { this, arguments, new_target: self.undefined(), frequency })
    }

    fn call_getter_of(&mut self, accessor: NodeId, this: NodeId) -> NodeId {
        const GETTER: Access = Access::new(Accessor::GETTER_OFFSET, Width::Tagged, Class::IMMUTABLE);
        let getter = match self.known_cell(accessor).and_then(Value::cast::<Accessor>) {
            Some(accessor) => self.constant(accessor.getter()),
            None => self.load(GETTER, accessor, Type::FUNCTION | Type::UNDEFINED),
        };
        self.require_type(getter, Type::FUNCTION);
        let call = Invocation { this, arguments: &[], new_target: self.undefined(), frequency: self.frame().frequency };
        self.if_reachable(|b| b.call(getter, call))
    }

    pub fn get_prototype(&mut self, object: NodeId) -> NodeId {
        let generic = |b: &mut Self| b.helper(Helper::GetPrototype, &[object]);
        let Some(known) = self.known(object).and_then(Value::as_object) else { return generic(self) };
        let shape = known.shape(self.vm);
        let fast = |b: &mut Self| {
            b.require_shape(object, shape.id);
            b.constant(shape.prototype().map_or(Value::NULL, Value::from))
        };
        self.speculate(false, fast, generic)
    }
}
