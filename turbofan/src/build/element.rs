//! Keyed loads, and the checks that all keyed accesses share.

use upshift_ignition::bytecode::PropertySiteId;
use upshift_vm::ic::{PropertySite, SiteFlags};
use upshift_vm::typed_array::FixedViews;
use upshift_vm::{CommonShape, ElementsKind, Kind, PropertyKey, Protector, ShapeId, Value};

use super::Builder;
use crate::helpers::Helper;
use crate::ir::{Access, Class, Compare, IntOp, NodeId, Op, Reason, Type, Width};

/// What a keyed site has taken elements from.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Receiver {
    Array,
    /// Any object with dense elements.
    Object,
    TypedArray(Kind),
    String,
}

impl Builder<'_> {
    pub(super) fn get_keyed(&mut self, target: NodeId, key: NodeId, site: PropertySiteId) -> NodeId {
        let Some(site) = self.property_site(site) else { return key };
        if let Some(argument) = self.argument_at(target, key, site) {
            return argument;
        }
        let address = self.address(site);
        let element = |b: &mut Self, receiver, index| b.load_element(site, receiver, target, index);
        self.access_keyed(site, [target, key, target], element, |b| {
            b.load_through_cache(site, target, key, |b| b.helper(Helper::GetKeyed, &[address, target, key]))
        })
    }

    pub(super) fn has_keyed(&mut self, target: NodeId, key: NodeId, site: PropertySiteId) -> NodeId {
        let Some(site) = self.property_site(site) else { return key };
        let address = self.address(site);
        let element = |b: &mut Self, receiver, index| {
            if matches!(receiver, Receiver::Array | Receiver::Object) {
                b.load_present_element(target, index);
            } else {
                b.give_up(Reason::WrongType);
            }
            b.graph.boolean(true)
        };
        let generic = |b: &mut Self| b.helper(Helper::HasKeyed, &[address, target, key]);
        if site.flags().contains(SiteFlags::MISSING_ELEMENT) || site.other_kinds().any(Kind::is_typed_array) {
            return generic(self);
        }
        self.access_keyed(site, [target, key, target], element, generic)
    }

    /// Builds an `element` access for each kind of receiver that the site has seen, or the access to its one name.
    pub(super) fn access_keyed(
        &mut self,
        site: &PropertySite,
        [target, key, value]: [NodeId; 3],
        element: impl Fn(&mut Self, Receiver, NodeId) -> NodeId,
        generic: impl FnOnce(&mut Self) -> NodeId,
    ) -> NodeId {
        let (receivers, flags) = (self.receivers(site, target), site.flags());
        let only_name = site.key().filter(|_| receivers.is_empty() && !flags.contains(SiteFlags::MEGAMORPHIC));
        let name = self.known_cell(key).and_then(PropertyKey::from_name).or(only_name);
        let plan = name.map(|name| (self.plan(site, target, name), name));
        if let Some((plan, name)) = plan.filter(|(plan, _)| !plan.cases.is_empty()) {
            let name = self.constant(name.word());
            let fast = |b: &mut Self| {
                b.require_same(key, name, Reason::WrongKey);
                b.access_named(&plan, target, value)
            };
            return self.speculate(plan.is_partial || flags.contains(SiteFlags::SLOW_ELEMENT), fast, generic);
        }
        let Some((&last, others)) = receivers.split_last() else { return generic(self) };
        let fast = |b: &mut Self| {
            let index = if flags.contains(SiteFlags::DOUBLE_KEY) { b.require_whole(key) } else { b.require_int32(key) };
            let mut arms = Vec::new();
            for &receiver in others {
                let outer = b.fallback.replace(Vec::new());
                b.require_receiver(target, receiver);
                let failures = std::mem::replace(&mut b.fallback, outer).unwrap_or_default();
                arms.extend(b.build_arm(|b| element(b, receiver, index)));
                b.merge(failures, &[]);
            }
            b.require_receiver(target, last);
            arms.extend(b.build_arm(|b| element(b, last, index)));
            b.join(arms)
        };
        let misses_in_object = flags.contains(SiteFlags::MISSING_ELEMENT) && receivers.contains(&Receiver::Object);
        self.speculate(
            flags.intersects(SiteFlags::NAMED_KEY | SiteFlags::SLOW_ELEMENT) || misses_in_object,
            fast,
            generic,
        )
    }

    fn receivers(&self, site: &PropertySite, target: NodeId) -> Vec<Receiver> {
        let of_kind = |kind: Kind| match kind {
            Kind::Array => Receiver::Array,
            _ if kind.is_string() => Receiver::String,
            _ if kind.is_typed_array() => Receiver::TypedArray(kind),
            _ => Receiver::Object,
        };
        let arrays = site.array_kinds().next().map(|_| Receiver::Array);
        let mut receivers: Vec<_> = arrays.into_iter().chain(site.other_kinds().map(of_kind)).collect();
        // The test for any object comes last.
        receivers.sort_by_key(|&receiver| receiver == Receiver::Object);
        receivers.dedup();
        match self.known(target).and_then(Value::kind).map(of_kind) {
            Some(known) if receivers.contains(&known) => vec![known],
            _ => receivers,
        }
    }

    fn require_receiver(&mut self, target: NodeId, receiver: Receiver) {
        match receiver {
            Receiver::Array => self.require_type(target, Type::ARRAY),
            Receiver::Object => self.require_type(target, Type::OTHER_OBJECT | Type::FUNCTION),
            Receiver::String => self.require_type(target, Type::STRING),
            Receiver::TypedArray(kind) if self.known(target).and_then(Value::kind) == Some(kind) => {}
            Receiver::TypedArray(kind) => self.require_kind(target, kind),
        }
    }

    pub(super) fn require_kind(&mut self, value: NodeId, kind: Kind) {
        self.require_type(value, Type::CELL);
        let (actual, kind) = (self.load_int(Access::KIND, value), self.int(kind as i32));
        self.require_ints(actual, Compare::Equal, kind, Reason::WrongType);
    }

    pub(super) fn load_element(
        &mut self,
        site: &PropertySite,
        receiver: Receiver,
        target: NodeId,
        index: NodeId,
    ) -> NodeId {
        let may_miss = site.flags().contains(SiteFlags::MISSING_ELEMENT);
        match receiver {
            Receiver::Array if may_miss => self.attempt(
                |b| b.load_present_element(target, index),
                |b| {
                    b.require_no_inherited_elements(target);
                    b.require_elements_kind(target, ElementsKind::SPARSE, ElementsKind::empty());
                    b.require_not_negative(index, Reason::OutOfBounds);
                    b.undefined()
                },
            ),
            Receiver::Array => self.load_array_element(site, target, index),
            Receiver::Object => self.load_present_element(target, index),
            Receiver::String => {
                let unit = self.char_code_at(target, index);
                self.char_string(unit)
            }
            Receiver::TypedArray(kind) => {
                let load = |b: &mut Self| {
                    let (access, data, index) = b.require_typed_element(kind, target, index);
                    let element = b.emit_typed(Op::Load(access), &[data, index], access.width.element_type());
                    match kind {
                        Kind::Uint32Array => {
                            b.uint32(element, may_miss || site.flags().contains(SiteFlags::WIDE_VALUE))
                        }
                        _ => element,
                    }
                };
                if may_miss { self.attempt(load, Self::undefined) } else { load(self) }
            }
        }
    }

    /// Where the site has seen only numbers of one kind, a check of the kind tells the element's type.
    fn load_array_element(&mut self, site: &PropertySite, array: NodeId, index: NodeId) -> NodeId {
        let widest: ElementsKind = site.array_kinds().collect();
        let values = widest & ElementsKind::VALUES;
        if widest.contains(ElementsKind::ANY) || site.array_kinds().any(|kind| kind & ElementsKind::VALUES != values) {
            return self.load_present_element(array, index);
        }
        self.require_elements_kind(array, !(widest & ElementsKind::HOLEY), values);
        let length = self.load_int(Access::ARRAY_LENGTH, array);
        self.require_ints(index, Compare::Below, length, Reason::OutOfBounds);
        let elements = self.load(Access::ELEMENTS, array, Type::INTERNAL);
        let ty = if values.is_double() { Type::DOUBLE } else { Type::INT32 };
        let holes = if widest.contains(ElementsKind::HOLEY) { Type::HOLE } else { Type::empty() };
        let element = self.emit_typed(Op::Load(Access::ELEMENT), &[elements, index], ty | holes);
        self.require_present(element, ty)
    }

    /// An element of any object. A sparse object's table has no capacity, so it needs no check of its own.
    pub(super) fn load_present_element(&mut self, object: NodeId, index: NodeId) -> NodeId {
        let elements = self.load(Access::ELEMENTS, object, Type::INTERNAL);
        let capacity = self.load_int(Access::CAPACITY, elements);
        self.require_ints(index, Compare::Below, capacity, Reason::OutOfBounds);
        let element = self.emit_typed(Op::Load(Access::ELEMENT), &[elements, index], Type::VALUE | Type::HOLE);
        self.require_present(element, Type::VALUE)
    }

    fn require_present(&mut self, element: NodeId, ty: Type) -> NodeId {
        let is_hole = self.is(element, Type::HOLE);
        self.require_that(is_hole, false, Reason::Hole);
        self.emit_typed(Op::Refine, &[element], ty)
    }

    /// Whether the bits of an array's elements kind that are in `mask` are as `expected`.
    pub(super) fn has_elements_kind(&mut self, array: NodeId, mask: ElementsKind, expected: ElementsKind) -> NodeId {
        let mut kind = self.load_int(Access::ELEMENTS_KIND, array);
        if mask != ElementsKind::all() {
            let mask = self.int(mask.bits().into());
            kind = self.emit(Op::Int(IntOp::And), &[kind, mask]);
        }
        let expected = self.int(expected.bits().into());
        self.emit(Op::IntCompare(Compare::Equal), &[kind, expected])
    }

    pub(super) fn require_elements_kind(&mut self, array: NodeId, mask: ElementsKind, expected: ElementsKind) {
        let has_kind = self.has_elements_kind(array, mask, expected);
        self.require(has_kind, Reason::WrongElementsKind);
    }

    pub(super) fn initial_array_shape(&self) -> ShapeId {
        self.body().owner.realm.common_shape(self.vm, CommonShape::Array).id
    }

    pub(super) fn require_no_inherited_elements(&mut self, array: NodeId) {
        if self.assume_protector(Protector::NoInheritedElements) {
            self.require_shape(array, self.initial_array_shape());
        } else {
            self.give_up(Reason::Hole);
        }
    }

    /// A constant typed array's address and length, as long as no buffer is detached or resized.
    fn fixed_view(&mut self, array: NodeId) -> Option<(usize, usize)> {
        let (view, views) = (self.known(array)?.as_typed_array()?, self.vm.state::<FixedViews>());
        (!views.broken.get()).then(|| {
            self.assume(views.watch.get());
            (view.data.data.get() as usize, view.length.get())
        })
    }

    pub(super) fn typed_array_length(&mut self, array: NodeId) -> NodeId {
        if let Some((_, length)) = self.fixed_view(array) {
            return self.constant(length);
        }
        let (length, limit) = (self.load(Access::VIEW_LENGTH, array, Type::WORD), self.word(i32::MAX as usize));
        let fits = self.emit(Op::WordCompare(Compare::BelowOrEqual), &[length, limit]);
        self.require(fits, Reason::Overflow);
        self.load_int(Access { width: Width::I32, ..Access::VIEW_LENGTH }, array)
    }

    /// Checks the bounds, and returns the access with its base and index. Nothing may allocate before it is used.
    pub(super) fn require_typed_element(
        &mut self,
        kind: Kind,
        array: NodeId,
        index: NodeId,
    ) -> (Access, NodeId, NodeId) {
        let width = Width::of_typed_array(kind).expect("sites learn no other kind");
        let access = Access::new(0, width, Class::VIEW_ELEMENT);
        if let Some((data, length)) = self.fixed_view(array) {
            let length = self.int(length.min(1 << 31) as i32);
            self.require_ints(index, Compare::Below, length, Reason::OutOfBounds);
            return (access, self.word(data), index);
        }
        let (index, length) = (self.emit(Op::Int32ToWord, &[index]), self.load(Access::VIEW_LENGTH, array, Type::WORD));
        let in_bounds = self.emit(Op::WordCompare(Compare::Below), &[index, length]);
        self.require(in_bounds, Reason::OutOfBounds);
        (access, self.load(Access::VIEW_DATA, array, Type::WORD), index)
    }
}
