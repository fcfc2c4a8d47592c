//! The `stack` of an error. Most are never read, so an error only notes its frames, and the text is made on demand.
//!
//! As in V8, `stack` is an own accessor. Behind it is a private property that holds the frames until the first read,
//! and from then on the text, or whatever the program assigns.

mod call_site;
mod capture;
mod naming;

pub use capture::{Activation, CallKind, Waiter};
use capture::{Call, capture};

use crate::heap::{Gc, HeapCell, List, ValueArray};
use crate::{
    Accessor, Args, Attributes, Descriptor, Function, FunctionData, Intrinsic, JsArray, JsResult, JsString, Name,
    Native, Object, PropertyKey, StringBuilder, Value, Vm,
};

static GETTER: Native = Native::new("", 0, get_stack);
static SETTER: Native = Native::new("", 1, set_stack);

pub(crate) fn create_accessor(vm: &Vm) -> Value {
    let [get, set] = [&GETTER, &SETTER].map(|native| Function::native(vm, native, &[]).into());
    Accessor::new(vm, get, set).into()
}

/// The nearest object on the chain of `this` that has a stack, and what it has.
fn find_holder(vm: &Vm, this: Value) -> Option<(Gc<Object>, Value)> {
    let mut chain = std::iter::successors(this.as_object(), |object| object.shape(vm).prototype());
    chain.find_map(|object| Some((object, object.ordinary_get_own_property(vm, vm.stack_key())?.value)))
}

/// `Error` and its `prepareStackTrace`. As in Node, the first realm's serves those that have none.
fn find_hook(vm: &Vm) -> Option<(Gc<Object>, Gc<Function>)> {
    let hook_of = |constructor: Gc<Object>| {
        Some((constructor, constructor.peek(vm, vm.key("prepareStackTrace"))?.as_function()?))
    };
    let first = || (vm.realm_count.get() > 1).then(|| vm.first_realm().intrinsic(vm, Intrinsic::Error));
    hook_of(vm.intrinsic(Intrinsic::Error)).or_else(|| hook_of(first()?))
}

fn get_stack(vm: &Vm, args: &Args<'_>) -> JsResult {
    let Some((holder, stack)) = find_holder(vm, args.this) else { return Ok(Value::UNDEFINED) };
    let Some(frames) = stack.cast::<ValueArray>() else { return Ok(stack) };
    let text = match find_hook(vm) {
        Some((constructor, prepare)) => {
            // The hook may read this very stack.
            holder.put(vm, vm.stack_key(), format(vm, holder.error_summary(vm)?, frames), Attributes::WRITABLE);
            let indices = 0..frames.len() / Call::WORDS;
            let sites = List::<Value>::collect(vm, indices.map(|index| call_site::create(vm, frames, index)));
            prepare.call(vm, constructor.into(), &[holder.into(), JsArray::from_values(vm, &sites).into()])?
        }
        None => format(vm, holder.error_summary(vm)?, frames),
    };
    holder.put(vm, vm.stack_key(), text, Attributes::WRITABLE);
    Ok(text)
}

fn set_stack(vm: &Vm, args: &Args<'_>) -> JsResult {
    find_holder(vm, args.this).inspect(|(holder, _)| holder.put(vm, vm.stack_key(), args.get(0), Attributes::WRITABLE));
    Ok(Value::UNDEFINED)
}

fn format(vm: &Vm, summary: Gc<JsString>, frames: Gc<ValueArray>) -> Value {
    let mut text = StringBuilder::new();
    text.push(vm, summary);
    Call::all(frames).for_each(|call| text.push_str(&format!("\n    at {}", call.describe(vm))));
    JsString::new(vm, text.text()).into()
}

impl Vm {
    fn stack_key(&self) -> PropertyKey {
        self.name(Name::PrivateStack)
    }
}

impl Object {
    /// Gives a new error its `stack`, which leaves out `hidden` and what it called.
    pub(crate) fn init_stack(&self, vm: &Vm, hidden: Option<Gc<FunctionData>>) {
        let attributes = Attributes::ACCESSOR | Attributes::CONFIGURABLE;
        self.put(vm, vm.name(Name::stack), vm.realm().stack_accessor(vm), attributes);
        self.put(vm, vm.stack_key(), capture(vm, hidden), Attributes::WRITABLE);
    }

    /// Likewise for any object, as `Error.captureStackTrace` does.
    pub fn capture_stack(&self, vm: &Vm, hidden: Option<Gc<FunctionData>>) -> JsResult<()> {
        let accessor = Descriptor::data(vm.realm().stack_accessor(vm), Attributes::ACCESSOR | Attributes::CONFIGURABLE);
        self.define_or_throw(vm, vm.name(Name::stack), &accessor)?;
        self.put(vm, vm.stack_key(), capture(vm, hidden), Attributes::WRITABLE);
        Ok(())
    }

    /// The steps of 20.5.3.4 Error.prototype.toString.
    pub fn error_summary(&self, vm: &Vm) -> JsResult<Gc<JsString>> {
        let text = |name| self.get(vm, vm.name(name))?.defined().map(|value| value.to_js_string(vm)).transpose();
        summarize(vm, text(Name::name)?, text(Name::message)?)
    }

    /// The value of a data property or of an error's `stack`, own or inherited, found without running the program.
    pub fn peek(&self, vm: &Vm, key: PropertyKey) -> Option<Value> {
        let mut chain = std::iter::successors(Some(self.gc()), |object| object.shape(vm).prototype());
        let property = chain.find_map(|object| object.ordinary_get_own_property(vm, key))?;
        let Some(accessor) = property.accessor() else { return Some(property.value) };
        let getter = accessor.getter().as_function()?.data().as_native()?;
        if key != vm.name(Name::stack) || !std::ptr::eq(getter, &GETTER) {
            return None;
        }
        let (holder, stack) = find_holder(vm, self.gc().into())?;
        let Some(frames) = stack.cast() else { return Some(stack) };
        let text = |name| holder.peek(vm, vm.name(name))?.as_string();
        let summary = summarize(vm, text(Name::name), text(Name::message)).map_err(|throw| vm.catch(throw)).ok()?;
        Some(format(vm, summary, frames))
    }
}

fn summarize(vm: &Vm, name: Option<Gc<JsString>>, message: Option<Gc<JsString>>) -> JsResult<Gc<JsString>> {
    let name = name.unwrap_or_else(|| vm.intern("Error"));
    let message = message.unwrap_or(vm.empty_string());
    let separator = vm.intern(if name.is_empty() || message.is_empty() { "" } else { ": " });
    name.concat(vm, separator)?.concat(vm, message)
}
