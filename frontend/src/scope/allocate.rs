//! Gives each variable of a resolved unit its place and its first value.

use super::builder::{RawVariable, ScopeBuilder};
use super::info::{SavedVariable, ScopeInfo};
use super::resolve::Resolver;
use super::*;

impl Resolver<'_> {
    pub fn allocate(mut self, body_scope: Option<ScopeId>) -> Scopes {
        self.describe_private_members();
        self.result.scopes = (0..self.raw.scopes.len() as u32).map(|index| self.empty_scope(ScopeId(index))).collect();
        self.result.variables.reserve_exact(self.raw.variables.len());
        for id in (0..self.raw.variables.len() as u32).map(VarId) {
            let variable = self.place(id);
            self.result.variables.push(variable);
        }
        for id in &self.checked {
            let variable = &mut self.result.variables[id.index()];
            if variable.scope.index() < self.own_scopes && variable.kind != VariableKind::Import {
                variable.initial_value = InitialValue::Hole;
            }
        }
        for declared in &self.raw.functions {
            let variable = self.raw.variables[declared.variable.index()];
            if !self.is_leaked(&variable) {
                let scope = body_scope.filter(|_| variable.scope == ScopeBuilder::ROOT).unwrap_or(variable.scope);
                self.result.scopes[scope.index()].functions.push((declared.variable, declared.function));
            }
        }
        // Outermost first; the unit's own scopes are numbered in that order.
        for index in (self.own_scopes..self.raw.scopes.len()).rev().chain(0..self.own_scopes) {
            self.link(ScopeId(index as u32));
        }
        self.result.by_name = self.raw.by_name;
        self.result
    }

    fn describe_private_members(&mut self) {
        for id in (0..self.raw.variables.len() as u32).map(VarId) {
            let RawVariable { kind, scope, .. } = self.raw.variables[id.index()];
            let mut brand = |is_static| {
                let name = if is_static { Name::STATIC_BRAND } else { Name::BRAND };
                self.find(scope, name).expect("a class with private methods has a brand")
            };
            let member = match kind {
                VariableKind::PrivateField => PrivateMember::Field { symbol: id },
                VariableKind::PrivateMethod { is_static } => {
                    PrivateMember::Method { brand: brand(is_static), function: id }
                }
                VariableKind::PrivateAccessor { is_static, getter, setter } => PrivateMember::Accessor {
                    brand: brand(is_static),
                    getter: getter.then_some(id),
                    setter: setter.then_some(VarId(id.0 + 1)),
                },
                _ => continue,
            };
            self.result.private_members.insert(id, member);
        }
    }

    fn empty_scope(&self, id: ScopeId) -> Scope {
        let raw = self.raw.scopes[id.index()];
        let info = self.info(id);
        Scope {
            kind: raw.kind,
            parent: raw.parent,
            strict: raw.strict,
            is_outer: info.is_some(),
            has_context: info.map_or(raw.kind == ScopeKind::Module, |info| info.has_context),
            slot_count: info.map_or(0, |info| info.slot_count),
            variables: Vec::new(),
            functions: Vec::new(),
            disposal: raw.disposal,
            contexts: 0,
            info: info.cloned(),
        }
    }

    /// Whether it became an [`OuterDeclaration`].
    fn is_leaked(&self, variable: &RawVariable) -> bool {
        !self.result.outer_declarations.is_empty()
            && variable.scope == ScopeBuilder::ROOT
            && self.raw.find(variable.scope, variable.name).is_none()
    }

    fn place(&mut self, id: VarId) -> Variable {
        use VariableKind::*;
        let raw @ RawVariable { name, kind, scope, .. } = self.raw.variables[id.index()];
        let initial_value = InitialValue::None;
        let mut variable = Variable {
            name,
            kind,
            scope,
            location: Location::Local,
            initial_value,
            captured: false,
            assigned_once: false,
        };
        if scope.index() >= self.own_scopes {
            let SavedVariable { location, assigned_once, .. } = self.imported[&id];
            return Variable { location, assigned_once, captured: true, ..variable };
        }
        if self.is_leaked(&raw) {
            return variable;
        }
        let seen_by_eval = self.seen_by_eval[scope.index()];
        variable.captured =
            raw.captured || raw.exported || seen_by_eval || self.raw.kind(scope) == ScopeKind::ClassBody;
        variable.assigned_once = match kind {
            Var | Function | Parameter | CatchParameter | Let => raw.writes <= 1 && !seen_by_eval,
            Import => false,
            _ => true,
        };
        variable.initial_value = match kind {
            _ if raw.initial_value != InitialValue::None => raw.initial_value,
            Var => InitialValue::Undefined,
            Let | Const | Parameter if variable.captured && self.has_dead_zone(id) => InitialValue::Hole,
            PrivateField => InitialValue::PrivateSymbol,
            Synthetic if name == Name::BRAND || name == Name::STATIC_BRAND => InitialValue::PrivateSymbol,
            EvalObject => InitialValue::EmptyObject,
            _ => InitialValue::None,
        };
        let scope = &mut self.result.scopes[scope.index()];
        scope.variables.push(id);
        // A module's functions are created when it is linked, before its code has a frame.
        if variable.captured || kind == Import || (kind == Function && scope.kind == ScopeKind::Module) {
            variable.location = match kind {
                Import => Location::Import(scope.slot_count),
                _ if raw.exported => Location::Export(scope.slot_count),
                _ => Location::Context(scope.slot_count),
            };
            scope.slot_count += 1;
            scope.has_context = true;
        }
        variable
    }

    /// Counts the contexts around a scope, and saves it for later parses.
    fn link(&mut self, id: ScopeId) {
        let scope = self.result.scope(id);
        let parent = scope.parent.map(|parent| self.result.scope(parent));
        let contexts = parent.map_or(0, |parent| parent.contexts) + u32::from(scope.has_context);
        let mut info = if scope.is_outer { scope.info.clone() } else { parent.and_then(|parent| parent.info.clone()) };
        if !scope.is_outer && (scope.has_context || scope.kind == ScopeKind::ClassBody) {
            let saved = scope.variables.iter().filter_map(|&variable| {
                let Variable { name, kind, location, assigned_once, .. } = *self.result.variable(variable);
                let is_visible = location != Location::Local && self.raw.find(id, name) == Some(variable);
                let has_dead_zone = self.has_dead_zone(variable);
                is_visible.then_some((name, SavedVariable { kind, location, assigned_once, has_dead_zone }))
            });
            let mut variables = FxHashMap::with_capacity_and_hasher(scope.slot_count as usize, Default::default());
            variables.extend(saved);
            info = Some(Arc::new(ScopeInfo {
                parent: info,
                kind: scope.kind,
                strict: scope.strict,
                has_context: scope.has_context,
                slot_count: scope.slot_count,
                function: self.function_of(id),
                names: self.unit.names.clone(),
                variables,
            }));
        }
        let scope = &mut self.result.scopes[id.index()];
        (scope.contexts, scope.info) = (contexts, info);
    }
}
