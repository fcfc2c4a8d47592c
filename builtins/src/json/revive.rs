//! `JSON.parse` with a reviver, which is told the source text of each primitive that is still as it was parsed.

use super::parse::{Listener, Parser};
use super::root_holder;
use crate::string::with_units;
use rustc_hash::FxHashMap;
use std::ops::Range;
use upshift_vm::{Attributes, Function, Gc, JsResult, JsString, List, Name, Object, PropertyKey, Value, Vm};

/// The JSON Parse Records, in three parallel lists. A container follows its contents.
struct Records {
    values: List,
    /// Only a member's key means anything.
    keys: List<PropertyKey>,
    /// The source range, and the index of the first record inside the value.
    extents: Vec<(Range<usize>, usize)>,
}

impl Listener for Records {
    fn value(&mut self, vm: &Vm, value: Value, source: Range<usize>, first: usize) {
        self.values.push(vm, value);
        self.keys.push(vm, PropertyKey::index(0));
        self.extents.push((source, first));
    }

    fn member(&mut self, key: PropertyKey) {
        self.keys.set(self.count() - 1, key);
    }

    fn count(&self) -> usize {
        self.extents.len()
    }
}

impl Records {
    /// The records directly inside a container, in the order of the source.
    fn children(&self, parent: Option<usize>) -> Vec<usize> {
        let Some(parent) = parent else { return Vec::new() };
        let before = |end: usize| (end > self.extents[parent].1).then(|| end - 1);
        let mut children: Vec<_> =
            std::iter::successors(before(parent), |&child| before(self.extents[child].1)).collect();
        children.reverse();
        children
    }
}

struct Reviver {
    function: Gc<Function>,
    source: Gc<JsString>,
    records: Records,
}

pub(super) fn parse_and_revive(vm: &Vm, source: Gc<JsString>, function: Gc<Function>) -> JsResult {
    let mut records = Records { values: List::new(vm), keys: List::new(vm), extents: Vec::new() };
    let value = with_units!(source.text(vm), units => Parser::new(vm, units, &mut records).parse())?;
    let root = records.count() - 1;
    Reviver { function, source, records }.internalize(vm, root_holder(vm, value), vm.key(""), Some(root))
}

impl Reviver {
    /// 25.5.1.2 InternalizeJSONProperty
    fn internalize(&self, vm: &Vm, holder: Gc<Object>, key: PropertyKey, record: Option<usize>) -> JsResult {
        vm.check_stack()?;
        let value = holder.get(vm, key)?;
        let context = Object::new(vm);
        let record = record.filter(|&record| self.records.values[record].same_value(vm, value));
        if let Some(object) = value.as_object() {
            self.revive_contents(vm, object, self.records.children(record))?;
        } else if let Some(record) = record {
            let source = self.source.substring(vm, self.records.extents[record].0.clone());
            context.put(vm, vm.name(Name::source), source, Attributes::DEFAULT);
        }
        self.function.call(vm, holder.into(), &[key.to_value(vm), value, context.into()])
    }

    fn revive_contents(&self, vm: &Vm, object: Gc<Object>, records: Vec<usize>) -> JsResult<()> {
        let revive = |key, record: Option<&usize>| match self.internalize(vm, object, key, record.copied())? {
            Value::UNDEFINED => object.delete(vm, key).map(drop),
            value => object.create_data_property(vm, key, value).map(drop),
        };
        if Value::from(object).is_array(vm)? {
            return (0..object.length(vm)?)
                .try_for_each(|index| revive(vm.index_key(index), records.get(index as usize)));
        }
        // Keys never move, and the list keeps them alive. Of two members with one key, the later counts.
        let by_key: FxHashMap<_, _> = records.into_iter().map(|record| (self.records.keys[record], record)).collect();
        object.enumerable_own_keys(vm)?.iter().try_for_each(|key| revive(*key, by_key.get(key)))
    }
}
