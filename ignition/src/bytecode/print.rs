//! The listing that `--print-bytecode` shows.

use std::fmt::{self, Display, Formatter};

use super::{BytecodeOffset, Constant, Decoder, Instr, Opcode, SiteName, Str, Unit};

impl Unit {
    fn show(&self, string: &Str) -> String {
        string.text(&self.names).to_string()
    }

    fn show_constant(&self, constant: &Constant) -> String {
        match constant {
            Constant::Undefined => "undefined".into(),
            Constant::Null => "null".into(),
            Constant::Boolean(value) => value.to_string(),
            Constant::Hole => "hole".into(),
            Constant::Number(value) => value.to_string(),
            Constant::String(string) => format!("{:?}", self.show(string)),
            Constant::BigInt { digits, radix: 10 } => format!("{digits}n"),
            Constant::BigInt { digits, radix } => format!("{digits}n in base {radix}"),
            Constant::Array(elements) => {
                format!("[{}]", elements.iter().map(|each| self.show_constant(each)).collect::<Vec<_>>().join(", "))
            }
            Constant::Template(strings) => {
                format!("`{}`", strings.iter().map(|(_, raw)| self.show(raw)).collect::<Vec<_>>().join("${}"))
            }
            Constant::RegExp { pattern, flags } => format!("/{}/{}", self.show(pattern), self.show(flags)),
            Constant::EvalContext(_) => "the scopes around an eval".into(),
            Constant::Intrinsic(name) => format!("%{}", self.names.text(*name)),
        }
    }

    /// What the operands of `instr` refer to, in the words of the program.
    pub fn comment(&self, instr: Instr) -> Option<String> {
        use Instr::*;
        Some(match instr {
            LdaConstant { constant } | CloneArray { constant } | ThrowIfHole { name: constant } => {
                self.show_constant(&self.constants[constant.index()])
            }
            LdaGlobal { site } | StaGlobal { site } => {
                self.names.text(self.global_sites[site.index()].name).to_string()
            }
            GetNamed { site, .. } | GetNamedFrom { site, .. } | SetNamed { site, .. } => {
                match self.property_sites[site.index()].name.as_ref()? {
                    SiteName::String(name) => format!(".{}", self.show(name)),
                    SiteName::Iterator => "[Symbol.iterator]".into(),
                }
            }
            CreateClosure { function, .. } => {
                Some(self.show(&self.functions[function.index()].name)).filter(|name| !name.is_empty())?
            }
            CreateObject { literal, .. } => {
                let keys: Vec<_> = self.literals[literal.index()].keys.iter().map(|key| self.show(key)).collect();
                format!("{{{}}}", keys.join(", "))
            }
            Switch { table, .. } => {
                let table = &self.code.jump_tables[table.index()];
                let cases = table.targets.iter().zip(i64::from(table.first)..);
                cases.map(|(target, case)| format!("{case}: {target}")).collect::<Vec<_>>().join(", ")
            }
            _ => return None,
        })
    }

    /// One line for each bytecode.
    pub fn lines<'a>(&'a self, bytes: &'a [u8]) -> impl Iterator<Item = (BytecodeOffset, String)> {
        Decoder::new(bytes).map(|(offset, instr, _)| {
            let text = match Opcode::ALL[usize::from(bytes[offset.index()])] {
                prefix @ (Opcode::Wide | Opcode::ExtraWide) => format!("{prefix:?} {instr}"),
                _ => instr.to_string(),
            };
            match self.comment(instr) {
                Some(comment) => (offset, format!("{:>5}  {text:<40} ; {comment}", offset.0)),
                None => (offset, format!("{:>5}  {text}", offset.0)),
            }
        })
    }

    /// The listing of `bytes`, which are this unit's, perhaps with the feedback that running them has left.
    pub fn listing<'a>(&'a self, bytes: &'a [u8]) -> impl Display + 'a {
        fmt::from_fn(move |f| {
            write!(f, "{} bytes, {} parameters, ", bytes.len(), self.parameter_count)?;
            write!(f, "{} registers", self.code.register_count)?;
            if let Some((register, _)) = self.arguments {
                write!(f, ", arguments in {register}")?;
            }
            if let Some(register) = self.rest {
                write!(f, ", rest in {register}")?;
            }
            writeln!(f)?;
            self.lines(bytes).try_for_each(|(_, line)| writeln!(f, "{line}"))?;
            for handler in &self.code.handlers {
                writeln!(f, "handler {} for {}..{}", handler.target, handler.start, handler.end)?;
            }
            Ok(())
        })
    }
}

impl Display for Unit {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        self.listing(&self.code.bytes).fmt(f)
    }
}
