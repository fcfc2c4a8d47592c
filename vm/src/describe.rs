//! Values and shapes in a programmer's words, for messages and events. Nothing here runs a program or allocates a cell.

use crate::{Kind, Shape, ShapeId, Value, Vm, number};

const MAX_QUOTED: usize = 200;
const MAX_LISTED_FIELDS: usize = 12;

impl Value {
    /// A primitive as source text, and an object by its kind.
    pub fn describe(self) -> String {
        if let Some(number) = self.as_number() {
            number::to_string(number, &mut number::Buffer::new()).into()
        } else if let Some(string) = self.as_string() {
            if string.len() > MAX_QUOTED {
                format!("a string of {} characters", string.len())
            } else {
                format!("\"{string}\"")
            }
        } else if let Some(symbol) = self.as_symbol() {
            symbol.to_string()
        } else if let Some(bigint) = self.as_bigint() {
            if bigint.bits() > 4 * MAX_QUOTED as u64 { "a BigInt".into() } else { format!("{}n", *bigint) }
        } else if let Some(function) = self.as_function() {
            format!("function {}()", function.data().name())
        } else {
            match (self, self.kind()) {
                (_, Some(kind)) if (Kind::Promise..Kind::Proxy).contains(&kind) => "#<Object>".into(),
                (_, Some(kind)) => format!("#<{kind:?}>"),
                (Value::UNDEFINED, _) => "undefined".into(),
                (Value::NULL, _) => "null".into(),
                (Value::HOLE, _) => "<hole>".into(),
                _ => self.to_boolean().to_string(),
            }
        }
    }

    /// The type, as finely as speculation tells types apart.
    pub fn describe_type(self) -> &'static str {
        match (self, self.kind()) {
            _ if self.is_int() => "an int32",
            _ if self.is_number() => "a double",
            (Value::UNDEFINED, _) => "undefined",
            (Value::NULL, _) => "null",
            (Value::HOLE, _) => "a hole",
            (_, None) => "a boolean",
            (_, Some(kind)) if kind.is_string() => "a string",
            (_, Some(Kind::Symbol)) => "a symbol",
            (_, Some(Kind::BigInt)) => "a BigInt",
            (_, Some(Kind::Array)) => "an array",
            (_, Some(kind)) if kind.is_typed_array() => "a typed array",
            _ if self.is_callable() => "a function",
            _ => "an object",
        }
    }
}

impl Shape {
    /// Such as `{x, y}#12`.
    pub fn describe(&self) -> String {
        let mut names: Vec<_> = self.fields().take(MAX_LISTED_FIELDS).map(|field| field.key.to_string()).collect();
        if self.is_dictionary() {
            names.push("dictionary".into());
        } else if self.field_count() > MAX_LISTED_FIELDS {
            names.push("…".into());
        }
        let kind = if self.kind == Kind::Object { String::new() } else { format!("{:?} ", self.kind) };
        format!("{kind}{{{}}}#{}", names.join(", "), self.id.0)
    }
}

impl ShapeId {
    pub fn describe(self, vm: &Vm) -> String {
        const PRIMITIVES: [&str; 7] =
            ["nothing", "string", "symbol", "BigInt", "number", "boolean", "undefined or null"];
        PRIMITIVES.get(self.0 as usize).map_or_else(|| vm.shape(self).describe(), |&name| name.into())
    }
}

impl crate::ElementsKind {
    pub fn describe(self) -> String {
        let values = if self.contains(Self::ANY) {
            "any"
        } else if self.is_double() {
            "double"
        } else {
            "int32"
        };
        let density = if self.contains(Self::INDIRECT) {
            "sparse"
        } else if self.contains(Self::FROZEN) {
            "frozen"
        } else if self.contains(Self::SEALED) {
            "sealed"
        } else if self.contains(Self::READ_ONLY) {
            "shared"
        } else if self.contains(Self::HOLEY) {
            "holey"
        } else {
            "packed"
        };
        format!("{density} {values}")
    }
}
