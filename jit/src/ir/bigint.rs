//! The 64-bit form of BigInts.
//!
//! A BigInt that fits 64 bits is a word, and an `Allocate` that boxes the word. Arithmetic uses the word alone. So the box
//! is a dead or a virtual object unless the value is stored, and an exit builds it as it does any other.

use upshift_vm::{BigInt, Kind, ShapeId};

use super::{Compare, Graph, Inputs, Node, NodeId, Op};

/// A range of BigInts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum BigIntForm {
    /// What is both of the next two.
    Uint63,
    Int64,
    Uint64,
    /// So far below the limit that no one operator but `**` and a far shift can pass it.
    Moderate,
}

impl BigIntForm {
    pub const MODERATE_BITS: u64 = 1 << 24;

    /// The narrowest, if 64 bits will do.
    pub fn of(bigint: &BigInt) -> Option<BigIntForm> {
        match (bigint.as_i64(), bigint.as_u64()) {
            (Some(_), Some(_)) => Some(BigIntForm::Uint63),
            (Some(_), None) => Some(BigIntForm::Int64),
            (None, unsigned) => unsigned.map(|_| BigIntForm::Uint64),
        }
    }

    /// The narrowest that has the values of both.
    pub fn union(self, other: BigIntForm) -> BigIntForm {
        match (self, other) {
            (BigIntForm::Uint63, form) | (form, BigIntForm::Uint63) => form,
            _ if self == other => self,
            _ => BigIntForm::Moderate,
        }
    }
}

impl Graph {
    /// The inputs of the `Allocate` that boxes the word `low`, given its `BigIntSummary`.
    pub fn bigint_fields(&mut self, form: BigIntForm, summary: NodeId, low: NodeId) -> Inputs {
        let mut fields = Inputs::from_slice(&[self.int(ShapeId::BIGINT.0 as i32), summary, low]);
        if form == BigIntForm::Uint64 {
            fields.push(self.word(0));
        }
        fields
    }

    /// The form and the word of a box, or of a constant that fits one.
    pub fn unboxed_bigint(&mut self, node: NodeId) -> Option<(BigIntForm, NodeId)> {
        if self[node].op == Op::Allocate(Kind::BigInt)
            && let Op::BigIntSummary(form) = self[self.resolve(self[node].inputs[1])].op
        {
            return Some((form, self.resolve(self[node].inputs[2])));
        }
        let &(form, low) = self.bigint_constants.get(&node)?;
        Some((form, self.word(low as usize)))
    }

    /// Simplifies a `BigIntFits` of a box.
    pub(super) fn fold_fits(&mut self, node: &mut Node, wanted: BigIntForm) -> Option<NodeId> {
        let (form, low) = self.unboxed_bigint(node.inputs[0])?;
        if form.union(wanted) == wanted {
            return Some(self.boolean(true));
        }
        *node = Node::new(Op::WordCompare(Compare::LessOrEqual), &[self.word(0), low], node.position);
        None
    }
}
