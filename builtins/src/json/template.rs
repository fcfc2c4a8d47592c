//! How the objects of one shape look in JSON.
//!
//! A template has each key as it is written, with its quotes and its colon. So `stringify` copies a key in one step, and
//! `parse` recognizes one with no hashing. The engine remembers templates until the next major collection.

use super::quote::plain_end;
use rustc_hash::FxHashMap;
use std::cell::RefCell;
use upshift_vm::{
    Attributes, Field, FieldInfo, Gc, PropertyKey, Record, Shape, ShapeId, Space, Text, Trace, Tracer, Vm,
};

const MAX_LABEL_LENGTH: usize = 32;
const CACHE_SIZE: usize = 256;

/// An enumerable field whose key is a string.
pub(super) struct Member {
    pub field: FieldInfo,
    pub place: Place,
    /// `"key":`, and zeros after it.
    pub label: [u8; MAX_LABEL_LENGTH],
    /// Zero if the key is too long for a label, or is not plain Latin-1.
    pub label_length: usize,
}

impl Member {
    fn of(vm: &Vm, field: FieldInfo) -> Option<Member> {
        let key = field.key.as_string().filter(|_| field.attributes.contains(Attributes::ENUMERABLE))?;
        let mut member = Member { field, place: Place::under(vm, field.key), label: [0; _], label_length: 0 };
        if let Some(Text::Latin1(units)) = key.flat_text()
            && units.len() + 3 <= MAX_LABEL_LENGTH
            && plain_end(units, 0) == units.len()
        {
            member.label_length = units.len() + 3;
            member.label[0] = b'"';
            member.label[1..][..units.len()].copy_from_slice(units);
            member.label[1 + units.len()..][..2].copy_from_slice(b"\":");
        }
        Some(member)
    }
}

pub(super) struct Members {
    shape: Field<Gc<Shape>>,
    /// The shape keeps their keys and cells alive, and those never move.
    pub members: Box<[Member]>,
}
upshift_vm::trace_fields!(Members { shape } untraced { members });

impl Members {
    #[inline(always)]
    pub fn shape(&self) -> Gc<Shape> {
        self.shape.get()
    }
}

/// It is old. A reference to its members does not keep it alive.
pub(super) type Template = Gc<Record<Members>>;

/// Names a place in a document, by the keys that have led there. It is only a hint, so two places may share one.
#[derive(Clone, Copy, Default)]
pub(super) struct Place(u64);

impl Place {
    /// Of the value of a member.
    pub fn under(vm: &Vm, key: PropertyKey) -> Place {
        Place::default().after(vm, key)
    }

    /// It does not use the key's address, so that a predictable run allocates the same every time.
    #[inline]
    pub fn after(self, vm: &Vm, key: PropertyKey) -> Place {
        self.mixed(key.as_string().map_or(0, |name| name.hash(vm)))
    }

    /// Where an object ends.
    pub fn end(self) -> Place {
        self.mixed(u32::MAX)
    }

    #[inline(always)]
    fn mixed(self, hash: u32) -> Place {
        Place((self.0.rotate_left(23) ^ u64::from(hash)).wrapping_mul(0x9e37_79b9_7f4a_7c15))
    }

    #[inline(always)]
    fn index(self) -> usize {
        (self.0 >> (u64::BITS - CACHE_SIZE.ilog2())) as usize
    }
}

/// Engine state.
pub(super) struct Templates {
    all: RefCell<FxHashMap<ShapeId, Template>>,
    /// A short cut to those.
    by_shape: [Field<Option<Template>>; CACHE_SIZE],
    /// Only of shapes that the parser has made, in which every field is a member and lies in the object.
    by_place: [Field<Option<Template>>; CACHE_SIZE],
}

impl Default for Templates {
    fn default() -> Templates {
        Templates {
            all: RefCell::default(),
            by_shape: std::array::from_fn(|_| Field::default()),
            by_place: std::array::from_fn(|_| Field::default()),
        }
    }
}

impl Trace for Templates {
    /// Only a major collection frees a template. To forget them then is to hold them weakly.
    fn trace(&self, tracer: &mut Tracer) {
        if tracer.is_major() {
            self.all.take();
            self.by_shape.iter().chain(&self.by_place).for_each(|entry| entry.init(None));
        }
    }
}

impl Templates {
    /// `shape` is fast.
    #[inline(always)]
    pub fn of_shape(&self, vm: &Vm, shape: Gc<Shape>) -> Template {
        let entry = &self.by_shape[shape.id.0 as usize % CACHE_SIZE];
        entry.get().filter(|template| template.shape() == shape).unwrap_or_else(|| {
            let template = self.find_or_make(vm, shape);
            entry.init(Some(template));
            template
        })
    }

    #[inline(never)]
    fn find_or_make(&self, vm: &Vm, shape: Gc<Shape>) -> Template {
        if let Some(&known) = self.all.borrow().get(&shape.id) {
            return known;
        }
        let members: Box<[Member]> = shape.fields().filter_map(|field| Member::of(vm, field)).collect();
        vm.heap.add_external_bytes(size_of_val(&*members));
        let template = Record::new_in(vm, Space::Old, Members { shape: Field::new(shape), members });
        self.all.borrow_mut().insert(shape.id, template);
        template
    }

    #[inline(always)]
    pub fn at(&self, place: Place) -> Option<Template> {
        self.by_place[place.index()].get()
    }

    pub fn expect_at(&self, place: Place, template: Template) {
        self.by_place[place.index()].init(Some(template));
    }
}
