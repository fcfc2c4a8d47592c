//! Keyed loads, and the checks that all keyed accesses share.

use upshift_ignition::bytecode::PropertySiteId;
use upshift_vm::ic::{self, PropertySite, SiteFlags};
use upshift_vm::{CommonShape, ElementsKind, Intrinsic, Kind, PropertyKey, Protector, ShapeFlags, ShapeId, Tier};

use crate::build::Builder;
use crate::build::guards::{Indexed, Receiver};
use crate::helpers::Helper;
use crate::ir::{Access, Class, Compare, IntOp, NodeId, Op, Reason, Type, Width};

impl Builder<'_> {
    pub fn get_keyed(&mut self, target: NodeId, key: NodeId, site: PropertySiteId) -> NodeId {
        let Some(site) = self.property_site(site) else { return key };
        if let Some(argument) = self.argument_at(target, key, site) {
            return argument;
        }
        let element = |b: &mut Self, indexed, index| b.load_element(site, indexed, index);
        let generic = |b: &mut Self| {
            let address = b.address(site);
            b.helper(Helper::GetKeyed, &[address, target, key])
        };
        let in_general = |b: &mut Self| b.access_keyed(site, [target, key, target], element, generic);
        match self.for_in_keys.get(&key).copied().filter(|_| site.access == ic::Access::Get) {
            Some(listed) => self.attempt(|b| b.require_listed_field(target, listed), in_general),
            None => in_general(self),
        }
    }

    pub fn has_keyed(&mut self, target: NodeId, key: NodeId, site: PropertySiteId) -> NodeId {
        let Some(site) = self.property_site(site) else { return key };
        let address = self.address(site);
        let element = |b: &mut Self, indexed: Indexed, index| {
            if matches!(indexed.receiver(), Receiver::Array | Receiver::Object) {
                b.load_present_element(indexed.node(), index);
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
    pub fn access_keyed(
        &mut self,
        site: &PropertySite,
        [target, key, value]: [NodeId; 3],
        element: impl Fn(&mut Self, Indexed, NodeId) -> NodeId,
        generic: impl FnOnce(&mut Self) -> NodeId,
    ) -> NodeId {
        let receivers = self.receivers(site, target);
        let flags = site.flags();
        // The cache of keys may have lost any string.
        let looks_up = flags.contains(SiteFlags::STRING_KEY);
        let key = if looks_up { self.as_key(key, !receivers.is_empty()) } else { key };
        let generic = |b: &mut Self| b.access_through_cache(site, [target, key, value], generic);
        let only_name = site.key().filter(|_| receivers.is_empty() && !flags.contains(SiteFlags::MEGAMORPHIC));
        let name = self.known_cell(key).and_then(PropertyKey::from_name).or(only_name);
        let plan = name.map(|name| (self.plan(site, name, target, target), name));
        if let Some((plan, name)) = plan.filter(|(plan, _)| !plan.is_empty()) {
            let name = self.constant(name.word());
            let fast = |b: &mut Self| {
                b.require_same(key, name, Reason::WrongKey);
                b.access_named(&plan, value)
            };
            return self.speculate(
                plan.is_partial || looks_up || flags.contains(SiteFlags::SLOW_ELEMENT),
                fast,
                generic,
            );
        }
        if receivers.is_empty() {
            return generic(self);
        }
        let fast = |b: &mut Self| {
            let index = if flags.contains(SiteFlags::DOUBLE_KEY) { b.require_whole(key) } else { b.require_int32(key) };
            b.for_each_receiver(&receivers, |b, indexed| element(b, indexed, index))
        };
        let misses_in_object = flags.contains(SiteFlags::MISSING_ELEMENT) && receivers.has_plain_objects();
        let is_mixed = flags.intersects(SiteFlags::NAMED_KEY | SiteFlags::SLOW_ELEMENT | SiteFlags::STRING_KEY);
        self.speculate(is_mixed || misses_in_object, fast, generic)
    }

    pub fn load_element(&mut self, site: &PropertySite, indexed: Indexed, index: NodeId) -> NodeId {
        let target = indexed.node();
        let may_miss = site.flags().contains(SiteFlags::MISSING_ELEMENT);
        match indexed.receiver() {
            Receiver::Array if may_miss => self.attempt(
                |b| b.load_present_element(target, index),
                |b| {
                    b.require_no_inherited_elements(target);
                    b.require_elements_kind(target, ElementsKind::INDIRECT, ElementsKind::empty());
                    b.require_not_negative(index, Reason::OutOfBounds);
                    b.undefined()
                },
            ),
            Receiver::Array => self.load_array_element(site, target, index),
            Receiver::Object if may_miss => self.attempt(
                |b| b.load_present_element(target, index),
                |b| {
                    b.require_plain_table(target);
                    b.require_not_negative(index, Reason::OutOfBounds);
                    b.undefined()
                },
            ),
            Receiver::Object => self.load_present_element(target, index),
            Receiver::String => self.string_element(target, index, may_miss),
            Receiver::TypedArray(kind) => {
                let may_be_wide = may_miss || site.flags().contains(SiteFlags::WIDE_VALUE);
                let load = |b: &mut Self| b.load_typed_element(kind, target, index, may_be_wide);
                if may_miss { self.attempt(load, |b| b.undefined()) } else { load(self) }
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
        self.require_elements_kind(array, !(widest - ElementsKind::VALUES), values);
        self.require_below_dense_length(array, index);
        let elements = self.load(Access::ELEMENTS, array, Type::INTERNAL);
        let ty = if values.is_double() { Type::DOUBLE } else { Type::INT32 };
        let holes = if widest.contains(ElementsKind::HOLEY) { Type::HOLE } else { Type::empty() };
        let element = self.emit_typed(Op::Load(Access::ELEMENT), &[elements, index], ty | holes);
        self.require_present(element, ty)
    }

    /// The array is known to be dense.
    pub fn require_below_dense_length(&mut self, array: NodeId, index: NodeId) {
        let length = self.load_int(Access::ARRAY_LENGTH, array);
        if self.stance.tier == Tier::TurboFan {
            self.emit(Op::KnownRange { min: 0, max: i32::MAX }, &[length]);
        }
        self.require_ints(index, Compare::Below, length, Reason::OutOfBounds);
    }

    /// An element of any object. A sparse object's table has no capacity, so it needs no check of its own.
    pub fn load_present_element(&mut self, object: NodeId, index: NodeId) -> NodeId {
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
    pub fn has_elements_kind(&mut self, array: NodeId, mask: ElementsKind, expected: ElementsKind) -> NodeId {
        let mut kind = self.load_int(Access::ELEMENTS_KIND, array);
        if mask != ElementsKind::all() {
            let mask = self.int(mask.bits().into());
            kind = self.emit(Op::Int(IntOp::And), &[kind, mask]);
        }
        let expected = self.int(expected.bits().into());
        self.emit(Op::IntCompare(Compare::Equal), &[kind, expected])
    }

    pub fn require_elements_kind(&mut self, array: NodeId, mask: ElementsKind, expected: ElementsKind) {
        let has_kind = self.has_elements_kind(array, mask, expected);
        self.require(has_kind, Reason::WrongElementsKind);
    }

    pub fn initial_array_shape(&self) -> ShapeId {
        self.body().owner.realm.common_shape(self.vm, CommonShape::Array).id
    }

    pub fn require_no_inherited_elements(&mut self, array: NodeId) {
        if self.assume_protector(Protector::NoInheritedElements) {
            self.require_plain_array(array, self.exits() > 0);
        } else {
            self.give_up(Reason::Hole);
        }
    }

    /// Requires an ordinary object that is no array, whose elements are dense, and that inherits none.
    pub fn require_plain_table(&mut self, object: NodeId) {
        if !self.assume_protector(Protector::NoInheritedElements) {
            self.give_up(Reason::Hole);
        }
        let flags = self.emit(Op::LoadFromShape(Access::SHAPE_FLAGS), &[object]);
        let mask = self.int(ShapeFlags::EXOTIC.bits().into());
        let zero = self.int(0);
        let exotic = self.emit(Op::Int(IntOp::And), &[flags, mask]);
        self.require_ints(exotic, Compare::Equal, zero, Reason::WrongShape);
        let elements = self.load(Access::ELEMENTS, object, Type::INTERNAL);
        self.require_kind(elements, Kind::ValueArray);
        let prototype = self.emit(Op::PrototypeOf, &[object]);
        let usual = self.constant(self.body().owner.realm.intrinsic(self.vm, Intrinsic::ObjectPrototype));
        let is_usual = self.emit(Op::Same, &[prototype, usual]);
        let has_none = |b: &mut Self| {
            b.require_type(prototype, Type::NULL);
            object
        };
        self.choose(is_usual, |_| object, has_none);
    }

    /// A constant typed array's address and length, as long as its buffer is not detached or resized.
    pub fn fixed_view(&mut self, array: NodeId) -> Option<(usize, usize)> {
        let view = self.known(array)?.as_typed_array()?;
        // Once there is a buffer, the elements no longer move with the array.
        self.assume(view.buffer(self.vm).stability()?);
        Some((view.data.data.get() as usize, view.length.get()))
    }

    pub fn typed_array_length(&mut self, array: NodeId) -> NodeId {
        if let Some((_, length)) = self.fixed_view(array) {
            return self.constant(length);
        }
        let length = self.load(Access::VIEW_LENGTH, array, Type::WORD);
        let limit = self.word(i32::MAX as usize);
        let fits = self.emit(Op::WordCompare(Compare::BelowOrEqual), &[length, limit]);
        self.require(fits, Reason::Overflow);
        self.load_int(Access { width: Width::I32, ..Access::VIEW_LENGTH }, array)
    }

    /// Compiled C indexes by `address >> 2`. Where a negative address is out of bounds either way, `>>>` does as well, and its
    /// result needs no extending.
    fn unsigned_index(&mut self, index: NodeId, length: usize) -> NodeId {
        match (self.graph[index].op, &self.graph[index].inputs[..]) {
            (Op::Int(IntOp::Sar), &[address, count])
                if let Some(count @ 1..=3) = self.graph.as_int(count)
                    && length <= 1 << (31 - count) =>
            {
                self.on_int(IntOp::Shr, address, count)
            }
            _ => index,
        }
    }

    /// Checks the bounds, and returns the access with its base and index. Nothing may allocate before it is used.
    pub fn require_typed_element(&mut self, kind: Kind, array: NodeId, index: NodeId) -> (Access, NodeId, NodeId) {
        let width = Width::of_typed_array(kind).expect("sites learn no other kind");
        let access = Access::new(0, width, Class::VIEW_ELEMENT);
        if let Some((data, length)) = self.fixed_view(array) {
            let known_bytes = self.graph.fixed_views.entry(data).or_default();
            *known_bytes = (length * width.bytes() as usize).max(*known_bytes);
            let index = self.unsigned_index(index, length);
            let length = self.int(length.min(1 << 31) as i32);
            self.require_ints(index, Compare::Below, length, Reason::OutOfBounds);
            return (access, self.word(data), index);
        }
        let index = self.emit(Op::Int32ToWord, &[index]);
        let length = self.load(Access::VIEW_LENGTH, array, Type::WORD);
        let in_bounds = self.emit(Op::WordCompare(Compare::Below), &[index, length]);
        self.require(in_bounds, Reason::OutOfBounds);
        (access, self.load(Access::VIEW_DATA, array, Type::WORD), index)
    }
}
