//! A module's bytes, before wasmtime sees them.

mod body;
mod deferred;
mod rewrite;
mod types;

pub use rewrite::{Extras, Hook, HookKind, rewrite};

use crate::engine::FEATURES;
use std::collections::BTreeSet;
use std::ops::Range;
use wasmparser::{
    CompositeInnerType, ConstExpr, CustomSectionReader, ElementItems, Export, FuncType, FunctionBody, HeapType, Import,
    MemoryType, Operator, Parser, Payload, Result, SubType, TableInit, TypeRef, ValType, Validator,
};

pub struct TypeDefinition {
    pub ty: SubType,
    /// It is final, and has neither a supertype nor company in its recursion group.
    pub is_plain: bool,
}

/// Whether it is an abstract type of which a struct or an array can be a value.
fn is_object_type(ty: ValType) -> bool {
    use wasmparser::AbstractHeapType::{Any, Array, Eq, Struct};
    let heap_type = ty.as_reference_type().map(|ty| ty.heap_type());
    matches!(heap_type, Some(HeapType::Abstract { ty: Any | Eq | Struct | Array, .. }))
}

/// The parts of a valid module. The lists of functions, tags and memories begin with the imported ones.
#[derive(Default)]
pub struct Outline<'a> {
    bytes: &'a [u8],
    /// The id and the contents of each section that is not custom.
    sections: Vec<(u8, Range<usize>)>,
    pub custom_sections: Vec<CustomSectionReader<'a>>,
    pub types: Vec<TypeDefinition>,
    pub imports: Vec<Import<'a>>,
    pub exports: Vec<Export<'a>>,
    function_types: Vec<u32>,
    tag_types: Vec<u32>,
    pub memories: Vec<MemoryType>,
    global_count: u32,
    /// Those that it defines, each with its offset.
    globals: Vec<(usize, wasmparser::Global<'a>)>,
    /// The globals that tables and element segments begin with.
    read_by_segments: BTreeSet<u32>,
    table_count: u32,
    segment_count: u32,
    /// The functions that a table or a reference can hold, though they may not be exported.
    referenced: BTreeSet<u32>,
    /// The most operands of any `array.new_fixed` outside the functions.
    longest_array: u32,
    /// Whether a table or a global has a type below `anyref`.
    holds_objects: bool,
    start: Option<u32>,
    pub bodies: Vec<FunctionBody<'a>>,
}

impl<'a> Outline<'a> {
    /// Validates it.
    pub fn read(bytes: &'a [u8]) -> Result<Outline<'a>> {
        Validator::new_with_features(FEATURES).validate_all(bytes)?;
        let mut outline = Outline { bytes, ..Outline::default() };
        let mut parser = Parser::new(0);
        parser.set_features(FEATURES);
        for payload in parser.parse_all(bytes) {
            outline.add(payload?)?;
        }
        Ok(outline)
    }

    fn add(&mut self, payload: Payload<'a>) -> Result<()> {
        self.sections.extend(payload.as_section().filter(|(id, _)| *id != 0));
        match payload {
            Payload::CustomSection(section) => self.custom_sections.push(section),
            Payload::TypeSection(groups) => {
                for group in groups {
                    let members = group?.into_types();
                    let is_alone = members.len() == 1;
                    self.types.extend(members.map(|ty| {
                        let is_plain = is_alone && ty.is_final && ty.supertype_idx.is_none();
                        TypeDefinition { ty, is_plain }
                    }));
                }
            }
            Payload::ImportSection(imports) => {
                for import in imports.into_imports() {
                    self.add_import(import?);
                }
            }
            Payload::FunctionSection(types) => {
                for ty in types {
                    self.function_types.push(ty?);
                }
            }
            Payload::TableSection(tables) => {
                self.table_count += tables.count();
                for table in tables {
                    let table = table?;
                    self.holds_objects |= is_object_type(table.ty.element_type.into());
                    if let TableInit::Expr(value) = table.init {
                        self.add_element(&value)?;
                    }
                }
            }
            Payload::MemorySection(memories) => {
                for memory in memories {
                    self.memories.push(memory?);
                }
            }
            Payload::TagSection(tags) => {
                for tag in tags {
                    self.tag_types.push(tag?.func_type_idx);
                }
            }
            Payload::GlobalSection(globals) => {
                self.global_count += globals.count();
                for global in globals.into_iter_with_offsets() {
                    let (offset, global) = global?;
                    self.holds_objects |= is_object_type(global.ty.content_type);
                    self.add_initializer(&global.init_expr)?;
                    self.globals.push((offset, global));
                }
            }
            Payload::ExportSection(exports) => self.exports = exports.into_iter().collect::<Result<_>>()?,
            Payload::StartSection { func, .. } => self.start = Some(func),
            Payload::ElementSection(segments) => {
                self.segment_count = segments.count();
                for segment in segments {
                    self.add_elements(segment?.items)?;
                }
            }
            Payload::CodeSectionEntry(body) => self.bodies.push(body),
            _ => {}
        }
        Ok(())
    }

    fn add_import(&mut self, import: Import<'a>) {
        match import.ty {
            TypeRef::Func(ty) | TypeRef::FuncExact(ty) => self.function_types.push(ty),
            TypeRef::Memory(memory) => self.memories.push(memory),
            TypeRef::Tag(tag) => self.tag_types.push(tag.func_type_idx),
            TypeRef::Global(global) => {
                self.global_count += 1;
                self.holds_objects |= is_object_type(global.content_type);
            }
            TypeRef::Table(table) => {
                self.table_count += 1;
                self.holds_objects |= is_object_type(table.element_type.into());
            }
        }
        self.imports.push(import);
    }

    fn add_elements(&mut self, items: ElementItems<'a>) -> Result<()> {
        match items {
            ElementItems::Functions(functions) => {
                for function in functions {
                    self.referenced.insert(function?);
                }
            }
            ElementItems::Expressions(_, values) => {
                for value in values {
                    self.add_element(&value?)?;
                }
            }
        }
        Ok(())
    }

    fn add_element(&mut self, value: &ConstExpr<'a>) -> Result<()> {
        for operator in value.get_operators_reader() {
            self.read_by_segments.extend(deferred::global_read(&operator?));
        }
        self.add_initializer(value)
    }

    fn add_initializer(&mut self, value: &ConstExpr<'a>) -> Result<()> {
        for operator in value.get_operators_reader() {
            match operator? {
                Operator::RefFunc { function_index } => _ = self.referenced.insert(function_index),
                Operator::ArrayNewFixed { array_size, .. } => self.longest_array = self.longest_array.max(array_size),
                _ => {}
            }
        }
        Ok(())
    }

    /// The type at an index that must hold a function's.
    pub fn function_type(&self, index: u32) -> &FuncType {
        self.types[index as usize].ty.unwrap_func()
    }

    /// Whether it defines a struct or an array, or declares anything that can hold one.
    pub fn has_gc_types(&self) -> bool {
        let mentions_objects = |definition: &TypeDefinition| match &definition.ty.composite_type.inner {
            CompositeInnerType::Func(ty) => ty.params().iter().chain(ty.results()).copied().any(is_object_type),
            _ => true,
        };
        self.holds_objects || self.types.iter().any(mentions_objects)
    }

    /// What its `name` section calls it.
    pub fn name(&self) -> Option<&'a str> {
        self.custom_sections.iter().find_map(|section| match section.as_known() {
            wasmparser::KnownCustom::Name(mut names) => match names.next()?.ok()? {
                wasmparser::Name::Module { name, .. } => Some(name),
                _ => None,
            },
            _ => None,
        })
    }
}
