//! The scopes of a source, as an indented tree.

use crate::ast::FunctionId;
use crate::parser::check_stack;
use crate::scope::Resolution;
use crate::*;

/// Shows each scope with its variables and functions. For each unit it also shows what that declares outside itself,
/// and each distinct use that is not a plain use of a variable of its own.
pub fn scopes(program: &Parsed<'_>, stack_limit: usize) -> Result<String, Error> {
    let mut out = String::new();
    Printer::new(program, &mut out, stack_limit).unit(0).map_err(|error| *error)?;
    Ok(out)
}

struct Printer<'p> {
    unit: &'p Parsed<'p>,
    /// By scope, what is directly inside it.
    children: Vec<(Vec<ScopeId>, Vec<FunctionId>)>,
    out: &'p mut String,
    stack_limit: usize,
}

fn words<const N: usize>(candidates: [(bool, &str); N]) -> String {
    candidates.into_iter().filter(|&(applies, _)| applies).flat_map(|(_, word)| [", ", word]).collect()
}

impl<'p> Printer<'p> {
    fn new(unit: &'p Parsed<'p>, out: &'p mut String, stack_limit: usize) -> Printer<'p> {
        let mut children = vec![(Vec::new(), Vec::new()); unit.scopes.scope_count()];
        for (index, scope) in unit.scopes.scopes.iter().enumerate() {
            if let Some(parent) = scope.parent {
                children[parent.index()].0.push(ScopeId(index as u32));
            }
        }
        for (index, function) in unit.functions.iter().enumerate() {
            children[function.defined_in.index()].1.push(FunctionId(index as u32));
        }
        Printer { unit, children, out, stack_limit }
    }

    fn line(&mut self, depth: usize, text: &str) {
        self.out.extend(std::iter::repeat_n("  ", depth).chain([text, "\n"]));
    }

    fn name(&self, variable: VarId) -> Text<'p> {
        self.unit.names.text(self.unit.scopes.variable(variable).name)
    }

    fn unit(&mut self, depth: usize) -> Result<(), Box<Error>> {
        let Parsed { scopes, names, .. } = self.unit;
        for declaration in scopes.outer_declarations() {
            let kind = match declaration.kind {
                OuterDeclarationKind::Function(_) => "Function".into(),
                kind => format!("{kind:?}"),
            };
            let destination = match declaration.destination {
                Destination::Global => "global".into(),
                Destination::Variable(variable) => self.place(variable),
                Destination::EvalObject(object) => format!("in {}", self.name(object)),
            };
            self.line(depth, &format!("declares {}: {kind}, {destination}", names.text(declaration.name)));
        }
        let uses: std::collections::BTreeSet<_> =
            scopes.resolutions.iter().filter_map(|&it| self.notable_use(it)).collect();
        for text in uses {
            self.line(depth, &text);
        }
        self.scope(self.unit.scope, depth)
    }

    /// Depths count from the context that the unit starts in.
    fn place(&self, id: VarId) -> String {
        let scopes = &self.unit.scopes;
        let variable = scopes.variable(id);
        let place = match variable.location {
            Location::Local => "local".into(),
            Location::Context(slot) => format!("slot {slot}"),
            Location::Import(slot) => format!("import slot {slot}"),
            Location::Export(slot) => format!("export slot {slot}"),
        };
        match scopes.scope(self.unit.scope).parent.filter(|_| scopes.scope(variable.scope).is_outer) {
            Some(around) => format!("outer {place} at depth {}", scopes.context_depth(around, variable.scope)),
            None => place,
        }
    }

    fn notable_use(&self, resolution: Resolution) -> Option<String> {
        let scopes = &self.unit.scopes;
        let Resolution { name, target, needs_tdz_check, dynamic } = resolution;
        let objects = &scopes.dynamic[dynamic.0 as usize..dynamic.1 as usize];
        let (name, place) = match target {
            // What an eval might have used, had it existed.
            Target::Global if self.unit.names.text(name).units().next() == Some(b'.'.into()) => return None,
            Target::Global => (self.unit.names.text(name), "global".into()),
            Target::Variable(id)
                if needs_tdz_check || !objects.is_empty() || scopes.scope(scopes.variable(id).scope).is_outer =>
            {
                (self.name(id), self.place(id))
            }
            Target::Variable(_) => return None,
        };
        let searched: String = objects.iter().map(|&object| format!("{} then ", self.name(object))).collect();
        Some(format!("uses {name}: {searched}{place}{}", words([(needs_tdz_check, "checked")])))
    }

    fn variable(&mut self, id: VarId, depth: usize) {
        let variable = self.unit.scopes.variable(id);
        let start = match variable.initial_value {
            InitialValue::None => String::new(),
            InitialValue::Copy(_) => ", starts as the parameter".into(),
            value => format!(", starts as {value:?}"),
        };
        let facts = words([(variable.captured, "captured"), (variable.assigned_once, "assigned once")]);
        self.line(depth, &format!("{}: {:?}, {}{start}{facts}", self.name(id), variable.kind, self.place(id)));
    }

    fn scope(&mut self, id: ScopeId, mut depth: usize) -> Result<(), Box<Error>> {
        check_stack(self.stack_limit, Span::default())?;
        let scope = self.unit.scopes.scope(id);
        if !scope.variables.is_empty() || scope.has_context {
            let context = if scope.has_context { format!(", context of {}", scope.slot_count) } else { String::new() };
            let disposal = scope.disposal.map_or(String::new(), |disposal| format!(", {disposal:?} disposal"));
            self.line(depth, &format!("{:?} scope{context}{disposal}", scope.kind));
            depth += 1;
            scope.variables.iter().for_each(|&variable| self.variable(variable, depth));
        }
        let (scopes, functions) = std::mem::take(&mut self.children[id.index()]);
        functions.into_iter().try_for_each(|function| self.function(function, depth))?;
        scopes.into_iter().try_for_each(|scope| self.scope(scope, depth))
    }

    fn function(&mut self, id: FunctionId, depth: usize) -> Result<(), Box<Error>> {
        let function = self.unit.function(id);
        let name = function.name().map_or(String::new(), |name| format!(" {}", self.unit.names.text(name)));
        let LineColumn { line, column } = self.unit.source.line_column(function.span().start);
        let facts = words([
            (function.is_strict(), "strict"),
            (function.is_async(), "async"),
            (function.is_generator(), "generator"),
            (self.unit.scopes.annex_b_copy(id).is_some(), "also a var"),
        ]);
        self.line(depth, &format!("function{name} at {line}:{column}: {:?}{facts}", function.kind()));
        let arena = Arena::new();
        let unit = parse_function(&arena, function, self.stack_limit)?;
        Printer::new(&unit, self.out, self.stack_limit).unit(depth + 1)
    }
}
