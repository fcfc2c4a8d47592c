//! `matchAll`, and 22.2.9 RegExp String Iterator Objects

use super::construct::instantiate;
use super::leaves::unless_thrown;
use super::protocol::{FlagsProperty, last_index, regexp_exec, set_last_index, step_past};
use super::{RegExp, Unmodified, pattern_of, this_object};
use std::cell::Cell;
use upshift_vm::{
    Args, Field, Gc, Instance, Intrinsic, JsResult, JsString, Known, Object, Value, Vm, leaf, trace_fields,
};

struct MatchIterator {
    regexp: Field<Gc<Object>>,
    subject: Field<Gc<JsString>>,
    global: bool,
    unicode: bool,
    /// No program has had `regexp`, for as long as it is [`Unmodified`].
    is_private: bool,
    done: Cell<bool>,
}
trace_fields!(MatchIterator { regexp, subject } untraced { global, unicode, is_private, done });

impl MatchIterator {
    fn create(self, vm: &Vm) -> Value {
        Instance::new(vm, vm.intrinsic(Intrinsic::RegExpStringIteratorPrototype), self).into()
    }
}

/// 22.2.6.9 RegExp.prototype \[ %Symbol.matchAll% ] ( string )
pub(super) fn match_all(vm: &Vm, args: &Args<'_>) -> JsResult {
    let original = this_object(vm, args)?;
    let subject = args.get(0).to_js_string(vm)?;
    if let Some(regexp) = Unmodified::of(vm, args.this) {
        return Ok(regexp.match_all(vm, subject));
    }
    let constructor = original.species_constructor(vm, Intrinsic::RegExp)?;
    let flags = FlagsProperty::of(vm, original)?;
    let copy = vm.construct(constructor, &[args.this, flags.0.into()], constructor)?;
    set_last_index(vm, copy, last_index(vm, original)?)?;
    let iterator = MatchIterator {
        regexp: Field::new(copy),
        subject: Field::new(subject),
        global: flags.has(vm, b'g'),
        unicode: flags.unicode(vm),
        is_private: false,
        done: false.into(),
    };
    Ok(iterator.create(vm))
}

impl Unmodified {
    pub fn match_all(self, vm: &Vm, subject: Gc<JsString>) -> Value {
        let pattern = pattern_of(self.object);
        let copy = instantiate(vm, pattern).object();
        copy.write(RegExp::LAST_INDEX, Value::int(self.last_index.max(0)));
        let iterator = MatchIterator {
            regexp: Field::new(copy),
            subject: Field::new(subject),
            global: self.is_global(),
            unicode: pattern.flags.either_unicode(),
            is_private: true,
            done: false.into(),
        };
        iterator.create(vm)
    }
}

/// 22.2.9.2.1 %RegExpStringIteratorPrototype%.next ( )
pub(super) fn next(vm: &Vm, args: &Args<'_>) -> JsResult {
    let Some(iterator) = args.this.as_instance::<MatchIterator>() else {
        return Err(vm.type_error(format_args!("next method called on incompatible receiver {:?}", args.this)));
    };
    if let Some(step) = step_unobserved(vm, &iterator) {
        return Ok(vm.step_result(step?));
    }
    let regexp = iterator.regexp.get();
    let subject = iterator.subject.get();
    let result = regexp_exec(vm, regexp, subject)?;
    match result {
        Some(result) if iterator.global => _ = step_past(vm, regexp, subject, result, iterator.unicode)?,
        _ => iterator.done.set(true),
    }
    Ok(vm.iterator_result(result.map_or(Value::UNDEFINED, Value::from), result.is_none()))
}

pub(super) const NEXT: Known = leaf!(OBJECT, mut |vm, this, _, _| {
    let iterator = this.as_instance::<MatchIterator>()?;
    unless_thrown(vm, step_unobserved(vm, &iterator)?)
})
.as_iterator_next();

/// The next match, or the hole at the end. `None` if the step could be observed, or is not for a leaf to take.
#[inline]
fn step_unobserved(vm: &Vm, iterator: &MatchIterator) -> Option<JsResult> {
    if iterator.done.get() {
        return Some(Ok(Value::HOLE));
    }
    let regexp = iterator.is_private.then(|| Unmodified::of(vm, iterator.regexp.get().into()))??;
    if !pattern_of(regexp.object).has_simple_results(vm) {
        return None;
    }
    Some(regexp.apply(vm, iterator.subject.get(), |matcher| {
        let found = matcher.next(vm)?;
        iterator.done.set(found.is_none() || !iterator.global);
        let Some(found) = found else { return Ok(Value::HOLE) };
        if found.start() == found.end() {
            vm.last_index.set(matcher.advance(vm, vm.last_index.get() as usize) as i32);
        }
        Ok(found.to_array(vm, matcher.subject))
    }))
}
