//! JavaScript's values, as an embedder holds them.

use std::fmt;
use std::rc::Rc;

use upshift_runtime::embedded;
use upshift_vm::{self as vm, JsResult, Root, Vm};

/// Primitives are copies. A string's lone surrogates become U+FFFD.
#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    Undefined,
    Null,
    Boolean(bool),
    Number(f64),
    String(String),
    /// An object, a function, a symbol or a BigInt.
    Handle(Handle),
}

/// Keeps a value alive in its engine. Any other engine refuses it. Two are equal if they hold the same cell.
#[derive(Clone)]
pub struct Handle(Rc<Root>);

impl PartialEq for Handle {
    fn eq(&self, other: &Handle) -> bool {
        self.0.holds_same(&other.0)
    }
}

impl fmt::Debug for Handle {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Handle")
    }
}

impl Value {
    pub fn as_number(&self) -> Option<f64> {
        if let Value::Number(number) = self { Some(*number) } else { None }
    }

    pub fn as_str(&self) -> Option<&str> {
        if let Value::String(text) = self { Some(text) } else { None }
    }

    pub(crate) fn export(vm: &Vm, value: vm::Value) -> Value {
        match value {
            vm::Value::UNDEFINED => Value::Undefined,
            vm::Value::NULL => Value::Null,
            _ if let Some(boolean) = value.as_boolean() => Value::Boolean(boolean),
            _ if let Some(number) = value.as_number() => Value::Number(number),
            _ if let Some(string) = value.as_string() => Value::String(embedded::utf8(string.text(vm)).into_owned()),
            _ => Value::Handle(Handle(Rc::new(Root::new(vm, value)))),
        }
    }

    pub(crate) fn import(&self, vm: &Vm) -> JsResult {
        match self {
            Value::Undefined => Ok(vm::Value::UNDEFINED),
            Value::Null => Ok(vm::Value::NULL),
            Value::Boolean(boolean) => Ok(vm::Value::boolean(*boolean)),
            // Any other NaN could read as a pointer.
            Value::Number(number) => Ok(vm::Value::number(if number.is_nan() { f64::NAN } else { *number })),
            Value::String(text) => embedded::string(vm, text),
            Value::Handle(Handle(root)) if root.belongs_to(vm) => Ok(root.get()),
            Value::Handle(_) => Err(vm.type_error("This value belongs to another engine")),
        }
    }
}

macro_rules! conversions {
    ($($type:ty => $variant:ident),*) => {$(
        impl From<$type> for Value {
            fn from(value: $type) -> Value {
                Value::$variant(value.into())
            }
        }
    )*};
}

conversions!(bool => Boolean, i32 => Number, f64 => Number, &str => String, String => String);
