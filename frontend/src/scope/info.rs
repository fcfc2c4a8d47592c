//! What outlives a parse of the scopes that its inner functions and evals can see.

use super::{Location, ScopeKind, VariableKind};
use crate::{FunctionFlags, FunctionKind, Name, Names};
use rustc_hash::FxHashMap;
use std::sync::Arc;

#[derive(Clone, Copy, Debug)]
pub(crate) struct SavedVariable {
    pub kind: VariableKind,
    pub location: Location,
    pub assigned_once: bool,
    pub has_dead_zone: bool,
}

/// A scope with a context, or a class body. Other scopes hold nothing that inner code uses, and are left out.
pub(crate) struct ScopeInfo {
    pub parent: Option<Arc<ScopeInfo>>,
    pub kind: ScopeKind,
    pub strict: bool,
    pub has_context: bool,
    pub slot_count: u32,
    /// Of a function's scope.
    pub function: Option<(FunctionKind, FunctionFlags)>,
    /// The table of the keys of `variables`. Eval code has another one.
    pub names: Arc<Names>,
    pub variables: FxHashMap<Name, SavedVariable>,
}

impl ScopeInfo {
    pub fn chain(innermost: Option<&Arc<ScopeInfo>>) -> impl Iterator<Item = &Arc<ScopeInfo>> {
        std::iter::successors(innermost, |info| info.parent.as_ref())
    }

    /// `name` belongs to the table `names`.
    pub fn find(&self, name: Name, names: &Arc<Names>) -> Option<SavedVariable> {
        let same = name.is_well_known() || Arc::ptr_eq(names, &self.names);
        let name = if same { name } else { self.names.find(names.text(name))? };
        self.variables.get(&name).copied()
    }
}

impl Drop for ScopeInfo {
    // Evals can make a chain of any length, so unlink it without recursion.
    fn drop(&mut self) {
        let mut next = self.parent.take();
        while let Some(mut info) = next.and_then(Arc::into_inner) {
            next = info.parent.take();
        }
    }
}

impl std::fmt::Debug for ScopeInfo {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{:?} scope of {} slots", self.kind, self.slot_count)
    }
}
