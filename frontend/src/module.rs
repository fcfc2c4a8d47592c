//! The import and export tables of a module (ECMA-262, Source Text Module Records).
//!
//! Each imported binding, and each exported local one, has a slot in the context of the module's scope
//! ([`crate::Location::Import`], [`crate::Location::Export`]), where the linker can put the binding's cell.

use crate::{Name, Span};

/// An index into [`ModuleInfo::requests`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct RequestId(pub u32);

#[derive(Clone, Debug, Default)]
pub struct ModuleInfo {
    /// In source order, without duplicates.
    pub requests: Vec<ModuleRequest>,
    pub imports: Vec<Import>,
    /// Several may share a slot.
    pub local_exports: Vec<LocalExport>,
    /// Re-exports, including exports of imported bindings.
    pub indirect_exports: Vec<IndirectExport>,
    pub star_exports: Vec<RequestId>,
    pub has_top_level_await: bool,
}

#[derive(Clone, Debug)]
pub struct ModuleRequest {
    pub specifier: Name,
    /// Keys and values, in an order that is the same for equal sets.
    pub attributes: Vec<(Name, Name)>,
    pub span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ImportName {
    Named(Name),
    Namespace,
}

#[derive(Clone, Copy, Debug)]
pub struct Import {
    pub request: RequestId,
    pub imported: ImportName,
    pub local: Name,
    pub slot: u32,
    pub span: Span,
}

#[derive(Clone, Copy, Debug)]
pub struct LocalExport {
    pub exported: Name,
    pub local: Name,
    pub slot: u32,
}

#[derive(Clone, Copy, Debug)]
pub struct IndirectExport {
    pub exported: Name,
    pub request: RequestId,
    pub imported: ImportName,
    pub span: Span,
}
