//! The elements of typed arrays, and those of plain arrays, which are boxed.

use upshift_jit::ir::kernel::{Place, Step, StepId};
use upshift_jit::ir::{Access, Class, Compare, IntOp, NodeId, Rep, Type, Width};
use upshift_vm::Value;

use super::{Analysis, Meaning};

impl Analysis<'_> {
    fn place(&mut self, access: Access, operands: &[NodeId]) -> Option<Place> {
        let &[data, index] = operands else { return None };
        let rep = match access {
            Access::ELEMENT => Rep::Tagged,
            Access { class: Class::VIEW_ELEMENT, offset: 0, width } if width != Width::Word => Rep::Word,
            _ => return None,
        };
        Some(Place { position: self.position(index)?, data: self.input(data, rep)?, width: access.width })
    }

    pub(super) fn load(&mut self, access: Access, operands: &[NodeId], ty: Type) -> Option<Meaning> {
        let place = self.place(access, operands)?;
        let loaded = self.push(Step::Load(place));
        Some(match place.width {
            Width::Tagged => self.unbox(loaded, ty),
            width if width.is_float() => Meaning::Floats(loaded),
            _ => Meaning::Ints(loaded),
        })
    }

    pub(super) fn store(&mut self, access: Access, inputs: &[NodeId]) -> Option<()> {
        let place = self.place(access, &inputs[1..])?;
        let mut value = match (place.width, self.graph[inputs[0]].ty) {
            (Width::F32 | Width::F64, _) | (Width::Tagged, Type::DOUBLE) => self.floats(inputs[0])?,
            (Width::Tagged, ty) if ty != Type::INT32 => return None,
            _ => self.ints(inputs[0])?,
        };
        if place.width == Width::Tagged {
            value = self.push(Step::Box(value));
        }
        if self.is_conditional(self.block) {
            let mask = self.mask_of(self.block)?;
            let old = self.push(Step::Load(place));
            value = self.push(Step::Select(mask, value, old));
            self.kernel.rewrites |= place.width != Width::Tagged;
        }
        self.push(Step::Store(place, value));
        Some(())
    }

    pub(super) fn boxed(&self, node: NodeId) -> Option<StepId> {
        if let Meaning::Boxed(bits) = *self.meanings.get(&node)? { Some(bits) } else { None }
    }

    pub(super) fn unbox(&mut self, bits: StepId, ty: Type) -> Meaning {
        match ty {
            Type::INT32 => Meaning::Ints(self.push(Step::LowBits(bits))),
            Type::DOUBLE => Meaning::Floats(self.push(Step::UnboxDouble(bits))),
            _ if ty.is(Type::NUMBER) => {
                let [high, tag] = [self.push(Step::HighBits(bits)), self.int((Value::INT_TAG >> 32) as i32)];
                let is_int = self.push(Step::Compare(Compare::Equal, high, tag));
                let [int, double] = [Step::LowBits(bits), Step::UnboxDouble(bits)].map(|step| self.push(step));
                let converted = self.push(Step::AsFloat64(int));
                Meaning::Floats(self.push(Step::Select(is_int, converted, double)))
            }
            _ => Meaning::Boxed(bits),
        }
    }

    pub(super) fn require_int32(&mut self, bits: StepId) -> Option<Meaning> {
        let [high, tag] = [self.push(Step::HighBits(bits)), self.int((Value::INT_TAG >> 32) as i32)];
        self.require_equal(high, tag)?;
        Some(self.unbox(bits, Type::INT32))
    }

    pub(super) fn is_number(&mut self, value: NodeId) -> Option<Step> {
        let bits = self.boxed(value)?;
        let [high, least] = [self.push(Step::HighBits(bits)), self.int((Value::DOUBLE_OFFSET >> 32) as i32)];
        Some(Step::Compare(Compare::BelowOrEqual, least, high))
    }

    pub(super) fn is_hole(&mut self, value: NodeId) -> Option<Step> {
        let bits = self.boxed(value)?;
        let [high, zero] = [self.push(Step::HighBits(bits)), self.int(0)];
        let is_small = self.push(Step::Compare(Compare::Equal, high, zero));
        // Among numbers, nothing else has no tag.
        if self.graph[value].ty.is(Type::NUMBER | Type::HOLE) {
            return Some(Step::Copy(is_small));
        }
        let [low, hole] = [self.push(Step::LowBits(bits)), self.int(Value::HOLE.bits() as i32)];
        Some(Step::Logic(IntOp::And, is_small, self.push(Step::Compare(Compare::Equal, low, hole))))
    }
}
