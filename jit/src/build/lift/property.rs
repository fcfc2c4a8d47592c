//! Named properties: each case of an inline cache becomes a shape check and the access itself.

use upshift_ignition::bytecode::PropertySiteId;
use upshift_vm::ic::{self, Action, PropertySite};
use upshift_vm::{Accessor, FieldInfo, Gc, Object, PropertyCell, PropertyKey, Shape, ShapeId, Slot, Value};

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
                b.access_through_cache(site, [target, key, receiver], |b| match site.access {
                    ic::Access::Enumerate => b.helper(Helper::ForInPrepare, &[address, target]),
                    _ => b.helper(Helper::GetNamed, &[address, target, receiver]),
                })
            },
        )
    }

    pub fn set_named(&mut self, target: NodeId, value: NodeId, site: PropertySiteId) {
        let Some(site) = self.property_site(site) else { return };
        let key = site.key().expect("the site is named");
        let plan = self.plan(site, key, target, target);

        self.speculate_on(
            &plan,
            |b| b.access_named(&plan, value),
            |b| {
                let key = b.constant(key.word());
                let address = b.address(site);
                b.access_through_cache(site, [target, key, value], |b| {
                    b.helper(Helper::SetNamed, &[address, target, value]);
                    value
                })
            },
        );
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
                let getter = self.require_own_accessor(&matched, slot, cell, Accessor::GETTER_OFFSET);
                self.call_as_accessor(getter, value, &[])
            }
            Action::CallFieldSetter { slot, cell } => {
                let setter = self.require_own_accessor(&matched, slot, cell, Accessor::SETTER_OFFSET);
                self.call_as_accessor(setter, target, &[value]);
                value
            }
            Action::LoadBinding { cell, index } => {
                let cell = self.constant(cell);
                self.load(Access::context_slot(index - 1), cell, Type::VALUE)
            }
            Action::Clone => {
                self.require_no_elements(target);
                self.clone_fields(target, self.vm.shape(case.shape))
            }
            Action::Keys(keys) => {
                self.require_no_elements(target);
                self.constant(keys)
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
            Action::FunctionLength
            | Action::FunctionName
            | Action::SetArrayLength
            | Action::ProxyGet
            | Action::Generic => {
                unreachable!("a plan has no such case")
            }
        }
    }

    /// The cell that holds the field, and its place there.
    pub fn field(&mut self, object: NodeId, key: PropertyKey, slot: Slot) -> (NodeId, Access) {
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
            self.reserve_field(object, index.into());
        }
        self.store_field(object, key, slot, value);
        self.keep(next);
        let id = self.int(next.id.0 as i32);
        self.store(Access::SHAPE, object, id);
        self.learn(|known| known.learn_shape(KnownShape { object, shape: next.id, stable: false }));
    }

    /// Makes the property array, whose earlier fields are in use, long enough for `index`.
    fn reserve_field(&mut self, object: NodeId, index: usize) {
        const MAX_COPIED: usize = 10;
        let properties = self.load(Access::PROPERTIES, object, Type::INTERNAL);
        let capacity = self.load_int(Access::CAPACITY, properties);
        // An array that has no fields is mostly the empty one, which lacks even the identity hash.
        let full = if index == 1 { 0 } else { index };
        let grow_in_line = |b: &mut Self| {
            let load = |nth| b.emit(Op::LoadAnyField(Slot::OutOfLine(nth as u16)), &[properties]);
            let mut values: Vec<_> = (0..full).map(load).collect();
            values.resize(Object::next_capacity(full), b.undefined());
            let longer = b.allocate_values(&values);
            b.store(Access::PROPERTIES, object, longer);
            object
        };
        let grow_if_full = |b: &mut Self| {
            let index = b.int(index as i32);
            let has_room = b.emit(Op::IntCompare(Compare::Less), &[index, capacity]);
            let grow = |b: &mut Self| {
                b.mark_cold();
                b.helper(Helper::GrowProperties, &[object]);
                object
            };
            b.choose(has_room, |_| object, grow)
        };
        let usual_lengths = std::iter::successors(Some(0), |&length| Some(Object::next_capacity(length)));
        if usual_lengths.take_while(|&length| length <= MAX_COPIED).any(|length| length == full) {
            let full = self.int(full as i32);
            let is_full = self.emit(Op::IntCompare(Compare::Equal), &[capacity, full]);
            self.choose(is_full, grow_in_line, grow_if_full);
        } else {
            grow_if_full(self);
        }
    }

    fn require_no_elements(&mut self, object: NodeId) {
        let elements = self.load(Access::ELEMENTS, object, Type::INTERNAL);
        let none = self.constant(self.vm.empty_array());
        self.require_same(elements, none, Reason::WrongElementsKind);
    }

    fn clone_fields(&mut self, object: NodeId, shape: Gc<Shape>) -> NodeId {
        let mut inside = Vec::new();
        let mut outside = vec![self.undefined()];
        for FieldInfo { key, slot, cell, .. } in shape.fields() {
            let ty = self.field_type(Action::LoadField { slot, cell });
            let (holder, access) = self.field(object, key, slot);
            let value = self.load(access, holder, ty);
            if matches!(slot, Slot::InObject(_)) { &mut inside } else { &mut outside }.push(value);
        }
        // A copy is often given one more.
        outside.push(self.undefined());
        let properties = self.allocate_values(if inside.len() < shape.field_count() { &outside } else { &[] });
        let elements = self.allocate_values(&[]);
        self.allocate_with_stores(shape, [properties, elements], &inside)
    }

    fn call_accessor(&mut self, action: Action, cell: Gc<PropertyCell>, this: NodeId, arguments: &[NodeId]) -> NodeId {
        self.keep(cell);
        self.assume(cell.contents.get());
        let function = self.constant(action.accessor_function().expect("the action calls an accessor"));
        self.call_as_accessor(function, this, arguments)
    }

    fn call_as_accessor(&mut self, function: NodeId, this: NodeId, arguments: &[NodeId]) -> NodeId {
        let call = Invocation { this, arguments, new_target: self.undefined(), frequency: self.frame().frequency };
        self.if_reachable(|b| b.call(function, call))
    }

    /// The function at `offset` in the accessor that a field holds.
    fn require_own_accessor(
        &mut self,
        matched: &Matched<'_>,
        slot: Slot,
        cell: Gc<PropertyCell>,
        offset: usize,
    ) -> NodeId {
        let target = matched.target();
        let constant =
            if let [case] = matched.cases() { self.constant_field(target, case.shape, slot, cell) } else { None };
        let accessor = constant.unwrap_or_else(|| {
            let (holder, access) = self.field(target, matched.key(), slot);
            self.load(access, holder, Type::INTERNAL)
        });
        let function =
            self.load(Access::new(offset, Width::Tagged, Class::IMMUTABLE), accessor, Type::FUNCTION | Type::UNDEFINED);
        self.require_type(function, Type::FUNCTION);
        function
    }

    pub fn get_prototype(&mut self, object: NodeId) -> NodeId {
        let generic = |b: &mut Self| b.emit(Op::PrototypeOf, &[object]);
        let Some(known) = self.known(object).and_then(Value::as_object) else { return generic(self) };
        let shape = known.shape(self.vm);
        let fast = |b: &mut Self| {
            b.require_shape(object, shape.id);
            b.constant(shape.prototype().map_or(Value::NULL, Value::from))
        };
        self.speculate(false, fast, generic)
    }
}
