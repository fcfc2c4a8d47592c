//! A match, and the objects that describe it.

use super::Pattern;
use crate::string::{Match, push_part};
use smallvec::SmallVec;
use std::cell::Cell;
use std::ops::Range;
use upshift_regexp::program::UNSET;
use upshift_regexp::{Flags, GroupName};
use upshift_vm::{
    Attributes, CommonShape, ElementsKind, Gc, JsArray, JsResult, JsString, Name, Object, PropertyKey, StringBuilder,
    Text, Value, ValueArray, Vm, same_text,
};

/// The start and the end of each capture. Unless they have been copied, the pattern's next search overwrites them.
#[derive(Clone, Copy)]
pub(super) struct Found<'a> {
    pub pattern: &'a Pattern,
    pub captures: &'a [Cell<u32>],
}

impl Found<'_> {
    #[inline(always)]
    pub fn start(self) -> usize {
        self.captures[0].get() as usize
    }

    #[inline(always)]
    pub fn end(self) -> usize {
        self.captures[1].get() as usize
    }

    #[inline(always)]
    pub fn count(self) -> usize {
        self.captures.len() / 2
    }

    #[inline(always)]
    pub fn get(self, index: usize) -> Option<Range<usize>> {
        let [start, end] = self.captures.as_chunks().0.get(index)?;
        (start.get() != UNSET && end.get() != UNSET).then_some(start.get() as usize..end.get() as usize)
    }

    /// An array of what `describe` makes of each capture.
    #[inline(always)]
    fn elements(self, vm: &Vm, describe: impl Fn(Range<usize>) -> Value) -> Gc<ValueArray> {
        let elements = ValueArray::new(vm, self.count(), Value::UNDEFINED);
        for index in 0..self.count() {
            if let Some(range) = self.get(index) {
                elements.set(index, describe(range));
            }
        }
        elements
    }

    /// The object that has, under each group's name, the value for that group's capture.
    #[inline(always)]
    fn groups_of(self, vm: &Vm, value: impl Fn(usize) -> Value) -> Value {
        if self.pattern.has_names() { self.make_groups(vm, &value) } else { Value::UNDEFINED }
    }

    fn make_groups(self, vm: &Vm, value: &dyn Fn(usize) -> Value) -> Value {
        let names = self.pattern.group_names();
        let value_of = |group: &GroupName| {
            let index = group.captures.iter().find(|&&index| self.get(index).is_some());
            index.map_or(Value::UNDEFINED, |&index| value(index))
        };
        if let Some(shape) = self.pattern.groups_shape() {
            // It stays on the native stack, where the collector sees it.
            let values: SmallVec<[Value; Pattern::MAX_SHAPED_NAMES]> = names.iter().map(value_of).collect();
            return Object::with_shape(vm, shape, &values).into();
        }
        let groups = Object::with_prototype(vm, None);
        for group in names {
            let value = value_of(group);
            groups.put(vm, PropertyKey::from_text(vm, Text::Utf16(&group.name)), value, Attributes::DEFAULT);
        }
        groups.into()
    }

    /// The result of `exec`.
    #[inline(always)]
    pub fn to_array(self, vm: &Vm, subject: Gc<JsString>) -> Value {
        let elements = self.elements(
            vm,
            #[inline(always)]
            |range| subject.substring(vm, range).into(),
        );
        let groups = self.groups_of(vm, |index| elements.get(index));
        let fields = [Value::int(self.start() as i32), subject.into(), groups];
        let shape = vm.common_shape(CommonShape::RegExpResult);
        let array = JsArray::with_fields(vm, shape, elements, ElementsKind::VALUES, &fields);
        if self.pattern.flags.contains(Flags::HAS_INDICES) {
            self.add_indices(vm, array);
        }
        array.into()
    }

    /// 22.2.7.8 MakeMatchIndicesIndexPairArray
    #[inline(never)]
    fn add_indices(self, vm: &Vm, result: Gc<JsArray>) {
        let pairs = self.elements(vm, |range| JsArray::from_values(vm, &[range.start.into(), range.end.into()]).into());
        let indices = JsArray::from_values(vm, pairs.values()).object();
        indices.put(vm, vm.name(Name::groups), self.groups_of(vm, |index| pairs.get(index)), Attributes::DEFAULT);
        result.object().put(vm, vm.name(Name::indices), indices, Attributes::DEFAULT);
    }
}

impl Match for Found<'_> {
    #[inline(always)]
    fn range(&self) -> Range<usize> {
        self.start()..self.end()
    }

    #[inline(always)]
    fn capture_count(&self) -> usize {
        self.count()
    }

    #[inline(always)]
    fn capture(&self, vm: &Vm, subject: Gc<JsString>, index: usize) -> Value {
        let Some(range) = self.get(index) else { return Value::UNDEFINED };
        subject.substring(vm, range).into()
    }

    #[inline]
    fn groups(&self, vm: &Vm, subject: Gc<JsString>) -> Value {
        self.groups_of(vm, |index| self.capture(vm, subject, index))
    }

    #[inline(always)]
    fn has_groups(&self) -> bool {
        self.pattern.has_names()
    }

    #[inline(always)]
    fn push_capture(&self, _: &Vm, result: &mut StringBuilder, text: Text<'_>, index: usize) {
        if let Some(range) = self.get(index) {
            push_part(result, text, range);
        }
    }

    fn push_group(&self, vm: &Vm, result: &mut StringBuilder, text: Text<'_>, name: Text<'_>) -> JsResult<()> {
        let group = self.pattern.group_names().iter().find(|group| same_text(Text::Utf16(&group.name), name));
        // At most one of them has matched.
        for &index in group.map_or(&[][..], |group| &group.captures) {
            self.push_capture(vm, result, text, index);
        }
        Ok(())
    }
}
