//! Imports and exports.

use super::operator::In;
use super::pattern::Binder;
use super::*;
use crate::ast::{DeclarationKind, ImportSpecifier, ModuleLink, ModuleName, ModuleSource, StmtKind};
use crate::module::{Import, ImportName, IndirectExport, LocalExport, ModuleInfo, ModuleRequest, RequestId};
use crate::{Location, Scopes, VariableKind};
use rustc_hash::{FxHashMap, FxHashSet};

/// A module's tables while it is parsed. Slots are filled in at the end.
#[derive(Default)]
pub(super) struct Tables {
    pub info: ModuleInfo,
    requests: FxHashMap<(Name, Vec<(Name, Name)>), RequestId>,
    exported: FxHashSet<Name>,
    /// Exported names with their local names, which may be declared later.
    own_exports: Vec<(Name, Name, Span)>,
}

impl Tables {
    pub fn finish(self, scopes: &Scopes) -> ModuleInfo {
        let slot = |local| match scopes.find(ScopeBuilder::ROOT, local).map(|id| scopes.variable(id).location) {
            Some(Location::Import(slot) | Location::Export(slot)) => slot,
            _ => unreachable!("every import and export has a slot"),
        };
        let mut info = self.info;
        info.imports.iter_mut().for_each(|import| import.slot = slot(import.local));
        info.local_exports.iter_mut().for_each(|export| export.slot = slot(export.local));
        info
    }
}

impl<'a> Parser<'a, '_, '_> {
    /// At the end of the module, tells exports of its own variables from exports of its imports.
    pub(super) fn resolve_exports(&mut self) -> Parse<()> {
        let imports: FxHashMap<Name, Import> =
            self.module.info.imports.iter().map(|&import| (import.local, import)).collect();
        for (exported, local, span) in std::mem::take(&mut self.module.own_exports) {
            if let Some(&Import { request, imported, .. }) = imports.get(&local) {
                self.module.info.indirect_exports.push(IndirectExport { exported, request, imported, span });
            } else if self.scopes.export(local) {
                self.module.info.local_exports.push(LocalExport { exported, local, slot: 0 });
            } else {
                return fail(span, format!("Export '{}' is not defined in module", self.text(local)));
            }
        }
        Ok(())
    }

    /// At `import` or `export`.
    pub(super) fn at_module_item(&mut self, in_list: bool) -> bool {
        in_list
            && self.scopes.current_kind() == ScopeKind::Module
            && (self.at(T::Export) || !matches!(self.peek().kind, T::LParen | T::Dot))
    }

    pub(super) fn module_item(&mut self) -> Parse<StmtKind<'a>> {
        let is_import = self.at(T::Import);
        self.advance();
        let link = match self.kind() {
            _ if is_import => self.import()?,
            T::Star => self.export_all()?,
            T::LBrace => self.export_list()?,
            T::Default => return self.export_default(),
            _ => return self.export_declaration(),
        };
        self.semicolon()?;
        Ok(StmtKind::ModuleLink(self.alloc(link)))
    }

    fn string_name(&mut self) -> Parse<Name> {
        if !self.at(T::String) {
            return self.unexpected();
        }
        let text = self.string(true)?;
        Ok(self.lexer.intern(text))
    }

    fn word_or_string(&mut self) -> Parse<ModuleName> {
        let span = self.token().span();
        let quoted = self.at(T::String);
        Ok(ModuleName { name: if quoted { self.string_name()? } else { self.identifier_name()? }, quoted, span })
    }

    fn export_name(&mut self) -> Parse<ModuleName> {
        let name = self.word_or_string()?;
        if char::decode_utf16(self.text(name.name).units()).any(|c| c.is_err()) {
            return fail(name.span, "Invalid module export name: contains unpaired surrogate");
        }
        Ok(name)
    }

    /// Items in braces, with commas between them.
    fn braced_list<E>(&mut self, list: &mut List<'a, E>, mut item: impl FnMut(&mut Self) -> Parse<E>) -> Parse<()> {
        self.expect(T::LBrace)?;
        while !self.eat(T::RBrace) {
            list.push(item(self)?);
            if !self.at(T::RBrace) {
                self.expect(T::Comma)?;
            }
        }
        Ok(())
    }

    fn module_source(&mut self) -> Parse<(ModuleSource<'a>, RequestId)> {
        let span = self.token().span();
        let specifier = self.string_name()?;
        let mut attributes = self.list();
        let mut keys = FxHashSet::default();
        if self.eat(T::With) {
            self.braced_list(&mut attributes, |parser| {
                let key = parser.word_or_string()?;
                if !keys.insert(key.name) {
                    return fail(key.span, format!("Import attribute has duplicate key '{}'", parser.text(key.name)));
                }
                parser.expect(T::Colon)?;
                Ok((key, parser.string_name()?))
            })?;
        }
        let mut sorted: Vec<_> = attributes.iter().map(|&(key, value)| (key.name, value)).collect();
        sorted.sort_by(|a, b| self.text(a.0).units().cmp(self.text(b.0).units()));
        let Tables { info, requests, .. } = &mut self.module;
        let request = *requests.entry((specifier, sorted.clone())).or_insert_with(|| {
            info.requests.push(ModuleRequest { specifier, attributes: sorted, span });
            RequestId(info.requests.len() as u32 - 1)
        });
        Ok((ModuleSource { specifier, attributes: attributes.into_bump_slice() }, request))
    }

    /// Declares the identifier here. Its request is set once that is parsed.
    fn import_binding(&mut self, imported: ImportName, span: Span) -> Parse<Name> {
        let Token { name: local, start, .. } = self.binding_identifier()?;
        let result = self.scopes.declare_lexical(local, VariableKind::Import, start);
        self.declared(result)?;
        self.module.info.imports.push(Import { request: RequestId(0), imported, local, slot: 0, span });
        Ok(local)
    }

    fn import(&mut self) -> Parse<ModuleLink<'a>> {
        let mut specifiers = self.list();
        let first_import = self.module.info.imports.len();
        if !self.at(T::String) {
            let span = self.token().span();
            let has_default = self.at(T::Identifier);
            if has_default {
                specifiers.push(ImportSpecifier::Default(self.import_binding(ImportName::Named(Name::DEFAULT), span)?));
            }
            if !has_default || self.eat(T::Comma) {
                if self.eat(T::Star) {
                    self.expect_word(Name::AS)?;
                    specifiers.push(ImportSpecifier::Namespace(self.import_binding(ImportName::Namespace, span)?));
                } else {
                    self.braced_list(&mut specifiers, Self::import_specifier)?;
                }
            }
            self.expect_word(Name::FROM)?;
        }
        let (from, request) = self.module_source()?;
        self.module.info.imports[first_import..].iter_mut().for_each(|import| import.request = request);
        Ok(ModuleLink::Import { specifiers: specifiers.into_bump_slice(), from })
    }

    fn import_specifier(&mut self) -> Parse<ImportSpecifier> {
        let mut imported = ModuleName { name: self.token().name, quoted: false, span: self.token().span() };
        if self.peek().is(Name::AS) {
            imported = self.export_name()?;
            self.advance();
        }
        Ok(ImportSpecifier::Named {
            imported,
            local: self.import_binding(ImportName::Named(imported.name), imported.span)?,
        })
    }

    fn claim_export(&mut self, name: Name, span: Span) -> Parse<()> {
        if self.module.exported.insert(name) {
            Ok(())
        } else {
            fail(span, format!("Duplicate export of '{}'", self.text(name)))
        }
    }

    fn export_own(&mut self, exported: Name, local: Name, span: Span) -> Parse<()> {
        self.module.own_exports.push((exported, local, span));
        self.claim_export(exported, span)
    }

    fn export_indirect(
        &mut self,
        exported: ModuleName,
        request: RequestId,
        imported: ImportName,
        span: Span,
    ) -> Parse<()> {
        self.module.info.indirect_exports.push(IndirectExport { exported: exported.name, request, imported, span });
        self.claim_export(exported.name, exported.span)
    }

    fn export_all(&mut self) -> Parse<ModuleLink<'a>> {
        self.advance();
        let exported = if self.eat_word(Name::AS) { Some(self.export_name()?) } else { None };
        self.expect_word(Name::FROM)?;
        let (from, request) = self.module_source()?;
        match exported {
            Some(exported) => self.export_indirect(exported, request, ImportName::Namespace, exported.span)?,
            None => self.module.info.star_exports.push(request),
        }
        Ok(ModuleLink::ExportAll { exported, from })
    }

    fn export_list(&mut self) -> Parse<ModuleLink<'a>> {
        let mut specifiers = self.list();
        self.braced_list(&mut specifiers, |parser| {
            let local = parser.export_name()?;
            Ok((local, if parser.eat_word(Name::AS) { parser.export_name()? } else { local }))
        })?;
        let source = if self.eat_word(Name::FROM) { Some(self.module_source()?) } else { None };
        for &(local, exported) in &specifiers {
            match source {
                Some((_, request)) => {
                    self.export_indirect(exported, request, ImportName::Named(local.name), local.span)?
                }
                None if local.quoted => return fail(local.span, "Invalid module export name without 'from' clause"),
                None => self.export_own(exported.name, local.name, local.span)?,
            }
        }
        Ok(ModuleLink::ExportNamed { specifiers: specifiers.into_bump_slice(), from: source.map(|(from, _)| from) })
    }

    /// The variable that a function or class declaration declares.
    fn declared_name(&self, declaration: StmtKind<'_>) -> Option<Name> {
        match declaration {
            StmtKind::Function(id) => Some(self.functions[id.0 as usize].data.name.unwrap_or(Name::DEFAULT_EXPORT)),
            StmtKind::Class { binding, .. } => Some(binding.name),
            _ => None,
        }
    }

    fn function_or_class(&mut self, is_default: bool) -> Parse<Option<StmtKind<'a>>> {
        if self.at(T::Class) {
            self.class_declaration(is_default).map(Some)
        } else if self.at(T::Function) || self.at_async_function() {
            self.function_declaration(is_default).map(Some)
        } else {
            Ok(None)
        }
    }

    fn export_default(&mut self) -> Parse<StmtKind<'a>> {
        let span = self.token().span();
        self.advance();
        let start = self.start();
        let declaration = self.function_or_class(true)?;
        let local = declaration.and_then(|kind| self.declared_name(kind)).unwrap_or(Name::DEFAULT_EXPORT);
        self.export_own(Name::DEFAULT, local, span)?;
        if let Some(kind) = declaration {
            return Ok(StmtKind::Export { declaration: self.stmt(start, kind), is_default: true });
        }
        let value = self.assignment(In::Allowed)?;
        self.semicolon()?;
        Ok(StmtKind::ExportDefault {
            binding: self.bind(local, span, Binder::Declaration(DeclarationKind::Const))?,
            value,
        })
    }

    fn export_declaration(&mut self) -> Parse<StmtKind<'a>> {
        use DeclarationKind::{Const, Let, Var};
        let span = self.token().span();
        let kind = match self.function_or_class(false)? {
            Some(kind) => kind,
            _ if let Some(kind @ (Var | Let | Const)) = self.declaration_kind(false) => {
                self.declaration_statement(kind)?
            }
            _ => return self.unexpected(),
        };
        if let Some(name) = self.declared_name(kind) {
            self.export_own(name, name, span)?;
        }
        if let StmtKind::Declaration(declaration) = kind {
            for declarator in declaration.declarators {
                self.for_each_name(declarator.target, &|parser, ident| {
                    let span = parser.name_span(ident.name, ident.start);
                    parser.export_own(ident.name, ident.name, span)
                })?;
            }
        }
        Ok(StmtKind::Export { declaration: self.stmt(span.start, kind), is_default: false })
    }
}
