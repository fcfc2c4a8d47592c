//! Parts of a subject, which are gathered first so that the array or the string of them is made once.

use crate::string::push_part;
use smallvec::SmallVec;
use std::ops::Range;
use upshift_regexp::program::UNSET;
use upshift_vm::{CommonShape, ElementsKind, Gc, JsArray, JsResult, JsString, StringBuilder, Value, ValueArray, Vm};

#[derive(Default)]
pub(super) struct Pieces(SmallVec<[(u32, u32); 128]>);

impl Pieces {
    #[inline(always)]
    pub fn count(&self) -> usize {
        self.0.len()
    }

    /// `None` stands for `undefined`.
    #[inline(always)]
    pub fn push(&mut self, range: Option<Range<usize>>) {
        self.0.push(range.map_or((UNSET, UNSET), |range| (range.start as u32, range.end as u32)));
    }

    #[inline(always)]
    pub fn push_unless_empty(&mut self, range: Range<usize>) {
        if !range.is_empty() {
            self.push(Some(range));
        }
    }

    pub fn truncate(&mut self, count: usize) {
        self.0.truncate(count);
    }

    pub fn to_array(&self, vm: &Vm, subject: Gc<JsString>) -> Value {
        if self.0.is_empty() {
            return JsArray::new(vm).into();
        }
        let elements = ValueArray::new(vm, self.count(), Value::UNDEFINED);
        for (index, &(start, end)) in self.0.iter().enumerate() {
            if start != UNSET {
                elements.set(index, subject.substring(vm, start as usize..end as usize).into());
            }
        }
        JsArray::from_parts(vm, vm.common_shape(CommonShape::Array), elements, self.count(), ElementsKind::VALUES)
            .into()
    }

    /// None of them is `undefined`.
    pub fn join(&self, vm: &Vm, subject: Gc<JsString>) -> JsResult<Gc<JsString>> {
        if let [(start, end)] = self.0[..] {
            return Ok(subject.substring(vm, start as usize..end as usize));
        }
        let text = subject.text(vm);
        let mut result = StringBuilder::reusing(vm);
        for &(start, end) in &self.0 {
            push_part(&mut result, text, start as usize..end as usize);
        }
        result.finish(vm)
    }
}
