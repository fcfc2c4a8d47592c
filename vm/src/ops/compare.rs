//! 7.2 Testing and Comparison Operations, with `typeof` and `instanceof`.

use super::Hint;
use crate::HeapCell;
use crate::{BigInt, Gc, JsResult, JsString, Kind, Known, Name, Object, Value, Vm};
use std::cmp::Ordering;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(u8)]
pub enum Comparison {
    Equal,
    StrictEqual,
    Less,
    Greater,
    LessOrEqual,
    GreaterOrEqual,
}

impl Comparison {
    /// Whether it holds of two values in this order. `None` is the order of a NaN.
    #[inline(always)]
    pub fn holds(self, order: Option<Ordering>) -> bool {
        order.is_some_and(|order| match self {
            Comparison::Equal | Comparison::StrictEqual => order.is_eq(),
            Comparison::Less => order.is_lt(),
            Comparison::Greater => order.is_gt(),
            Comparison::LessOrEqual => order.is_le(),
            Comparison::GreaterOrEqual => order.is_ge(),
        })
    }

    pub fn evaluate(self, vm: &Vm, left: Value, right: Value) -> JsResult<bool> {
        match self {
            Comparison::StrictEqual => Ok(left.strictly_equals(vm, right)),
            Comparison::Equal => left.loosely_equals(vm, right),
            _ => {
                let left = left.to_primitive(vm, Hint::Number)?;
                let right = right.to_primitive(vm, Hint::Number)?;
                Ok(self.holds(order_of_primitives(vm, left, right)?))
            }
        }
    }
}

/// The heart of 7.2.12 IsLessThan.
fn order_of_primitives(vm: &Vm, left: Value, right: Value) -> JsResult<Option<Ordering>> {
    if let (Some(left), Some(right)) = (left.as_string(), right.as_string()) {
        return Ok(Some(left.compare(vm, right)));
    }
    let against = |bigint: Gc<BigInt>, other: Value| {
        Ok(match (other.as_bigint(), other.as_string()) {
            (Some(other), _) => Some(bigint.compare(&other)),
            (_, Some(string)) => BigInt::parse(vm, string.text(vm))?.map(|other| bigint.compare(&other)),
            _ => bigint.compare_with_number(vm, other.to_number(vm)?),
        })
    };
    match (left.as_bigint(), right.as_bigint()) {
        (Some(left), _) => against(left, right),
        (_, Some(right)) => Ok(against(right, left)?.map(Ordering::reverse)),
        _ => Ok(left.to_number(vm)?.partial_cmp(&right.to_number(vm)?)),
    }
}

/// A result of `typeof`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum TypeOf {
    Undefined,
    Object,
    Boolean,
    Number,
    String,
    Symbol,
    BigInt,
    Function,
}

impl TypeOf {
    #[inline]
    pub fn of(value: Value) -> TypeOf {
        match value.kind() {
            Some(kind) if kind >= Kind::FIRST_CALLABLE => TypeOf::Function,
            Some(kind) if kind >= Kind::FIRST_OBJECT => TypeOf::Object,
            Some(Kind::Symbol) => TypeOf::Symbol,
            Some(Kind::BigInt) => TypeOf::BigInt,
            Some(_) => TypeOf::String,
            None if value.is_number() => TypeOf::Number,
            None if value.is_null() => TypeOf::Object,
            None if value.as_boolean().is_some() => TypeOf::Boolean,
            None => TypeOf::Undefined,
        }
    }
}

impl Value {
    #[inline]
    pub fn type_of(self, vm: &Vm) -> Gc<JsString> {
        use Name::*;
        let word = [undefined, object, boolean, number, string, symbol, bigint, function][TypeOf::of(self) as usize];
        vm.name(word).as_string().expect("these names are strings")
    }

    /// 7.2.9 SameValue
    pub fn same_value(self, vm: &Vm, other: Value) -> bool {
        match (self.as_number(), other.as_number()) {
            (Some(left), Some(right)) => Value::double(left) == Value::double(right),
            _ => self.strictly_equals(vm, other),
        }
    }

    /// 7.2.10 SameValueZero
    #[inline]
    pub fn same_value_zero(self, vm: &Vm, other: Value) -> bool {
        let is_nan = |value: Value| value.as_number().is_some_and(f64::is_nan);
        self == other || self.strictly_equals(vm, other) || is_nan(self) && is_nan(other)
    }

    /// 7.2.13 IsLooselyEqual
    pub fn loosely_equals(self, vm: &Vm, other: Value) -> JsResult<bool> {
        if self.is_nullish() || other.is_nullish() {
            return Ok(self.is_nullish() && other.is_nullish());
        }
        if self.is_object() && other.is_object() {
            return Ok(self == other);
        }
        if self.is_object() || other.is_object() {
            return self.to_primitive(vm, Hint::Default)?.loosely_equals(vm, other.to_primitive(vm, Hint::Default)?);
        }
        if self.as_symbol().is_some() || other.as_symbol().is_some() || self.is_string() && other.is_string() {
            return Ok(self.strictly_equals(vm, other));
        }
        Ok(order_of_primitives(vm, self, other)? == Some(Ordering::Equal))
    }

    /// 7.2.14 IsStrictlyEqual
    #[inline]
    pub fn strictly_equals(self, vm: &Vm, other: Value) -> bool {
        if let Some(number) = self.as_number() {
            return Some(number) == other.as_number();
        }
        if self == other {
            return true;
        }
        if let (Some(left), Some(right)) = (self.as_string(), other.as_string()) {
            return left.equals(vm, right);
        }
        self.as_bigint().zip(other.as_bigint()).is_some_and(|(left, right)| left.compare(&right).is_eq())
    }

    /// 13.10.2 InstanceofOperator
    pub fn instance_of(self, vm: &Vm, target: Value) -> JsResult<bool> {
        if !target.is_object() {
            return Err(vm.type_error("Right-hand side of 'instanceof' is not an object"));
        }
        match target.get_method(vm, vm.name(Name::SymbolHasInstance))?.and_then(Value::as_function) {
            Some(method) if method.data().known() == Some(Known::FunctionHasInstance) => {
                self.ordinary_instance_of(vm, target)
            }
            Some(method) => Ok(method.call(vm, target, &[self])?.to_boolean()),
            None if target.is_callable() => self.ordinary_instance_of(vm, target),
            None => Err(vm.type_error("Right-hand side of 'instanceof' is not callable")),
        }
    }

    /// 7.3.21 OrdinaryHasInstance
    pub fn ordinary_instance_of(self, vm: &Vm, constructor: Value) -> JsResult<bool> {
        let Some(function) = constructor.as_function() else { return Ok(false) };
        if let Some(captures) = function.bound_captures() {
            vm.check_stack()?;
            return self.instance_of(vm, captures[0]);
        }
        let Some(object) = self.as_object() else { return Ok(false) };
        let prototype = constructor.get_cached(vm, vm.name(Name::prototype))?;
        match prototype.as_object() {
            Some(prototype) => object.inherits_from(vm, prototype),
            None => {
                Err(vm
                    .type_error(format_args!("Function has non-object prototype '{prototype:?}' in instanceof check")))
            }
        }
    }
}

impl Object {
    /// Whether `prototype` is on this object's prototype chain.
    #[inline]
    pub fn inherits_from(&self, vm: &Vm, prototype: Gc<Object>) -> JsResult<bool> {
        let mut last = self.gc();
        for object in self.chain(vm).skip(1) {
            if object == prototype {
                return Ok(true);
            }
            last = object;
        }
        if last.kind().is_proxy() { last.inherits_through_proxies(vm, prototype) } else { Ok(false) }
    }

    #[cold]
    fn inherits_through_proxies(&self, vm: &Vm, prototype: Gc<Object>) -> JsResult<bool> {
        let mut next = self.get_prototype(vm)?;
        for _ in 0..Vm::MAX_PROTOTYPE_STEPS {
            match next {
                Some(object) if object != prototype => next = object.get_prototype(vm)?,
                found => return Ok(found.is_some()),
            }
        }
        Err(vm.stack_overflow())
    }
}
