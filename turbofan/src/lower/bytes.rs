//! Numbers in a buffer, at any alignment and in either byte order.

use cranelift_codegen::ir::types::{F32, F64, I32};
use cranelift_codegen::ir::{self as clif, InstBuilder, MemFlagsData, Value};

use super::Lowering;
use crate::ir::{Access, Class, NodeId, Width};

const BYTE: Access = Access::new(0, Width::U8, Class::VIEW_ELEMENT);

fn unaligned() -> MemFlagsData {
    MemFlagsData::new().with_notrap()
}

fn integer_of(width: Width) -> clif::Type {
    clif::Type::int_with_byte_size(width.bytes() as u16).expect("it is a power of two")
}

impl Lowering<'_> {
    fn in_order(&mut self, bits: Value, width: Width, swaps: bool) -> Value {
        if swaps && width.bytes() > 1 { self.ins().bswap(bits) } else { bits }
    }

    pub(super) fn load_bytes(&mut self, width: Width, swaps: bool, operands: &[NodeId]) -> Value {
        let (_, address) = self.place(BYTE, operands);
        let bits = self.ins().load(integer_of(width), unaligned(), address, 0);
        let bits = self.in_order(bits, width, swaps);
        match width {
            Width::I8 | Width::I16 => self.ins().sextend(I32, bits),
            Width::U8 | Width::U16 => self.ins().uextend(I32, bits),
            Width::F64 => self.ins().bitcast(F64, MemFlagsData::new(), bits),
            Width::F32 => {
                let single = self.ins().bitcast(F32, MemFlagsData::new(), bits);
                self.ins().fpromote(F64, single)
            }
            _ => bits,
        }
    }

    pub(super) fn store_bytes(&mut self, width: Width, swaps: bool, operands: &[NodeId]) {
        let ((_, address), ty) = (self.place(BYTE, &operands[1..]), integer_of(width));
        let bits = if width.is_float() {
            let double = self.float(operands[0]);
            let float = if width == Width::F32 { self.ins().fdemote(F32, double) } else { double };
            self.ins().bitcast(ty, MemFlagsData::new(), float)
        } else {
            let int = self.int(operands[0]);
            if ty == I32 { int } else { self.ins().ireduce(ty, int) }
        };
        let bits = self.in_order(bits, width, swaps);
        self.ins().store(unaligned(), bits, address, 0);
    }
}
