//! Imports and exports. The caller closes each declaration's node.

use super::{Printed, Printer};
use crate::ast::{ImportSpecifier, ModuleLink, ModuleName, ModuleSource, PropertyKey, Stmt};

impl Printer<'_, '_> {
    pub(super) fn module_link(&mut self, link: &ModuleLink<'_>) -> Printed {
        match *link {
            ModuleLink::Import { specifiers, from } => {
                self.open("ImportDeclaration").key("specifiers").list(specifiers, Self::import_specifier)?;
                self.module_source(Some(from))
            }
            ModuleLink::ExportNamed { specifiers, from } => self.export_named(None, specifiers, from),
            ModuleLink::ExportAll { exported, from } => {
                self.open("ExportAllDeclaration").key("exported").optional(exported, Self::module_name)?;
                self.module_source(Some(from))
            }
        }
    }

    pub(super) fn export_named(
        &mut self,
        declaration: Option<&Stmt<'_>>,
        specifiers: &[(ModuleName, ModuleName)],
        from: Option<ModuleSource<'_>>,
    ) -> Printed {
        self.open("ExportNamedDeclaration").key("declaration").optional(declaration, Self::statement)?;
        self.key("specifiers").list(specifiers, |printer, (local, exported)| {
            printer.open("ExportSpecifier").key("local").module_name(local)?;
            printer.key("exported").module_name(exported)?;
            printer.close()
        })?;
        self.module_source(from)
    }

    fn import_specifier(&mut self, specifier: ImportSpecifier) -> Printed {
        match specifier {
            ImportSpecifier::Default(local) => self.open("ImportDefaultSpecifier").key("local").identifier(local)?,
            ImportSpecifier::Namespace(local) => {
                self.open("ImportNamespaceSpecifier").key("local").identifier(local)?
            }
            ImportSpecifier::Named { imported, local } => {
                self.open("ImportSpecifier").key("imported").module_name(imported)?;
                self.key("local").identifier(local)?;
            }
        }
        self.close()
    }

    fn module_name(&mut self, name: ModuleName) -> Printed {
        if !name.quoted {
            return self.identifier(name.name);
        }
        let text = self.unit.names.text(name.name);
        self.open("Literal").out.json.key("value").text(text);
        self.raw(name.span)
    }

    fn module_source(&mut self, from: Option<ModuleSource<'_>>) -> Printed {
        let names = &self.unit.names;
        self.key("source")
            .optional(from.map(|from| PropertyKey::String(names.text(from.specifier))), Self::property_key)?;
        self.key("attributes").list(from.map_or(&[], |from| from.attributes), |printer, (key, value)| {
            printer.open("ImportAttribute").key("key").module_name(key)?;
            printer.key("value").property_key(PropertyKey::String(names.text(value)))?;
            printer.close()
        })
    }
}
