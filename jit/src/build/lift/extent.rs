//! How large a BigInt can be.

use upshift_vm::{BigInt, BinaryOp};

use crate::ir::BigIntForm;

/// The integers below 2^`bits`: from −2^`bits` if it `is_signed`, and otherwise from 0.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Extent {
    pub bits: u64,
    pub is_signed: bool,
}

impl Extent {
    pub const INT64: Extent = Extent::signed(63);
    pub const UINT64: Extent = Extent::unsigned(64);

    pub const fn signed(bits: u64) -> Extent {
        Extent { bits, is_signed: true }
    }

    pub const fn unsigned(bits: u64) -> Extent {
        Extent { bits, is_signed: false }
    }

    pub fn of(bigint: &BigInt) -> Extent {
        Extent { bits: bigint.bits(), is_signed: bigint.is_negative() }
    }

    pub fn of_form(form: BigIntForm) -> Extent {
        match form {
            BigIntForm::Uint63 => Extent::unsigned(63),
            BigIntForm::Int64 => Extent::INT64,
            BigIntForm::Uint64 => Extent::UINT64,
            BigIntForm::Moderate => Extent::signed(BigIntForm::MODERATE_BITS),
        }
    }

    pub fn fits(self, form: BigIntForm) -> bool {
        self.within(Extent::of_form(form)) == self
    }

    /// The narrowest form in which a word holds all its values.
    pub fn word_form(self) -> Option<BigIntForm> {
        [BigIntForm::Uint63, BigIntForm::Int64, BigIntForm::Uint64].into_iter().find(|&form| self.fits(form))
    }

    /// The intersection.
    pub fn within(self, other: Extent) -> Extent {
        Extent { bits: self.bits.min(other.bits), is_signed: self.is_signed && other.is_signed }
    }

    /// Of the result of an operator that is neither a shift nor `**`.
    pub fn of_result(op: BinaryOp, left: Extent, right: Extent) -> Extent {
        let widest = left.bits.max(right.bits);
        let is_signed = left.is_signed || right.is_signed;
        // The product or the quotient of two negative numbers can be a power of two that neither extent has.
        let edge = u64::from(left.is_signed && right.is_signed);
        match op {
            BinaryOp::Add => Extent { bits: widest + 1, is_signed },
            BinaryOp::Sub => Extent::signed(widest + u64::from(is_signed)),
            BinaryOp::Mul => Extent { bits: left.bits + right.bits + edge, is_signed },
            BinaryOp::Div => Extent { bits: left.bits + edge, is_signed },
            BinaryOp::Mod => Extent { bits: left.bits.min(right.bits), is_signed: left.is_signed },
            BinaryOp::BitAnd => match (left.is_signed, right.is_signed) {
                (true, true) => Extent::signed(widest),
                (true, false) => right,
                (false, true) => left,
                (false, false) => left.within(right),
            },
            BinaryOp::BitOr | BinaryOp::BitXor => Extent { bits: widest, is_signed },
            BinaryOp::Exp | BinaryOp::Shl | BinaryOp::Sar | BinaryOp::Shr => unreachable!("it depends on a value"),
        }
    }
}
