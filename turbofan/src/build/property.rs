//! Named properties: each case of an inline cache becomes a shape check and the access itself.

use upshift_ignition::bytecode::PropertySiteId;
use upshift_vm::ic::{self, Action, Case, PropertySite, SiteFlags};
use upshift_vm::{Gc, PropertyCell, PropertyKey, Shape, ShapeId, Slot, Value};

use super::Builder;
use super::flow::KnownShape;
use crate::helpers::Helper;
use crate::ir::{Access, Compare, NodeId, Op, Reason, Type, Width};

/// The fast paths of a site.
pub struct Plan {
    key: PropertyKey,
    pub cases: Vec<Case>,
    /// Some accesses have had none.
    pub is_partial: bool,
}

impl<'a> Builder<'a> {
    /// `None` if the site has never run, and the way ends here.
    pub(super) fn property_site(&mut self, id: PropertySiteId) -> Option<&'a PropertySite> {
        let site = &self.body().property_sites[id.index()];
        (!self.exit_unless(site.has_run())).then_some(site)
    }

    pub(super) fn get_named(&mut self, target: NodeId, receiver: NodeId, site: PropertySiteId) -> NodeId {
        let Some(site) = self.property_site(site) else { return target };
        if let Some(length) = self.arguments_length(target, site) {
            return length;
        }
        let (plan, address) = (self.plan(site, target, site.key().expect("the site is named")), self.address(site));
        self.speculate(
            plan.is_partial,
            |b| b.access_named(&plan, target, receiver),
            |b| {
                let key = b.constant(plan.key.word());
                b.load_through_cache(site, target, key, |b| b.helper(Helper::GetNamed, &[address, target, receiver]))
            },
        )
    }

    pub(super) fn set_named(&mut self, target: NodeId, value: NodeId, site: PropertySiteId) {
        let Some(site) = self.property_site(site) else { return };
        let (plan, address) = (self.plan(site, target, site.key().expect("the site is named")), self.address(site));
        self.speculate(
            plan.is_partial,
            |b| b.access_named(&plan, target, value),
            |b| {
                b.helper(Helper::SetNamed, &[address, target, value]);
                value
            },
        );
    }

    /// Probes the megamorphic cache, if the site uses it, before the `generic` load.
    pub(super) fn load_through_cache(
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
            let (value, missing) = (b.emit(Op::CachedLoad, &[target, key]), b.word(0));
            let missed = b.emit(Op::WordCompare(Compare::Equal), &[value, missing]);
            b.require_that(missed, false, Reason::WrongShape);
            value
        };
        self.attempt(probe, |b| {
            b.cool();
            generic(b)
        })
    }

    pub(super) fn plan(&mut self, site: &PropertySite, target: NodeId, key: PropertyKey) -> Plan {
        let mut cases = if site.key() == Some(key) { site.cases() } else { Vec::new() };
        let mut is_partial = site.flags().intersects(SiteFlags::MEGAMORPHIC | SiteFlags::UNCACHED);
        // What is known of the target here beats what the site has seen in all its callers.
        let known = self.known_cell(target);
        let shape = known.map(ShapeId::of).or_else(|| self.flow.as_ref()?.shape_of(target));
        let seen = cases.iter().find(|case| Some(case.shape) == shape && case.is_valid()).cloned();
        let planned = || match (known, site.access) {
            _ if self.exits() > 0 => None,
            (Some(known), ic::Access::Get) => Case::plan(self.vm, site.access, known, key, Value::UNDEFINED),
            _ => {
                Case::plan_for_shape(self.vm, site.access, self.vm.shape(shape.filter(|shape| shape.is_object())?), key)
            }
        };
        if let Some(case) = seen.or_else(planned) {
            (cases, is_partial) = (vec![case], false);
        }
        cases.retain(|case| {
            let is_slow = match case.action {
                Action::StoreCell(cell) => cell.is_constant(),
                action => action == Action::Generic,
            };
            is_partial |= is_slow;
            !is_slow && case.is_valid()
        });
        Plan { key, is_partial: is_partial || cases.is_empty(), cases }
    }

    /// The fast paths. `value` is what is stored, or else the receiver.
    pub(super) fn access_named(&mut self, plan: &Plan, target: NodeId, value: NodeId) -> NodeId {
        if plan.cases.is_empty() {
            return self.give_up(Reason::WrongShape);
        }
        if plan.cases.iter().all(|case| case.action == Action::ArrayLength) {
            self.require_type(target, Type::ARRAY);
            return self.perform(&[&plan.cases[0]], plan.key, target, value);
        }
        let position = self.position();
        self.expected_shapes.insert(position, plan.cases.iter().map(|case| case.shape).collect());
        if plan.cases.iter().all(|case| case.shape.is_object()) {
            let is_cell = self.is(target, Type::CELL);
            self.require(is_cell, Reason::WrongShape);
        }
        let mut groups: Vec<Vec<&Case>> = Vec::new();
        for case in &plan.cases {
            self.assumptions.extend(case.watch.clone());
            match groups.iter_mut().find(|group| have_same_code(group[0].action, case.action)) {
                Some(group) => group.push(case),
                None => groups.push(vec![case]),
            }
        }
        let (mut arms, mut left) = (Vec::new(), plan.cases.len());
        for group in groups {
            let mut matches = Vec::new();
            for case in &group {
                left -= 1;
                let others = self.test_shape(target, case.shape, left == 0);
                matches.extend(self.flow.take());
                self.merge(others, &[]);
            }
            let others = self.flow.take();
            self.merge(matches, &[]);
            arms.extend(self.build_arm(|b| b.perform(&group, plan.key, target, value)));
            self.flow = others;
        }
        self.join(arms)
    }

    /// The access for cases that have the same code.
    fn perform(&mut self, cases: &[&Case], key: PropertyKey, target: NodeId, value: NodeId) -> NodeId {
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
            let (capacity, index) = (self.load_int(Access::CAPACITY, properties), self.int(index.into()));
            let has_room = self.emit(Op::IntCompare(Compare::Less), &[index, capacity]);
            let grow = |b: &mut Self| {
                b.cool();
                b.helper(Helper::GrowProperties, &[object]);
                object
            };
            self.choose(has_room, |_| object, grow);
        }
        self.store_field(object, key, slot, value);
        self.keep(next);
        let id = self.int(next.id.0 as i32);
        self.store(Access::SHAPE, object, id);
        self.flow.iter_mut().for_each(|flow| flow.learn(KnownShape { object, shape: next.id, stable: false }));
    }

    fn call_accessor(&mut self, action: Action, cell: Gc<PropertyCell>, this: NodeId, arguments: &[NodeId]) -> NodeId {
        self.keep(cell);
        self.assume(cell.contents.get());
        let function = self.constant(action.accessor_function().expect("the action calls an accessor"));
        self.call(function, this, arguments, self.frame().frequency)
    }

    pub(super) fn get_prototype(&mut self, object: NodeId) -> NodeId {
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

/// Whether one piece of code serves both, as it does for a field that subclasses inherit.
fn have_same_code(a: Action, b: Action) -> bool {
    match (a, b) {
        (Action::LoadField { slot: a, .. }, Action::LoadField { slot: b, .. }) => a == b,
        (Action::StoreField { slot: a, cell }, Action::StoreField { slot: b, cell: other }) => {
            a == b && cell.field_type() == other.field_type()
        }
        _ => a == b,
    }
}
