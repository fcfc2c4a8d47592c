//! The text of a function, for `--print-ir` and listings.

use super::{Address, Callee, Condition, Function, Instr, MachineType, Origin, Target, Temp};
use crate::ir::PositionId;

impl Function {
    /// A line for each instruction, with its position.
    pub fn lines(&self) -> Vec<(String, Option<PositionId>)> {
        let mut lines = Vec::new();
        let mut position = None;
        for instr in &self.instrs {
            match (*instr, instr.result()) {
                (Instr::Position(at), _) => position = Some(at),
                (Instr::Bind(label), _) => {
                    let cold = if self.labels[label.index()].is_cold { " cold" } else { "" };
                    lines.push((format!("L{}({}){cold}:", label.0, self.names(self.params(label))), None));
                }
                (_, Some(result)) => lines.push((format!("    t{} = {}", result.0, self.text(instr)), position)),
                (_, None) => lines.push((format!("    {}", self.text(instr)), position)),
            }
        }
        lines
    }

    fn text(&self, instr: &Instr) -> String {
        use Instr::*;
        match *instr {
            Parameter { index, .. } => format!("Parameter {index}"),
            Binary { op, left, right, .. } => format!("{op:?} {}", self.names(&[left, right])),
            Checked { op, left, right, exit, .. } => {
                format!("{op:?} {} else exit {}", self.names(&[left, right]), exit.0)
            }
            Float { op, left, right, .. } => format!("Float{op:?} {}", self.names(&[left, right])),
            Unary { op, input, .. } => format!("{op:?} {}", self.name(input)),
            Set { condition, .. } => self.condition(condition),
            Select { condition, yes, no, .. } => {
                format!("{} ? {} : {}", self.condition(condition), self.name(yes), self.name(no))
            }
            Load { width, address, .. } => format!("Load.{width:?} {}", self.address(address)),
            Store { width, value, address } => {
                format!("Store.{width:?} {}, {}", self.address(address), self.name(value))
            }
            Increment { address, amount, .. } => format!("Increment {}, {}", self.address(address), self.name(amount)),
            Call { callee: Callee::Address(_), arguments, .. } => {
                format!("Call ({})", self.names(self.list(arguments)))
            }
            Call { callee: Callee::Field(base, offset), arguments, .. } => {
                format!("Call [{}+{offset}] ({})", self.name(base), self.names(self.list(arguments)))
            }
            JumpIf { condition, target: Target::Label(label) } => {
                format!("If {} -> L{}", self.condition(condition), label.0)
            }
            JumpIf { condition, target: Target::Exit(exit) } => {
                format!("If {} exit {}", self.condition(condition), exit.0)
            }
            Jump { label, arguments } => format!("Jump L{}({})", label.0, self.names(self.list(arguments))),
            Switch { index, labels } => {
                let labels = self.label_lists[labels.range()].iter().map(|label| format!(" -> L{}", label.0));
                format!("Switch {}{}", self.name(index), labels.collect::<String>())
            }
            Exit(exit) => format!("Exit {}", exit.0),
            Return(value) => format!("Return {}", self.name(value)),
            VectorTotal { vector_loop, total, .. } => {
                format!("VectorTotal[{}] {}", total.0, self.names(&[vector_loop]))
            }
            VectorLoop { arguments, .. } => format!("VectorLoop ({})", self.names(self.list(arguments))),
            RareCall { .. } => "RareCall".into(),
            Trap | Position(_) | Bind(_) => format!("{instr:?}"),
        }
    }

    fn condition(&self, Condition { test, left, right, field }: Condition) -> String {
        match field {
            Some((width, offset)) => format!("{test:?} {width:?}[{}+{offset}], {}", self.name(left), self.name(right)),
            None => format!("{test:?} {}", self.names(&[left, right])),
        }
    }

    fn address(&self, Address { base, index, shift, offset }: Address) -> String {
        let index = index.map(|index| format!("+{}*{}", self.name(index), 1 << shift)).unwrap_or_default();
        format!("[{}{index}+{offset}]", self.name(base))
    }

    fn names(&self, temps: &[Temp]) -> String {
        temps.iter().map(|&temp| self.name(temp)).collect::<Vec<_>>().join(", ")
    }

    /// Addresses are left out, so that two runs print the same.
    fn name(&self, temp: Temp) -> String {
        match (self.origin(temp), self.ty(temp)) {
            (Origin::Computed, _) => format!("t{}", temp.0),
            (Origin::Engine, _) => "engine".into(),
            (Origin::Area(0), _) => "area".into(),
            (Origin::Area(offset), _) => format!("area+{offset}"),
            (Origin::Bits(bits), MachineType::Int32) => (bits as i32).to_string(),
            (Origin::Bits(bits), MachineType::Float) => format!("{:?}", f64::from_bits(bits)),
            (Origin::Bits(bits), MachineType::Word) if (1 << 44..1 << 48).contains(&bits) => "<address>".into(),
            (Origin::Bits(bits), MachineType::Word) => format!("{bits:#x}"),
        }
    }
}
