//! 7.1 Type Conversion

use crate::{
    BigInt, Gc, HeapCell, JsResult, JsString, Known, Name, Object, PropertyKey, Text, Value, Vm, Wrapper, number,
};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Hint {
    Default,
    Number,
    String,
}

impl Value {
    pub const MAX_SAFE_INTEGER: u64 = (1 << 53) - 1;

    /// 7.1.1 ToPrimitive
    #[inline]
    pub fn to_primitive(self, vm: &Vm, hint: Hint) -> JsResult {
        self.as_object().map_or(Ok(self), |object| object.to_primitive(vm, hint))
    }

    /// 7.1.2 ToBoolean
    #[inline]
    pub fn to_boolean(self) -> bool {
        if let Some(number) = self.as_number() {
            number != 0.0 && !number.is_nan()
        } else if !self.is_cell() {
            self == Value::TRUE
        } else if let Some(string) = self.as_string() {
            !string.is_empty()
        } else {
            self.as_bigint().is_none_or(|bigint| !bigint.is_zero())
        }
    }

    /// 7.1.3 ToNumeric
    #[inline]
    pub fn to_numeric(self, vm: &Vm) -> JsResult {
        let primitive = self.to_primitive(vm, Hint::Number)?;
        if primitive.is_number() || primitive.as_bigint().is_some() {
            Ok(primitive)
        } else {
            primitive.to_number(vm).map(Value::number)
        }
    }

    /// 7.1.4 ToNumber
    #[inline]
    pub fn to_number(self, vm: &Vm) -> JsResult<f64> {
        self.as_number().map_or_else(|| self.convert_to_number(vm), Ok)
    }

    fn convert_to_number(self, vm: &Vm) -> JsResult<f64> {
        match self {
            Value::UNDEFINED => Ok(f64::NAN),
            Value::NULL | Value::FALSE => Ok(0.0),
            Value::TRUE => Ok(1.0),
            _ if self.is_object() => self.to_primitive(vm, Hint::Number)?.to_number(vm),
            _ => match self.as_string().map(|string| string.text(vm)) {
                Some(Text::Latin1(units)) => Ok(number::parse_latin1(units)),
                Some(Text::Utf16(units)) => Ok(number::parse(units)),
                None if self.as_bigint().is_some() => Err(vm.type_error("Cannot convert a BigInt value to a number")),
                None => Err(vm.type_error("Cannot convert a Symbol value to a number")),
            },
        }
    }

    /// 7.1.5 ToIntegerOrInfinity
    #[inline]
    pub fn to_integer(self, vm: &Vm) -> JsResult<f64> {
        if let Some(int) = self.as_int() {
            return Ok(int.into());
        }
        self.to_number(vm).map(|number| if number.is_nan() { 0.0 } else { number.trunc() + 0.0 })
    }

    /// 7.1.6 ToInt32
    #[inline]
    pub fn to_int32(self, vm: &Vm) -> JsResult<i32> {
        self.as_int().map_or_else(|| self.to_number(vm).map(number::to_int32), Ok)
    }

    /// 7.1.7 ToUint32
    #[inline]
    pub fn to_uint32(self, vm: &Vm) -> JsResult<u32> {
        self.to_int32(vm).map(|int| int as u32)
    }

    /// 7.1.13 ToBigInt
    pub fn to_bigint(self, vm: &Vm) -> JsResult<Gc<BigInt>> {
        let primitive = self.to_primitive(vm, Hint::Number)?;
        if let Some(string) = primitive.as_string() {
            let parsed = BigInt::parse(vm, string.text(vm))?;
            return parsed.ok_or_else(|| vm.syntax_error(format_args!("Cannot convert {string} to a BigInt")));
        }
        match primitive.as_boolean() {
            Some(boolean) => Ok(BigInt::from_i64(vm, boolean.into())),
            None => primitive
                .as_bigint()
                .ok_or_else(|| vm.type_error(format_args!("Cannot convert {primitive:?} to a BigInt"))),
        }
    }

    /// 7.1.17 ToString
    #[inline]
    pub fn to_js_string(self, vm: &Vm) -> JsResult<Gc<JsString>> {
        self.as_string().map_or_else(|| self.convert_to_string(vm), Ok)
    }

    fn convert_to_string(self, vm: &Vm) -> JsResult<Gc<JsString>> {
        let word = match self {
            Value::UNDEFINED => Name::undefined,
            Value::NULL => Name::null,
            Value::TRUE => Name::r#true,
            Value::FALSE => Name::r#false,
            _ if self.is_object() => return self.to_primitive(vm, Hint::String)?.to_js_string(vm),
            _ => {
                return match (self.as_number(), self.as_bigint()) {
                    (Some(number), _) => Ok(vm.number_to_string(number)),
                    (_, Some(bigint)) => bigint.to_js_string(vm, 10),
                    _ => Err(vm.type_error("Cannot convert a Symbol value to a string")),
                };
            }
        };
        Ok(vm.name(word).as_string().expect("these names are strings"))
    }

    /// 7.1.18 ToObject
    #[inline]
    pub fn to_object(self, vm: &Vm) -> JsResult<Gc<Object>> {
        if let Some(object) = self.as_object() {
            return Ok(object);
        }
        let prototype =
            self.primitive_prototype(vm).ok_or_else(|| vm.type_error("Cannot convert undefined or null to object"))?;
        Ok(Wrapper::wrap(vm, prototype, self))
    }

    /// 7.1.19 ToPropertyKey
    #[inline]
    pub fn to_property_key(self, vm: &Vm) -> JsResult<PropertyKey> {
        if let Some(string) = self.as_string() {
            return Ok(PropertyKey::from_string(vm, string));
        }
        if let Some(index) = self.as_index() {
            return Ok(PropertyKey::index(index));
        }
        let primitive = self.to_primitive(vm, Hint::String)?;
        match primitive.as_symbol() {
            Some(symbol) => Ok(symbol.into()),
            None => Ok(PropertyKey::from_string(vm, primitive.to_js_string(vm)?)),
        }
    }

    /// This value as an array index, if it is a number that is one.
    #[inline(always)]
    pub fn as_index(self) -> Option<u32> {
        if let Some(int) = self.as_int() {
            return u32::try_from(int).ok();
        }
        let number = self.as_number()?;
        Some(number as u32).filter(|&index| f64::from(index) == number && index <= PropertyKey::MAX_INDEX)
    }

    /// 7.1.20 ToLength
    #[inline]
    pub fn to_length(self, vm: &Vm) -> JsResult<u64> {
        Ok((self.to_integer(vm)? as u64).min(Value::MAX_SAFE_INTEGER))
    }

    /// 7.1.22 ToIndex. `what` names the value in the RangeError.
    #[inline]
    pub fn to_index(self, vm: &Vm, what: &str) -> JsResult<u64> {
        match self.as_int() {
            Some(index @ 0..) => Ok(index as u64),
            _ => self.convert_to_index(vm, what),
        }
    }

    fn convert_to_index(self, vm: &Vm, what: &str) -> JsResult<u64> {
        let integer = self.to_integer(vm)?;
        if !(0.0..=Value::MAX_SAFE_INTEGER as f64).contains(&integer) {
            return Err(vm.range_error(format_args!("Invalid {what}: {:?}", Value::number(integer))));
        }
        Ok(integer as u64)
    }

    /// A `start` or `end` argument: counted from the end if negative, clamped to `length`, and `default` if undefined.
    #[inline]
    pub fn to_relative_index(self, vm: &Vm, length: u64, default: u64) -> JsResult<u64> {
        if let Some(index) = self.as_relative_index(length, default) {
            return Ok(index);
        }
        if let Some(int) = self.as_int() {
            return Ok(if int < 0 { length.saturating_sub(int.unsigned_abs().into()) } else { length.min(int as u64) });
        }
        let relative = self.to_integer(vm)?;
        Ok(if relative < 0.0 { (length as f64 + relative) as u64 } else { (relative as u64).min(length) })
    }

    /// Likewise, if it is an int32 or `undefined`.
    #[inline(always)]
    pub fn as_relative_index(self, length: u64, default: u64) -> Option<u64> {
        match self.as_int() {
            Some(index @ 0..) => Some(length.min(index as u64)),
            Some(relative) => Some(length.saturating_add_signed(relative.into())),
            None => self.is_undefined().then_some(default),
        }
    }
}

impl Object {
    fn to_primitive(&self, vm: &Vm, hint: Hint) -> JsResult {
        let this = Value::from(self.gc());
        let Some(method) = this.get_method(vm, vm.name(Name::SymbolToPrimitive))? else {
            return self.ordinary_to_primitive(vm, hint);
        };
        if method.as_function().is_some_and(|method| method.data().known() == Some(Known::DateToPrimitive)) {
            return self.ordinary_to_primitive(vm, if hint == Hint::Number { hint } else { Hint::String });
        }
        let hint = [Name::default, Name::number, Name::string][hint as usize];
        match vm.call(method, this, &[vm.name(hint).word()])? {
            result if result.is_object() => Err(vm.type_error("Cannot convert object to primitive value")),
            result => Ok(result),
        }
    }

    /// 7.1.1.1 OrdinaryToPrimitive
    pub fn ordinary_to_primitive(&self, vm: &Vm, hint: Hint) -> JsResult {
        let order =
            if hint == Hint::String { [Name::toString, Name::valueOf] } else { [Name::valueOf, Name::toString] };
        let this = Value::from(self.gc());
        for key in order {
            if let Some(method) = this.get_cached(vm, vm.name(key))?.as_function() {
                let result = match this.as_date().filter(|_| method.data().known() == Some(Known::DateTime)) {
                    Some(date) => date.time().into(),
                    None => method.call(vm, this, &[])?,
                };
                if !result.is_object() {
                    return Ok(result);
                }
            }
        }
        Err(vm.type_error("Cannot convert object to primitive value"))
    }
}
