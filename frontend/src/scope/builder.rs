//! Records scopes, declarations and uses while the parser runs, and finds clashing declarations.
//!
//! Every list is a stack. [`Marks`] notes their heights at the start of a function, and
//! [`ScopeBuilder::collapse_function`] cuts them back, so only the unit and the open functions are ever held.

use super::{Disposal, InitialValue, ScopeId, ScopeKind, VarId, VariableKind};
use crate::ast::{FunctionId, Ident, RefId};
use crate::{FunctionFlags, FunctionKind, Name};
use rustc_hash::FxHashMap;

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub(crate) struct Access: u8 {
        const READ = 0;
        /// A write that may happen more than once.
        const WRITE = 1;
        /// The write of a declaration.
        const INITIALIZE = 1 << 1;
        /// By an inner function.
        const INNER = 1 << 2;
        /// Of a variable that no `with` or eval can shadow.
        const SYNTHETIC = 1 << 3;
        /// Of a private name, which must be declared.
        const PRIVATE = 1 << 4;
    }
}

#[derive(Clone, Copy)]
pub(crate) struct FreeName {
    pub name: Name,
    pub access: Access,
    /// Of the first use.
    pub position: u32,
}

#[derive(Clone, Copy)]
pub(super) struct Use {
    pub name: Name,
    pub access: Access,
    pub position: u32,
    pub scope: ScopeId,
}

#[derive(Clone, Copy)]
pub(super) struct RawScope {
    pub kind: ScopeKind,
    pub parent: Option<ScopeId>,
    pub strict: bool,
    pub disposal: Option<Disposal>,
    /// One bit for each name declared, modulo 64: most lookups end here.
    pub filter: u64,
}

#[derive(Clone, Copy)]
pub(super) struct RawVariable {
    pub name: Name,
    pub kind: VariableKind,
    pub scope: ScopeId,
    pub position: u32,
    /// Code from here on runs after the initializer.
    pub initialized_at: u32,
    /// `None` leaves it to the kind.
    pub initial_value: InitialValue,
    /// 0, 1, or more.
    pub writes: u8,
    pub captured: bool,
    pub exported: bool,
    /// Declared only by plain function declarations in sloppy code, which a block may repeat.
    pub repeatable: bool,
}

#[derive(Clone, Copy)]
pub(super) struct DeclaredFunction {
    pub variable: VarId,
    pub function: FunctionId,
    /// In a block, and a candidate for Annex B.3.3.
    pub may_hoist: bool,
}

#[derive(Clone, Copy)]
pub(crate) struct Marks {
    scopes: usize,
    variables: usize,
    uses: usize,
    nested_vars: usize,
    functions: usize,
}

/// The name and position of a declaration that clashes with another.
pub(crate) struct Clash(pub Name, pub u32);

pub(crate) struct ScopeBuilder {
    pub(super) scopes: Vec<RawScope>,
    pub(super) variables: Vec<RawVariable>,
    pub(super) by_name: FxHashMap<(ScopeId, Name), VarId>,
    pub(super) uses: Vec<Use>,
    /// Each `var` in a block. The blocks that it is hoisted through are checked when they are complete.
    nested_vars: Vec<Use>,
    pub(super) functions: Vec<DeclaredFunction>,
    pub current: ScopeId,
    /// Where `var` declares.
    pub var_scope: ScopeId,
    free: Vec<FreeName>,
    /// By name, a possible index into `free`. It is never cleared: an entry counts if `free` agrees.
    free_index: Vec<u32>,
}

fn filter_bit(name: Name) -> u64 {
    1 << (name.index() % 64)
}

impl ScopeBuilder {
    pub const ROOT: ScopeId = ScopeId(0);

    pub fn new(kind: ScopeKind, strict: bool) -> ScopeBuilder {
        // Room for most functions, with the scopes around them.
        let mut scopes = Vec::with_capacity(16);
        scopes.push(RawScope { kind, parent: None, strict, disposal: None, filter: 0 });
        ScopeBuilder {
            scopes,
            variables: Vec::with_capacity(14),
            by_name: FxHashMap::with_capacity_and_hasher(14, Default::default()),
            uses: Vec::with_capacity(64),
            nested_vars: Vec::new(),
            functions: Vec::new(),
            current: Self::ROOT,
            var_scope: Self::ROOT,
            free: Vec::new(),
            free_index: Vec::new(),
        }
    }

    pub fn open(&mut self, kind: ScopeKind, strict: bool) -> ScopeId {
        self.scopes.push(RawScope { kind, parent: Some(self.current), strict, disposal: None, filter: 0 });
        self.current = ScopeId(self.scopes.len() as u32 - 1);
        self.current
    }

    pub fn close(&mut self) {
        self.current = self.parent(self.current).expect("the root scope stays open");
    }

    pub(super) fn parent(&self, scope: ScopeId) -> Option<ScopeId> {
        self.scopes[scope.index()].parent
    }

    pub(super) fn kind(&self, scope: ScopeId) -> ScopeKind {
        self.scopes[scope.index()].kind
    }

    pub fn current_kind(&self) -> ScopeKind {
        self.kind(self.current)
    }

    pub fn make_strict(&mut self) {
        self.scopes[self.current.index()].strict = true;
    }

    pub fn add_disposal(&mut self, disposal: Disposal) {
        let scope = &mut self.scopes[self.current.index()];
        scope.disposal = scope.disposal.max(Some(disposal));
    }

    #[inline]
    pub fn record(&mut self, name: Name, position: u32, access: Access) -> Ident {
        self.uses.push(Use { name, access, position, scope: self.current });
        Ident { name, id: RefId(self.uses.len() as u32 - 1), start: position }
    }

    pub fn add_access(&mut self, ident: Ident, access: Access) {
        self.uses[ident.id.0 as usize].access |= access;
    }

    /// The last identifier turned out to be a label.
    pub fn forget_last_use(&mut self) {
        self.uses.pop();
    }

    /// An inner function in the current scope uses these.
    pub fn record_free_names(&mut self, free: &[FreeName]) {
        let scope = self.current;
        self.uses.extend(free.iter().map(|&FreeName { name, access, position }| Use { name, access, position, scope }));
    }

    #[inline]
    pub(super) fn find(&self, scope: ScopeId, name: Name) -> Option<VarId> {
        if self.scopes[scope.index()].filter & filter_bit(name) == 0 {
            return None;
        }
        self.by_name.get(&(scope, name)).copied()
    }

    pub fn kind_of(&self, scope: ScopeId, name: Name) -> Option<VariableKind> {
        self.find(scope, name).map(|variable| self.variables[variable.index()].kind)
    }

    /// Adds a variable that no lookup finds.
    pub(super) fn add_hidden(&mut self, scope: ScopeId, name: Name, kind: VariableKind, position: u32) -> VarId {
        self.variables.push(RawVariable {
            name,
            kind,
            scope,
            position,
            initialized_at: u32::MAX,
            initial_value: InitialValue::None,
            writes: 0,
            captured: false,
            exported: false,
            repeatable: false,
        });
        VarId(self.variables.len() as u32 - 1)
    }

    pub(super) fn add(&mut self, scope: ScopeId, name: Name, kind: VariableKind, position: u32) -> VarId {
        let variable = self.add_hidden(scope, name, kind, position);
        self.scopes[scope.index()].filter |= filter_bit(name);
        self.by_name.insert((scope, name), variable);
        variable
    }

    /// Declares in the current scope, unless it is there already.
    pub fn declare_synthetic(&mut self, name: Name, kind: VariableKind) {
        if self.find(self.current, name).is_none() {
            self.add(self.current, name, kind, 0);
        }
    }

    /// Returns false for a duplicate.
    pub fn declare_parameter(&mut self, name: Name, position: u32) -> bool {
        let is_new = self.find(self.current, name).is_none();
        if is_new {
            self.add(self.current, name, VariableKind::Parameter, position);
        }
        is_new
    }

    pub fn parameters_since(&self, marks: Marks) -> impl Iterator<Item = (Name, u32)> {
        let variables = self.variables[marks.variables..].iter();
        variables
            .filter(|variable| variable.kind == VariableKind::Parameter)
            .map(|variable| (variable.name, variable.position))
    }

    pub fn declare_lexical(&mut self, name: Name, kind: VariableKind, position: u32) -> Result<VarId, Clash> {
        let shadows_parameter = self.parent(self.current).is_some_and(|parent| {
            let is_body = match self.current_kind() {
                ScopeKind::FunctionBody => true,
                ScopeKind::Block => self.kind(parent) == ScopeKind::Catch,
                _ => false,
            };
            is_body && self.find(parent, name).is_some()
        });
        if shadows_parameter || self.find(self.current, name).is_some() {
            return Err(Clash(name, position));
        }
        Ok(self.add(self.current, name, kind, position))
    }

    /// Whether a variable of the var scope keeps a `var` of its name out.
    fn is_lexical(&self, variable: VarId) -> bool {
        match self.variables[variable.index()].kind {
            VariableKind::Var | VariableKind::Parameter => false,
            VariableKind::Function => self.kind(self.var_scope) == ScopeKind::Module,
            _ => true,
        }
    }

    pub fn declare_var(&mut self, name: Name, position: u32) -> Result<VarId, Clash> {
        if self.current != self.var_scope {
            self.nested_vars.push(Use { name, access: Access::READ, position, scope: self.current });
        }
        match self.find(self.var_scope, name) {
            Some(variable) if self.is_lexical(variable) => Err(Clash(name, position)),
            Some(variable) => Ok(variable),
            None => Ok(self.add(self.var_scope, name, VariableKind::Var, position)),
        }
    }

    /// `is_plain` for one in sloppy code that is neither async nor a generator.
    pub fn declare_function(
        &mut self,
        name: Name,
        position: u32,
        function: FunctionId,
        is_plain: bool,
    ) -> Result<(), Clash> {
        let is_var = self.current == self.var_scope && self.current_kind() != ScopeKind::Module;
        let may_hoist = is_plain && !is_var;
        let variable = match self.find(self.current, name) {
            _ if is_var => self.declare_var(name, position)?,
            Some(earlier) if may_hoist && self.variables[earlier.index()].repeatable => earlier,
            _ => self.declare_lexical(name, VariableKind::Function, position)?,
        };
        let raw = &mut self.variables[variable.index()];
        raw.repeatable = may_hoist;
        raw.writes = raw.writes.saturating_add(1);
        if raw.kind == VariableKind::Var {
            raw.kind = VariableKind::Function;
        }
        self.functions.push(DeclaredFunction { variable, function, may_hoist });
        Ok(())
    }

    /// A getter and a setter share a name. The setter's variable, which is hidden, follows the getter's.
    pub fn declare_private(&mut self, name: Name, kind: VariableKind, position: u32) -> Result<(), Clash> {
        use VariableKind::PrivateAccessor;
        let Some(earlier) = self.find(self.current, name) else {
            self.add(self.current, name, kind, position);
            if matches!(kind, PrivateAccessor { .. }) {
                self.add_hidden(self.current, name, VariableKind::Synthetic, position);
            }
            return Ok(());
        };
        match (&mut self.variables[earlier.index()].kind, kind) {
            (
                PrivateAccessor { is_static, getter, setter },
                PrivateAccessor { is_static: also_static, getter: gets, setter: sets },
            ) if *is_static == also_static && *getter != gets && *setter != sets => {
                (*getter, *setter) = (true, true);
                Ok(())
            }
            _ => Err(Clash(name, position)),
        }
    }

    /// What the current scope has declared since `marks` is initialized for code from `position` on.
    pub fn initialized_since(&mut self, marks: Marks, position: u32) {
        for variable in &mut self.variables[marks.variables..] {
            if variable.scope == self.current {
                variable.initialized_at = position;
            }
        }
    }

    /// Returns false if the module does not declare `name`.
    pub fn export(&mut self, name: Name) -> bool {
        self.find(Self::ROOT, name).map(|variable| self.variables[variable.index()].exported = true).is_some()
    }

    pub fn marks(&self) -> Marks {
        Marks {
            scopes: self.scopes.len(),
            variables: self.variables.len(),
            uses: self.uses.len(),
            nested_vars: self.nested_vars.len(),
            functions: self.functions.len(),
        }
    }

    /// What was parsed since `marks` turned out to be the parameters of the arrow function whose scope just opened.
    pub fn move_into_arrow(&mut self, marks: Marks) {
        let arrow = self.current;
        let outer = self.parent(self.current);
        for scope in &mut self.scopes[marks.scopes..arrow.index()] {
            if scope.parent == outer {
                scope.parent = Some(arrow);
            }
        }
        for entry in &mut self.uses[marks.uses..] {
            if Some(entry.scope) == outer {
                entry.scope = arrow;
            }
        }
    }

    /// Whether a `var name` in `scope` could not be hoisted as far as the var scope.
    fn blocks_var(&self, mut scope: ScopeId, name: Name) -> bool {
        while scope != self.var_scope {
            if self.kind_of(scope, name).is_some_and(|kind| kind != VariableKind::CatchParameter) {
                return true;
            }
            scope = self.parent(scope).expect("the var scope is around it");
        }
        false
    }

    pub fn check_nested_vars(&self, marks: Marks) -> Result<(), Clash> {
        let clash = self.nested_vars[marks.nested_vars..].iter().find(|var| self.blocks_var(var.scope, var.name));
        clash.map_or(Ok(()), |var| Err(Clash(var.name, var.position)))
    }

    /// Annex B.3.3: whether a function in a block is also a `var` of the code around it.
    pub(super) fn hoists(&self, declared: DeclaredFunction, has_arguments: bool) -> bool {
        let RawVariable { name, scope, .. } = self.variables[declared.variable.index()];
        if !declared.may_hoist || (has_arguments && name == Name::ARGUMENTS) {
            return false;
        }
        let parameters = match self.kind(self.var_scope) {
            ScopeKind::FunctionBody => self.parent(self.var_scope),
            _ => Some(self.var_scope),
        };
        parameters.and_then(|scope| self.kind_of(scope, name)) != Some(VariableKind::Parameter)
            && !self.find(self.var_scope, name).is_some_and(|variable| self.is_lexical(variable))
            && !self.parent(scope).is_some_and(|parent| self.blocks_var(parent, name))
    }

    #[inline]
    fn is_bound(&self, entry: Use, function_scope: ScopeId) -> bool {
        let mut scope = entry.scope;
        loop {
            if let Some(variable) = self.find(scope, entry.name) {
                // `var arguments` starts as the arguments object.
                return entry.name != Name::ARGUMENTS || self.variables[variable.index()].kind != VariableKind::Var;
            }
            match self.parent(scope) {
                Some(parent) if scope != function_scope => scope = parent,
                _ => return false,
            }
        }
    }

    fn add_free(&mut self, name: Name, access: Access, position: u32) {
        if self.free_index.len() <= name.index() {
            self.free_index.resize(name.index() * 2 + 1, 0);
        }
        match self.free.get_mut(self.free_index[name.index()] as usize) {
            Some(free) if free.name == name => free.access |= access,
            _ => {
                self.free_index[name.index()] = self.free.len() as u32;
                self.free.push(FreeName { name, access: access | Access::INNER, position });
            }
        }
    }

    /// Ends the inner function that began at `marks`: returns its free names, and adds what it uses to `flags`.
    pub fn collapse_function(
        &mut self,
        marks: Marks,
        scope: ScopeId,
        kind: FunctionKind,
        flags: &mut FunctionFlags,
        own_name: Option<Name>,
    ) -> Box<[FreeName]> {
        let is_arrow = kind == FunctionKind::Arrow;
        for index in marks.functions..self.functions.len() {
            let declared = self.functions[index];
            let RawVariable { name, position, .. } = self.variables[declared.variable.index()];
            if self.hoists(declared, !is_arrow) && self.find(self.var_scope, name).is_none() {
                self.add(self.var_scope, name, VariableKind::Var, position);
            }
        }
        for index in marks.uses..self.uses.len() {
            let entry @ Use { name, access, position, .. } = self.uses[index];
            if self.is_bound(entry, scope) {
                continue;
            }
            match name {
                Name::DIRECT_EVAL => {
                    *flags |= FunctionFlags::CONTAINS_EVAL;
                    self.add_free(name, access, position);
                }
                _ if is_arrow => self.add_free(name, access, position),
                Name::THIS => *flags |= FunctionFlags::USES_THIS,
                Name::ARGUMENTS => *flags |= FunctionFlags::USES_ARGUMENTS,
                Name::SUPER if kind.has_home_object() => {
                    *flags |= FunctionFlags::USES_HOME;
                    self.add_free(home_name(*flags), access, position);
                }
                Name::SUPER | Name::NEW_TARGET | Name::ACTIVE_FUNCTION | Name::INITIALIZER => {}
                _ if Some(name) == own_name => {}
                _ => self.add_free(name, access, position),
            }
        }
        for variable in self.variables.drain(marks.variables..) {
            self.by_name.remove(&(variable.scope, variable.name));
        }
        self.current = self.parent(scope).expect("an inner function has a scope around it");
        self.scopes.truncate(marks.scopes);
        self.uses.truncate(marks.uses);
        self.nested_vars.truncate(marks.nested_vars);
        self.functions.truncate(marks.functions);
        let free = self.free.as_slice().into();
        self.free.clear();
        free
    }
}

/// The variable that holds the home object of a method.
pub(super) fn home_name(flags: FunctionFlags) -> Name {
    if flags.contains(FunctionFlags::STATIC) { Name::STATIC_HOME } else { Name::HOME }
}
