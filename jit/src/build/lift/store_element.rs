//! Keyed stores, and adding to arrays.

use upshift_ignition::bytecode::PropertySiteId;
use upshift_vm::ic::{self, PropertySite, SiteFlags};
use upshift_vm::{ElementsKind, JsArray, Kind, Value};

use crate::build::Builder;
use crate::build::guards::{Indexed, Receiver};
use crate::helpers::Helper;
use crate::ir::{Access, Class, Compare, IntOp, NodeId, Op, Reason, Type};

/// The kinds of elements, holes aside.
const ALL_KINDS: [ElementsKind; 3] = [ElementsKind::VALUES, ElementsKind::INT32, ElementsKind::DOUBLE];

impl Builder<'_> {
    pub fn set_keyed(&mut self, target: NodeId, key: NodeId, value: NodeId, site: PropertySiteId) {
        let Some(site) = self.property_site(site) else { return };
        let element = |b: &mut Self, indexed: Indexed, index| {
            let target = indexed.node();
            match indexed.receiver() {
                Receiver::Array => b.store_array_element(site, target, index, value),
                Receiver::Object => b.store_object_element(site, target, index, value),
                Receiver::TypedArray(kind) => b.store_typed_element(site, kind, target, index, value),
                Receiver::String => _ = b.give_up(Reason::WrongType),
            }
            value
        };
        self.access_keyed(site, [target, key, value], element, |b| {
            let address = b.address(site);
            b.helper(Helper::SetKeyed, &[address, target, key, value]);
            value
        });
    }

    fn store_object_element(&mut self, site: &PropertySite, object: NodeId, index: NodeId, value: NodeId) {
        // An object that has room for elements is extensible, and no watch minds its getting more.
        let fills_hole = |b: &mut Self| {
            b.require_plain_table(object);
            let elements = b.load(Access::ELEMENTS, object, Type::INTERNAL);
            let capacity = b.load_int(Access::CAPACITY, elements);
            b.require_ints(index, Compare::Below, capacity, Reason::OutOfBounds);
            value
        };
        let overwrites = |b: &mut Self| {
            b.load_present_element(object, index);
            value
        };
        if site.flags().contains(SiteFlags::MISSING_ELEMENT) {
            self.attempt(overwrites, fills_hole);
        } else {
            overwrites(self);
        }
        self.write_element(object, index, value);
    }

    fn write_element(&mut self, object: NodeId, index: NodeId, value: NodeId) {
        let elements = self.load(Access::ELEMENTS, object, Type::INTERNAL);
        self.emit(Op::Store(Access::ELEMENT), &[value, elements, index]);
    }

    fn store_typed_element(&mut self, site: &PropertySite, kind: Kind, array: NodeId, index: NodeId, value: NodeId) {
        let is_wide = site.flags().contains(SiteFlags::WIDE_VALUE) || self.ty(value).is(Type::NUMBER);
        let number = if is_wide { value } else { self.require_int32(value) };
        let element = self.encode_element(kind, number);
        let store = |b: &mut Self| {
            let (access, data, index) = b.require_typed_element(kind, array, index);
            b.emit(Op::Store(access), &[element, data, index]);
            value
        };
        if site.flags().contains(SiteFlags::MISSING_ELEMENT) {
            self.attempt(store, |_| value)
        } else {
            store(self)
        };
    }

    fn store_array_element(&mut self, site: &PropertySite, array: NodeId, index: NodeId, value: NodeId) {
        let was_seen = |kind: &ElementsKind| site.array_kinds().any(|seen| seen & ElementsKind::VALUES == *kind);
        let mut kinds: Vec<_> = ALL_KINDS.into_iter().filter(was_seen).collect();
        let may_change_kind = kinds.len() > 1;
        let mut value = value;
        let ty = self.ty(value);
        // Arrays of int32s have become ones of doubles here. The next had better do so at once than have each store ask.
        if kinds == [ElementsKind::INT32, ElementsKind::DOUBLE] && ty.is(Type::NUMBER) && ty != Type::INT32 {
            kinds.remove(0);
            value = self.emit(Op::BoxDouble, &[value]);
        }
        let adds = site.flags().contains(SiteFlags::MISSING_ELEMENT);
        let overwrite = |b: &mut Self| {
            let seen = site.array_kinds().collect::<ElementsKind>();
            let allowed = if adds { ElementsKind::HOLEY } else { seen & (ElementsKind::HOLEY | ElementsKind::SEALED) };
            let element = b.require_fits(array, value, &kinds, allowed);
            if adds || !allowed.contains(ElementsKind::HOLEY) {
                b.require_below_dense_length(array, index);
            } else {
                b.load_present_element(array, index);
            }
            b.write_element(array, index, element);
            value
        };
        if adds && site.access != ic::Access::Define {
            self.require_no_inherited_elements(array);
        }
        // Otherwise it only fills the holes of an array that was made with its length.
        if adds && (site.flags().contains(SiteFlags::LENGTHENS) || self.exits() > 0) {
            self.put_element(array, index, value, &kinds);
        } else if may_change_kind {
            // The store may be what changes the kind. In a loop that is mostly the first, and the others are better off
            // without a helper that would make them load the array's fields again.
            let may_widen = !self.stance.peels_loops || !self.is_past_first_round() || self.exits() > 0;
            self.speculate(may_widen, overwrite, |b| {
                if !adds {
                    b.load_present_element(array, index);
                }
                b.put_element_slowly(array, index, value)
            });
        } else {
            overwrite(self);
        }
    }

    /// `value` as the array stores it, if the array is of one of the `kinds` and need not widen for it.
    fn require_fits(&mut self, array: NodeId, value: NodeId, kinds: &[ElementsKind], allowed: ElementsKind) -> NodeId {
        let mut arms = Vec::new();
        let may_be_number = self.ty(value).intersects(Type::NUMBER);
        for &kind in kinds.iter().filter(|kind| may_be_number || kind.contains(ElementsKind::ANY)) {
            let has_kind = self.has_elements_kind(array, !allowed, kind);
            let other = match kinds {
                [_] => {
                    self.require(has_kind, Reason::WrongElementsKind);
                    None
                }
                _ => self.branch(has_kind, true),
            };
            arms.extend(self.build_arm(|b| b.require_element(kind, value)));
            self.flow = other;
        }
        self.give_up(Reason::WrongElementsKind);
        self.join(arms)
    }

    /// `value` as an array of that kind stores it.
    pub fn require_element(&mut self, kind: ElementsKind, value: NodeId) -> NodeId {
        if kind.contains(ElementsKind::ANY) {
            value
        } else if kind.is_double() {
            self.require_type(value, Type::NUMBER);
            self.emit(Op::BoxDouble, &[value])
        } else {
            self.require_int32(value)
        }
    }

    /// Stores an element that may be new, in an array that inherits none.
    fn put_element(&mut self, array: NodeId, index: NodeId, value: NodeId, kinds: &[ElementsKind]) {
        let fast = |b: &mut Self| {
            let element = b.require_fits(array, value, kinds, ElementsKind::HOLEY);
            let length = b.load_int(Access::ARRAY_LENGTH, array);
            let elements = b.load(Access::ELEMENTS, array, Type::INTERNAL);
            let is_inside = b.emit(Op::IntCompare(Compare::Below), &[index, length]);
            let lengthen = |b: &mut Self| {
                b.require_ints(index, Compare::Equal, length, Reason::OutOfBounds);
                let capacity = b.load_int(Access::CAPACITY, elements);
                let one = b.int(1);
                b.require_ints(index, Compare::Below, capacity, Reason::OutOfBounds);

                let longer = b.emit(Op::Int(IntOp::Add), &[length, one]);
                b.store(Access::ARRAY_LENGTH, array, longer);
                elements
            };
            b.choose(is_inside, |_| elements, lengthen);
            b.emit(Op::Store(Access::ELEMENT), &[element, elements, index]);
            value
        };
        let first = |b: &mut Self| b.put_first_element(array, index, value);
        self.attempt(fast, |b| b.attempt(first, |b| b.put_element_slowly(array, index, value)));
    }

    /// Most arrays stay short, so they never need the helper that makes one grow. An empty one takes the value's kind.
    fn put_first_element(&mut self, array: NodeId, index: NodeId, value: NodeId) -> NodeId {
        let [zero, one] = [0, 1].map(|int| self.int(int));
        let elements = self.load(Access::ELEMENTS, array, Type::INTERNAL);
        let none = self.constant(self.vm.empty_array());
        self.require_same(elements, none, Reason::OutOfBounds);
        self.require_ints(index, Compare::Equal, zero, Reason::OutOfBounds);
        self.require_elements_kind(array, !ElementsKind::VALUES, ElementsKind::empty());
        let as_kind = |kind: ElementsKind| {
            move |b: &mut Self| {
                let element = b.require_element(kind, value);
                let kind = b.int(kind.bits().into());
                b.store(Access::ELEMENTS_KIND, array, kind);
                element
            }
        };
        let as_number = |b: &mut Self| b.attempt(as_kind(ElementsKind::INT32), as_kind(ElementsKind::DOUBLE));
        let is_number = self.is(value, Type::NUMBER);
        let mut values = [self.constant(Value::HOLE); JsArray::FIRST_CAPACITY];
        values[0] = self.choose(is_number, as_number, as_kind(ElementsKind::VALUES));
        let elements = self.allocate_values(&values);
        self.store(Access::ELEMENTS, array, elements);
        self.store(Access::ARRAY_LENGTH, array, one);
        value
    }

    fn put_element_slowly(&mut self, array: NodeId, index: NodeId, value: NodeId) -> NodeId {
        self.mark_cold();
        self.require_done(|b| b.helper(Helper::TryStoreElement, &[array, index, value]));
        value
    }

    /// Adds to the end of an array that inherits no elements, and returns the new length.
    pub fn push(&mut self, array: NodeId, value: NodeId) -> NodeId {
        let length = self.load_int(Access::ARRAY_LENGTH, array);
        let one = self.int(1);
        self.lengthened_arrays.insert(array);
        self.put_element(array, length, value, &ALL_KINDS);
        self.emit(Op::Int(IntOp::Add), &[length, one])
    }

    /// Likewise for several values, if the array has room for them and need not widen.
    pub fn push_all(&mut self, array: NodeId, values: &[NodeId]) -> NodeId {
        self.require_no_inherited_elements(array);
        self.lengthened_arrays.insert(array);
        let fitted = |&value: &NodeId| self.require_fits(array, value, &ALL_KINDS, ElementsKind::HOLEY);
        let fitted: Vec<_> = values.iter().map(fitted).collect();
        let length = self.load_int(Access::ARRAY_LENGTH, array);
        let count = self.int(values.len() as i32);
        let longer = self.emit(Op::Int(IntOp::Add), &[length, count]);
        let elements = self.load(Access::ELEMENTS, array, Type::INTERNAL);
        let capacity = self.load_int(Access::CAPACITY, elements);
        self.require_ints(longer, Compare::BelowOrEqual, capacity, Reason::OutOfBounds);
        for (nth, element) in fitted.into_iter().enumerate() {
            self.emit(Op::Store(Access::value(nth, Class::ELEMENT)), &[element, elements, length]);
        }
        self.store(Access::ARRAY_LENGTH, array, longer);
        longer
    }

    pub fn append_element(&mut self, array: NodeId, value: NodeId) {
        let fast = |b: &mut Self| {
            let is_hole = b.is(value, Type::HOLE);
            b.require_that(is_hole, false, Reason::Hole);
            b.push(array, value);
            value
        };
        self.speculate(self.ty(value) == Type::HOLE, fast, |b| {
            b.helper(Helper::AppendElement, &[array, value]);
            value
        });
    }
}
