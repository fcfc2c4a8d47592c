//! Binds each use in a unit to its variable.
//!
//! Synthetic variables, `arguments` and a function's own name are declared when a lookup first reaches their scope.
//! The scopes around the unit are appended to its own, and a variable of theirs is copied in when it is first found.

use super::builder::{Access, RawScope, RawVariable, ScopeBuilder, Use, home_name};
use super::info::{SavedVariable, ScopeInfo};
use super::*;
use crate::{Error, FunctionFlags, FunctionKind, Names};

const ROOT: ScopeId = ScopeBuilder::ROOT;

/// What the analysis needs to know of a unit besides what the parser recorded.
#[derive(Clone, Copy)]
pub(crate) struct Unit<'u> {
    pub names: &'u Arc<Names>,
    pub outer: Option<&'u Arc<ScopeInfo>>,
    pub function: Option<(FunctionKind, FunctionFlags)>,
    pub own_name: Option<Name>,
    pub is_direct_eval: bool,
}

pub(super) struct Resolver<'u> {
    pub unit: Unit<'u>,
    pub raw: ScopeBuilder,
    /// The scopes from this index on are those of `outer`, innermost first.
    pub own_scopes: usize,
    pub outer: Vec<&'u Arc<ScopeInfo>>,
    pub imported: FxHashMap<VarId, SavedVariable>,
    /// By scope: a direct eval can see it.
    pub seen_by_eval: Vec<bool>,
    /// Variables that some use checks for the hole.
    pub checked: Vec<VarId>,
    pub result: Scopes,
}

/// Returns the scopes, and the scope of the function's body if it is entered apart from the parameters'.
pub(crate) fn analyze(mut raw: ScopeBuilder, unit: Unit<'_>) -> Result<(Scopes, Option<ScopeId>), Error> {
    let mut body_scope = (raw.var_scope != ROOT).then_some(raw.var_scope);
    // A function declaration replaces the parameter of its name, so it has to wait until that is bound.
    if raw.functions.iter().any(|declared| raw.variables[declared.variable.index()].kind == VariableKind::Parameter) {
        body_scope = Some(raw.open(ScopeKind::FunctionBody, raw.scopes[ROOT.index()].strict));
    }
    let own_scopes = raw.scopes.len();
    let outer: Vec<_> = ScopeInfo::chain(unit.outer).collect();
    let mut inner = ROOT;
    for info in &outer {
        let id = ScopeId(raw.scopes.len() as u32);
        raw.scopes.push(RawScope { kind: info.kind, parent: None, strict: info.strict, disposal: None, filter: 0 });
        raw.scopes[inner.index()].parent = Some(id);
        inner = id;
    }
    let mut resolver = Resolver {
        unit,
        raw,
        own_scopes,
        outer,
        imported: FxHashMap::default(),
        seen_by_eval: vec![false; own_scopes],
        checked: Vec::new(),
        result: Scopes::default(),
    };
    resolver.hoist()?;
    resolver.prepare_for_evals();
    resolver.copy_parameters_to_body();
    resolver.resolve_uses()?;
    Ok((resolver.allocate(body_scope), body_scope))
}

impl<'u> Resolver<'u> {
    pub fn info(&self, scope: ScopeId) -> Option<&'u Arc<ScopeInfo>> {
        scope.index().checked_sub(self.own_scopes).map(|index| self.outer[index])
    }

    pub fn function_of(&self, scope: ScopeId) -> Option<(FunctionKind, FunctionFlags)> {
        if scope == ROOT { self.unit.function } else { self.info(scope)?.function }
    }

    fn scopes_from(&self, scope: ScopeId) -> impl Iterator<Item = ScopeId> {
        std::iter::successors(Some(scope), |&scope| self.raw.parent(scope))
    }

    fn variable(&mut self, id: VarId) -> &mut RawVariable {
        &mut self.raw.variables[id.index()]
    }

    fn add_writes(&mut self, id: VarId, count: u8) {
        let variable = self.variable(id);
        variable.writes = variable.writes.saturating_add(count);
    }

    /// The variable `name` of exactly this scope.
    #[inline]
    pub fn find(&mut self, scope: ScopeId, name: Name) -> Option<VarId> {
        match self.raw.find(scope, name) {
            Some(variable) if scope != ROOT || name != Name::ARGUMENTS => Some(variable),
            declared if scope == ROOT => self.declare_implicit(name, declared),
            _ => self.import(scope, name),
        }
    }

    fn import(&mut self, scope: ScopeId, name: Name) -> Option<VarId> {
        let saved = self.info(scope)?.find(name, self.unit.names)?;
        let variable = self.raw.add(scope, name, saved.kind, 0);
        self.imported.insert(variable, saved);
        if let (VariableKind::PrivateAccessor { .. }, Location::Context(slot)) = (saved.kind, saved.location) {
            let kind = VariableKind::Synthetic;
            let location = Location::Context(slot + 1);
            let setter = self.raw.add_hidden(scope, name, kind, 0);
            self.imported.insert(setter, SavedVariable { kind, location, ..saved });
        }
        Some(variable)
    }

    /// A variable that the unit has without declaring it.
    fn declare_implicit(&mut self, name: Name, declared: Option<VarId>) -> Option<VarId> {
        use FunctionKind::*;
        let function = self.unit.function.filter(|&(kind, _)| kind != Arrow);
        let (kind, initial_value) = match (name, function) {
            (Name::THIS, Some((DerivedConstructor, _))) => (VariableKind::This, InitialValue::Hole),
            (Name::THIS, Some(_)) => (VariableKind::This, InitialValue::Receiver),
            (Name::THIS, None) if self.unit.function.is_some() && self.unit.outer.is_some() => return None,
            (Name::THIS, None) if self.unit.is_direct_eval => return None,
            (Name::THIS, None) if self.raw.kind(ROOT) == ScopeKind::Module => {
                (VariableKind::This, InitialValue::Undefined)
            }
            (Name::THIS, None) => (VariableKind::This, InitialValue::Receiver),
            (Name::NEW_TARGET, Some(_)) => (VariableKind::Synthetic, InitialValue::NewTarget),
            (Name::ACTIVE_FUNCTION, Some((DerivedConstructor, _))) => (VariableKind::Synthetic, InitialValue::Closure),
            (Name::ARGUMENTS, Some((kind, flags))) if !matches!(kind, ClassInitializer | StaticBlock) => {
                return Some(self.declare_arguments(declared, flags));
            }
            _ if declared.is_none() && Some(name) == self.unit.own_name => {
                (VariableKind::FunctionName, InitialValue::Closure)
            }
            _ => return declared,
        };
        let variable = self.raw.add(ROOT, name, kind, 0);
        self.variable(variable).initial_value = initial_value;
        Some(variable)
    }

    fn declare_arguments(&mut self, declared: Option<VarId>, flags: FunctionFlags) -> VarId {
        let id = declared.unwrap_or_else(|| self.raw.add(ROOT, Name::ARGUMENTS, VariableKind::Var, 0));
        let variable = self.variable(id);
        if variable.kind != VariableKind::Var || variable.initial_value != InitialValue::None {
            return id;
        }
        let mapped = flags.contains(FunctionFlags::SIMPLE_PARAMETERS) && !flags.contains(FunctionFlags::STRICT);
        variable.initial_value = if mapped { InitialValue::MappedArguments } else { InitialValue::UnmappedArguments };
        self.add_writes(id, 1);
        for parameter in
            self.raw.variables.iter_mut().filter(|variable| mapped && variable.kind == VariableKind::Parameter)
        {
            (parameter.captured, parameter.writes) = (true, 2);
        }
        id
    }

    /// Where a `var` of a script or of sloppy eval code lands, or `None` if a scope on the way declares the name.
    fn outer_destination(&mut self, name: Name) -> Option<Destination> {
        for scope in (self.own_scopes..self.raw.scopes.len()).map(|index| ScopeId(index as u32)) {
            let found = self.find(scope, name).map(|id| (id, self.variable(id).kind));
            match self.raw.kind(scope) {
                ScopeKind::Function | ScopeKind::FunctionBody => {
                    let in_parameters = self
                        .function_of(scope)
                        .is_some_and(|(_, flags)| !flags.contains(FunctionFlags::SIMPLE_PARAMETERS));
                    return match found {
                        None | Some((_, VariableKind::FunctionName)) => {
                            self.find(scope, Name::EVAL_OBJECT).map(Destination::EvalObject)
                        }
                        Some((_, VariableKind::Let | VariableKind::Const)) => None,
                        Some((id, _)) => (!in_parameters).then_some(Destination::Variable(id)),
                    };
                }
                ScopeKind::Catch => {}
                _ if found.is_some() => return None,
                _ => {}
            }
        }
        Some(Destination::Global)
    }

    /// Moves declarations to where they take effect: out of a script or sloppy eval code, and out of blocks.
    fn hoist(&mut self) -> Result<(), Error> {
        let root = self.raw.scopes[ROOT.index()];
        let leaks = root.kind == ScopeKind::Script || (root.kind == ScopeKind::Eval && !root.strict);
        let has_arguments = self.unit.function.is_some_and(|(kind, _)| kind != FunctionKind::Arrow);
        let hoisted: Vec<_> =
            self.raw.functions.iter().copied().filter(|&it| self.raw.hoists(it, has_arguments)).collect();
        if leaks {
            self.leak_declarations()?;
        }
        let mut leaked: rustc_hash::FxHashSet<Name> = match hoisted.is_empty() {
            true => Default::default(),
            false => self.result.outer_declarations.iter().map(|declaration| declaration.name).collect(),
        };
        for declared in hoisted {
            let RawVariable { name, position, .. } = *self.variable(declared.variable);
            let to = if leaks {
                let Some(destination) = self.outer_destination(name) else { continue };
                if leaked.insert(name) {
                    let kind = OuterDeclarationKind::AnnexBVar;
                    self.result.outer_declarations.push(OuterDeclaration { name, kind, destination, position });
                }
                destination
            } else {
                let scope = self.raw.var_scope;
                let id = self
                    .raw
                    .find(scope, name)
                    .unwrap_or_else(|| self.raw.add(scope, name, VariableKind::Var, position));
                self.add_writes(id, 2);
                Destination::Variable(id)
            };
            self.result.annex_b.insert(declared.function, AnnexBCopy { name, from: declared.variable, to });
        }
        Ok(())
    }

    fn leak_declarations(&mut self) -> Result<(), Error> {
        let is_script = self.raw.kind(ROOT) == ScopeKind::Script;
        let functions: FxHashMap<_, _> = self.raw.functions.iter().map(|it| (it.variable, it.function)).collect();
        for id in (0..self.raw.variables.len() as u32).map(VarId) {
            let RawVariable { name, kind, scope, position, .. } = *self.variable(id);
            let kind = match kind {
                _ if scope != ROOT => continue,
                VariableKind::Var => OuterDeclarationKind::Var,
                VariableKind::Function => OuterDeclarationKind::Function(functions[&id]),
                VariableKind::Let if is_script => OuterDeclarationKind::Let,
                VariableKind::Const if is_script => OuterDeclarationKind::Const,
                _ => continue,
            };
            let destination = self
                .outer_destination(name)
                .ok_or_else(|| Error::redeclaration(self.unit.names.text(name), position))?;
            self.raw.by_name.remove(&(ROOT, name));
            self.result.outer_declarations.push(OuterDeclaration { name, kind, destination, position });
        }
        self.result.outer_declarations.sort_by_key(|declaration| match declaration.kind {
            OuterDeclarationKind::Function(function) => function.0,
            _ => u32::MAX,
        });
        Ok(())
    }

    fn prepare_for_evals(&mut self) {
        for index in 0..self.raw.uses.len() {
            let Use { name: Name::DIRECT_EVAL, access, scope: site, .. } = self.raw.uses[index] else { continue };
            let mut next = Some(site);
            while let Some(scope) = next.filter(|scope| self.seen_by_eval.get(scope.index()) == Some(&false)) {
                self.seen_by_eval[scope.index()] = true;
                next = self.raw.parent(scope);
            }
            if let Some(name) = self.unit.own_name {
                self.find(ROOT, name);
            }
            if self.unit.function.is_none() || access.contains(Access::INNER) || self.raw.scopes[site.index()].strict {
                continue;
            }
            let var_scope = self.scopes_from(site).find(|&scope| scope == self.raw.var_scope).unwrap_or(ROOT);
            if self.raw.find(var_scope, Name::EVAL_OBJECT).is_none() {
                self.raw.add(var_scope, Name::EVAL_OBJECT, VariableKind::EvalObject, 0);
            }
        }
    }

    fn copy_parameters_to_body(&mut self) {
        let body = self.raw.var_scope;
        for id in (0..self.raw.variables.len() as u32).map(VarId).filter(|_| body != ROOT) {
            let RawVariable { name, kind, scope, .. } = *self.variable(id);
            if scope == body
                && kind == VariableKind::Var
                && let Some(from) = self.find(ROOT, name)
                && self.variable(from).kind != VariableKind::FunctionName
            {
                self.variable(id).initial_value = InitialValue::Copy(from);
                self.add_writes(id, 1);
            }
        }
    }

    /// The home object or the initializer, which belong to the class or object around the nearest method.
    fn find_in_home(&mut self, entry: Use) -> Option<VarId> {
        let (method, (kind, flags)) = self.scopes_from(entry.scope).find_map(|scope| {
            self.function_of(scope).filter(|&(kind, _)| kind != FunctionKind::Arrow).map(|function| (scope, function))
        })?;
        let is_home = |&scope: &ScopeId| matches!(self.raw.kind(scope), ScopeKind::ClassBody | ScopeKind::Home);
        let home = self.scopes_from(method).find(is_home).filter(|_| kind.has_home_object())?;
        self.find(home, if entry.name == Name::SUPER { home_name(flags) } else { entry.name })
    }

    /// Looks outward from the use, and notes in `dynamic` the objects on the way.
    fn look_up(&mut self, entry: Use, has_objects: bool) -> Option<VarId> {
        let mut scope = entry.scope;
        loop {
            let found = self.find(scope, entry.name);
            // An eval's `var` shadows the name of the function that it is in.
            if has_objects && found.is_none_or(|id| self.variable(id).kind == VariableKind::FunctionName) {
                let name = if self.raw.kind(scope) == ScopeKind::With { Name::WITH_OBJECT } else { Name::EVAL_OBJECT };
                if let Some(object) = self.find(scope, name) {
                    self.variable(object).captured |= entry.access.contains(Access::INNER);
                    self.result.dynamic.push(object);
                }
            }
            if found.is_some() {
                return found;
            }
            scope = self.raw.parent(scope)?;
        }
    }

    pub fn has_dead_zone(&self, id: VarId) -> bool {
        let variable = &self.raw.variables[id.index()];
        match variable.kind {
            VariableKind::Let | VariableKind::Const | VariableKind::Import => true,
            VariableKind::Parameter | VariableKind::This if variable.scope != ROOT => self.imported[&id].has_dead_zone,
            VariableKind::Parameter => self.raw.var_scope != ROOT,
            VariableKind::This => variable.initial_value == InitialValue::Hole,
            _ => false,
        }
    }

    /// Notes the use on its variable, and returns whether it must check for the hole.
    fn bind(&mut self, entry: Use, id: VarId) -> bool {
        let Use { access, position, .. } = entry;
        self.add_writes(
            id,
            if access.contains(Access::WRITE) { 2 } else { access.contains(Access::INITIALIZE).into() },
        );
        let variable = self.variable(id);
        variable.captured |= access.contains(Access::INNER);
        let RawVariable { scope, initialized_at, .. } = *variable;
        // Within one run of a scope, only a `switch` can jump over an initializer.
        let may_come_first = position < initialized_at || self.raw.kind(scope) == ScopeKind::Switch;
        let checks = may_come_first && !access.contains(Access::INITIALIZE) && self.has_dead_zone(id);
        if checks {
            self.checked.push(id);
        }
        checks
    }

    fn resolve_uses(&mut self) -> Result<(), Error> {
        let has_objects = (0..self.raw.scopes.len() as u32)
            .map(ScopeId)
            .any(|scope| self.raw.kind(scope) == ScopeKind::With || self.find(scope, Name::EVAL_OBJECT).is_some());
        let uses = std::mem::take(&mut self.raw.uses);
        self.result.resolutions.reserve_exact(uses.len());
        for entry in uses {
            let first_dynamic = self.result.dynamic.len() as u32;
            let found = match entry.name {
                Name::SUPER => self.find_in_home(entry),
                Name::INITIALIZER => {
                    self.result.instance_initializer = self.find_in_home(entry);
                    self.result.instance_initializer
                }
                _ => self.look_up(entry, has_objects && !entry.access.contains(Access::SYNTHETIC)),
            };
            if found.is_none() && entry.access.contains(Access::PRIVATE) {
                return Err(Error::undeclared_private_name(self.unit.names.text(entry.name), entry.position));
            }
            let needs_tdz_check = found.is_some_and(|id| self.bind(entry, id));
            let target = found.map_or(Target::Global, Target::Variable);
            let dynamic = (first_dynamic, self.result.dynamic.len() as u32);
            self.result.resolutions.push(Resolution { name: entry.name, target, needs_tdz_check, dynamic });
        }
        Ok(())
    }
}
