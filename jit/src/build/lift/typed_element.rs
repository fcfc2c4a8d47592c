//! Between values and what a buffer holds, for typed arrays and DataViews alike. `kind` is that of the typed array.

use upshift_vm::Kind;

use super::extent::Extent;
use crate::build::Builder;
use crate::helpers;
use crate::ir::{NodeId, Op, Type};

impl Builder<'_> {
    pub fn load_typed_element(&mut self, kind: Kind, array: NodeId, index: NodeId, may_be_wide: bool) -> NodeId {
        let (access, data, index) = self.require_typed_element(kind, array, index);
        let element = self.emit_typed(Op::Load(access), &[data, index], access.width.element_type());
        self.decode_element(kind, element, may_be_wide)
    }

    /// `may_be_wide` says whether to expect a uint32 that is no int32.
    pub fn decode_element(&mut self, kind: Kind, element: NodeId, may_be_wide: bool) -> NodeId {
        match kind {
            Kind::Uint32Array => self.uint32(element, may_be_wide),
            Kind::Float16Array => self.emit(Op::FloatCall(helpers::from_float16 as *const () as usize), &[element]),
            Kind::BigInt64Array => self.box_bigint(element, Extent::INT64),
            Kind::BigUint64Array => self.box_bigint(element, Extent::UINT64),
            _ => element,
        }
    }

    /// Requires a value whose conversion runs none of the program.
    pub fn encode_element(&mut self, kind: Kind, value: NodeId) -> NodeId {
        if matches!(kind, Kind::BigInt64Array | Kind::BigUint64Array) {
            return self.require_low_bits(value);
        }
        self.require_type(value, Type::NUMBER);
        match kind {
            Kind::Float32Array | Kind::Float64Array => self.emit(Op::AsFloat64, &[value]),
            Kind::Uint8ClampedArray => self.emit(Op::Clamp, &[value]),
            Kind::Float16Array => {
                let bits = self.emit(Op::FloatCall(helpers::to_float16 as *const () as usize), &[value]);
                self.emit(Op::Truncate, &[bits])
            }
            _ => self.emit(Op::Truncate, &[value]),
        }
    }
}
