//! How one shape differs from others, in words. Nothing here runs a program or allocates a cell.

use super::{Attributes, FieldInfo, Object, Shape, ShapeFlags};
use crate::{Gc, Kind, Name, ShapeId, Vm};

const MAX_NAMED: usize = 6;

fn list(fields: &[FieldInfo]) -> String {
    let names: Vec<_> = fields.iter().take(MAX_NAMED).map(|field| field.key.to_string()).collect();
    match fields.len() - names.len() {
        0 => names.join(", "),
        more => format!("{} and {more} more", names.join(", ")),
    }
}

fn describe_attributes(attributes: Attributes) -> String {
    let has = |attribute| attributes.contains(attribute);
    let words = [
        (has(Attributes::ACCESSOR), "an accessor"),
        (!attributes.intersects(Attributes::ACCESSOR | Attributes::WRITABLE), "read-only"),
        (!has(Attributes::ENUMERABLE), "not enumerable"),
        (!has(Attributes::CONFIGURABLE), "not configurable"),
    ];
    let words: Vec<_> = words.into_iter().filter(|word| word.0).map(|word| word.1).collect();
    if words.is_empty() { "plain".into() } else { words.join(" and ") }
}

/// To look into a builtin prototype could allocate, so that has no name here.
fn class_name(vm: &Vm, prototype: Gc<Object>) -> Option<String> {
    let shape = prototype.shape(vm);
    if shape.kind != Kind::Object || shape.realm.get().is_some() {
        return None;
    }
    let constructor = prototype.named(vm, vm.name(Name::constructor))?.value.as_function()?;
    Some(constructor.data().label()).filter(|name| !name.is_empty())
}

impl Shape {
    /// Its fields whose keys `other` lacks, and then those that both have.
    fn split_fields(&self, other: &Shape) -> (Vec<FieldInfo>, Vec<FieldInfo>) {
        self.fields().partition(|field| other.find(field.key).is_none())
    }

    fn prototype_difference(&self, vm: &Vm, other: &Shape) -> String {
        let [own, others] = [self, other].map(|shape| match shape.prototype() {
            Some(prototype) => class_name(vm, prototype).map(|name| format!("{name}.prototype")),
            None => Some("null".into()),
        });
        match (own, others) {
            (Some(own), Some(others)) if own == others => format!("inherits from another {own}"),
            (Some(own), Some(others)) => format!("inherits from {own} instead of {others}"),
            (Some(own), None) => format!("inherits from {own}"),
            (None, Some(others)) => format!("does not inherit directly from {others}"),
            (None, None) => "has another prototype".into(),
        }
    }

    fn field_differences(&self, other: &Shape) -> Vec<String> {
        let mut phrases = Vec::new();
        let (added, common) = self.split_fields(other);
        let (lacking, others_common) = other.split_fields(self);
        if !added.is_empty() {
            phrases.push(format!("adds {}", list(&added)));
        }
        if !lacking.is_empty() {
            phrases.push(format!("lacks {}", list(&lacking)));
        }
        if let Some((own, others)) = common.iter().zip(&others_common).find(|(own, others)| own.key != others.key) {
            phrases.push(format!("has {} before {}", own.key, others.key));
        }
        let mut pairs = common.iter().filter_map(|own| Some((own, other.find(own.key)?)));
        if let Some((own, others)) = pairs.find(|(own, others)| own.attributes != others.attributes) {
            let [now, before] = [own.attributes, others.attributes].map(describe_attributes);
            phrases.push(format!("has {} {now} instead of {before}", own.key));
        }
        phrases
    }

    /// Each completes "which …". There is at least one.
    fn differences(&self, vm: &Vm, other: &Shape) -> Vec<String> {
        let mut phrases = match (self.is_dictionary(), other.is_dictionary()) {
            (false, false) => self.field_differences(other),
            (true, false) => vec!["is a dictionary".into()],
            (false, true) => vec!["is no dictionary".into()],
            (true, true) => vec!["is another dictionary".into()],
        };
        if self.kind != other.kind {
            phrases.push(format!("is of the kind {:?} instead of {:?}", self.kind, other.kind));
        } else if self.prototype() != other.prototype() {
            phrases.push(self.prototype_difference(vm, other));
        }
        match [self, other].map(|shape| shape.has(ShapeFlags::NOT_EXTENSIBLE)) {
            [true, false] => phrases.push("is not extensible".into()),
            [false, true] => phrases.push("is extensible".into()),
            _ => {}
        }
        if phrases.is_empty() {
            phrases.push(match (self.in_object(), other.in_object()) {
                (own, others) if own == others => "got the same properties by another way".into(),
                (own, others) => format!("was allocated with room for {own} properties instead of {others}"),
            });
        }
        phrases
    }
}

impl ShapeId {
    /// Such as `{x, y, z}#14, which adds z`: by the one of `expected` that is most like it.
    pub fn describe_beside(self, vm: &Vm, expected: &[ShapeId]) -> String {
        let description = self.describe(vm);
        if !self.is_object() {
            return description;
        }
        let own = vm.shape(self);
        let others = expected.iter().filter(|&&id| id.is_object() && id != self).map(|&id| vm.shape(id));
        let distance = |other: &Gc<Shape>| {
            let keys = own.split_fields(other).0.len() + other.split_fields(&own).0.len();
            (keys, own.prototype() != other.prototype())
        };
        let Some(nearest) = others.min_by_key(distance) else { return description };
        let beside = if expected.len() > 1 { format!(" beside #{}", nearest.id.0) } else { String::new() };
        format!("{description}, which{beside} {}", own.differences(vm, &nearest).join(", and "))
    }
}
