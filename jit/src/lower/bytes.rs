//! Numbers in a buffer, at any alignment and in either byte order.

use super::Lowering;
use crate::ir::kernel::KernelId;
use crate::ir::{Access, Class, NodeId, Width};
use crate::machine::{BinaryOp, Temp, UnaryOp};

const BYTE: Access = Access::new(0, Width::U8, Class::VIEW_ELEMENT);

impl Lowering<'_> {
    pub(super) fn vector_loop(&mut self, kernel: KernelId, inputs: &[NodeId]) -> Temp {
        let kernel = &self.graph.kernels[kernel.index()];
        let arguments: Vec<_> =
            inputs.iter().zip(&kernel.inputs).map(|(&input, &rep)| self.as_rep(input, rep)).collect();
        let result = self.m.vector_loop(kernel.clone(), &arguments);
        self.meter_kernel(kernel, result);
        result
    }

    pub(super) fn load_bytes(&mut self, width: Width, swaps: bool, operands: &[NodeId]) -> Temp {
        let address = self.place(BYTE, operands);
        if !swaps || width.bytes() == 1 {
            return self.m.load(width, address);
        }
        let bits = self.m.load(integer_of(width), address);
        let swapped = self.m.unary(UnaryOp::SwapBytes, bits);
        match width {
            Width::I16 => self.m.with_constant(BinaryOp::Sar, swapped, 16),
            Width::U16 => self.m.with_constant(BinaryOp::Shr, swapped, 16),
            Width::F32 => self.m.unary(UnaryOp::SingleBitsToFloat, swapped),
            Width::F64 => self.m.unary(UnaryOp::BitsToFloat, swapped),
            _ => swapped,
        }
    }

    pub(super) fn store_bytes(&mut self, width: Width, swaps: bool, operands: &[NodeId]) {
        let value = self.for_width(width, operands[0]);
        let address = self.place(BYTE, &operands[1..]);
        if !swaps || width.bytes() == 1 {
            return self.m.store(width, value, address);
        }
        let bits = match width {
            Width::I16 | Width::U16 => self.m.with_constant(BinaryOp::Shl, value, 16),
            Width::F32 => self.m.unary(UnaryOp::FloatToSingleBits, value),
            Width::F64 => self.m.unary(UnaryOp::FloatToBits, value),
            _ => value,
        };
        let swapped = self.m.unary(UnaryOp::SwapBytes, bits);
        self.m.store(integer_of(width), swapped, address);
    }
}

fn integer_of(width: Width) -> Width {
    match width {
        Width::F32 => Width::I32,
        Width::F64 => Width::Word,
        _ => width,
    }
}
