//! All that a builtin iterable gives, listed with no iterator.

use crate::collection::{OrderedTable, TableIterator, Yields};
use crate::{CommonShape, ElementsKind, Gc, JsArray, JsString, Kind, Protector, ShapeId, Text, Value, ValueArray, Vm};

impl Value {
    /// A new array of the values of a string, a Map, a Set or an iterator of those two, which it uses up. `None`, with
    /// nothing changed, if this is anything else or if iterating it could run the program.
    #[inline]
    pub fn list_at_once(self, vm: &Vm) -> Option<Gc<JsArray>> {
        match self.kind()? {
            Kind::Set | Kind::SetIterator => list_table::<1>(vm, self, Protector::SetIteration, Yields::Keys),
            Kind::Map | Kind::MapIterator => list_table::<2>(vm, self, Protector::MapIteration, Yields::Entries),
            _ => self
                .as_string()
                .filter(|_| vm.holds(Protector::StringIteration))
                .map(|string| list_code_points(vm, string)),
        }
    }
}

fn list_table<const WIDTH: usize>(
    vm: &Vm,
    iterable: Value,
    protector: Protector,
    usual: Yields,
) -> Option<Gc<JsArray>> {
    let collection = OrderedTable::<WIDTH>::COLLECTION;
    let is_plain = |shape| ShapeId::of(iterable) == vm.common_shape(shape).id && vm.holds(protector);
    if let Some(table) = OrderedTable::<WIDTH>::of(iterable) {
        return is_plain(collection.shape()).then(|| table.list(vm, usual));
    }
    let iterator = iterable.as_instance::<TableIterator<WIDTH>>().filter(|_| is_plain(collection.iterator_shape()))?;
    let table = iterator.whole_table()?;
    iterator.finish(vm);
    Some(table.list(vm, iterator.yields()))
}

fn list_code_points(vm: &Vm, string: Gc<JsString>) -> Gc<JsArray> {
    let elements = ValueArray::new(vm, string.len(), Value::HOLE);
    let mut length = 0;
    let mut add = |character: Gc<JsString>| {
        elements.set(length, character.into());
        length += 1;
    };
    match string.text(vm) {
        Text::Latin1(units) => units.iter().for_each(|&unit| add(vm.char_string(unit.into()))),
        Text::Utf16(units) => {
            for decoded in char::decode_utf16(units.iter().copied()) {
                add(vm.code_point_string(decoded.map_or_else(|lone| lone.unpaired_surrogate().into(), u32::from)));
            }
        }
    }
    JsArray::from_parts(vm, vm.common_shape(CommonShape::Array), elements, length, ElementsKind::VALUES)
}
