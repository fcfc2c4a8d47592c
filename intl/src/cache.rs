//! The formatters that were made last, since the `toLocale…` methods ask for the same one again and again.

use std::cell::RefCell;
use std::rc::Rc;
use upshift_vm::{JsResult, ShortText, Trace, Tracer, Value, Vm};

const CAPACITY: usize = 8;

/// Engine state, the latest entry first. It holds nothing of the collected heap.
struct Recent<K, V>(RefCell<Vec<(K, Rc<V>)>>);

impl<K, V> Default for Recent<K, V> {
    fn default() -> Self {
        Recent(RefCell::default())
    }
}

impl<K, V> Trace for Recent<K, V> {
    fn trace(&self, _: &mut Tracer) {}
}

#[inline]
pub fn peek<K: PartialEq + 'static, V: 'static>(vm: &Vm, key: &K) -> Option<Rc<V>> {
    vm.state::<Recent<K, V>>().0.borrow().iter().find(|(known, _)| known == key).map(|(_, value)| value.clone())
}

/// What `make` gives for `key`, on which alone it must depend. Each pair of types has a cache of its own.
pub fn cached<K: PartialEq + 'static, V: 'static>(
    vm: &Vm,
    key: K,
    make: impl FnOnce(&K) -> JsResult<Rc<V>>,
) -> JsResult<Rc<V>> {
    if let Some(value) = peek(vm, &key) {
        return Ok(value);
    }
    let value = make(&key)?;
    let mut entries = vm.state::<Recent<K, V>>().0.borrow_mut();
    entries.truncate(CAPACITY - 1);
    entries.insert(0, (key, value.clone()));
    Ok(value)
}

/// The arguments `(locales, options)` as a key, where no program can tell whether they are read.
#[derive(PartialEq)]
pub struct PlainArguments(Option<ShortText>);

impl PlainArguments {
    pub fn of(locales: Value, options: Value) -> Option<PlainArguments> {
        let tag = match locales.defined() {
            Some(tag) => Some(tag.as_string()?.as_short()?),
            None => None,
        };
        options.is_undefined().then_some(PlainArguments(tag))
    }
}

/// What `make` gives for the arguments of a `toLocale…` method. It is not called again for plain ones.
pub fn for_arguments<V: 'static>(
    vm: &Vm,
    locales: Value,
    options: Value,
    make: impl FnOnce(&Vm, Value, Value) -> JsResult<Rc<V>>,
) -> JsResult<Rc<V>> {
    match PlainArguments::of(locales, options) {
        Some(key) => cached(vm, key, |_| make(vm, locales, options)),
        None => make(vm, locales, options),
    }
}
