//! The module that wasmtime compiles in place of the program's.
//!
//! Things are only added at the ends of their lists, so every index keeps its meaning. The engine gets at them through
//! exports with hidden names.
//!
//! - A new table lists the functions that references can reach. wasmtime does not say which function a reference is, and
//!   JavaScript needs that for its name and its identity.
//! - The start function is exported, to be called once the instance is fitted out.
//! - So are the new functions that initialize [`Deferred`] globals.
//! - Each shared memory gets a [`Hook`] for each instruction that waits or notifies.
//! - The bodies change as `body` describes. Custom sections are left out.

use super::Outline;
use super::body::{self, Needs};
use super::deferred::Deferred;
use super::types::{Arrow, NewTypes};
use std::collections::BTreeSet;
use wasm_encoder::{
    ConstExpr, Encode, ExportKind, GlobalType, HeapType, RawSection, RefType, SectionId, TableType, ValType,
};
use wasmparser::{BinaryReader, Result};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum HookKind {
    Notify,
    Wait32,
    Wait64,
}

/// A global that holds the function to call in place of an instruction. That takes the operands, and then the offset.
pub struct Hook {
    pub kind: HookKind,
    pub memory: u32,
    pub global: u32,
    pub(super) ty: u32,
}

/// What rewriting has added and learnt.
pub struct Extras {
    /// No name of the program's own begins with it.
    prefix: String,
    /// What the new table holds. There is none if this is empty.
    pub functions: Vec<u32>,
    pub table: u32,
    /// The functions to call, in this order, before the instance is used.
    pub initializers: Vec<u32>,
    pub hooks: Vec<Hook>,
    /// Whether any function has a handler for exceptions.
    pub catches: bool,
    /// Whether any function has `any.convert_extern`.
    pub converts_externs: bool,
    /// The most operands of any `array.new_fixed`.
    pub longest_array: u32,
}

impl Extras {
    pub fn hidden_name(&self, kind: ExportKind, index: u32) -> String {
        format!("{}{}.{index}", self.prefix, kind as u8)
    }
}

/// Entries for the end of a section.
#[derive(Default)]
struct Entries {
    count: u32,
    encoded: Vec<u8>,
}

impl Entries {
    fn add(&mut self, entry: impl Encode) {
        self.count += 1;
        entry.encode(&mut self.encoded);
    }
}

pub fn rewrite(outline: &Outline<'_>) -> Result<(Vec<u8>, Extras)> {
    let mut types = NewTypes::new(outline);
    let has_room = has_room_for_list(outline);
    // A function may refer only to functions that some segment lists.
    let deferred = if has_room { Deferred::choose(outline)? } else { Deferred::default() };
    let (globals, new_bodies) = deferred.rewrite_globals(outline)?;
    let new_functions = (outline.function_types.len() as u32..).take(new_bodies.len());
    let mut extras = Extras {
        prefix: unused_prefix(outline),
        functions: outline.referenced.iter().copied().filter(|_| has_room).collect(),
        table: outline.table_count,
        initializers: new_functions.chain(outline.start).collect(),
        hooks: hooks(outline, &mut types),
        catches: false,
        converts_externs: false,
        longest_array: outline.longest_array,
    };
    let mut globals = Entries { count: outline.globals.len() as u32, encoded: globals };
    add_hook_globals(&extras, &mut globals);
    let mut code = rewrite_code(outline, &deferred, &mut types, &mut extras)?;
    let mut functions = Entries::default();
    for body in new_bodies {
        functions.add(types.index(Arrow::default()));
        code.add(&body[..]);
    }
    let types = Entries { count: types.count(), encoded: types.encoded };

    let mut module = wasm_encoder::Module::new();
    use SectionId::*;
    for id in [Type, Import, Function, Table, Memory, Tag, Global, Export, Element, DataCount, Code, Data] {
        let found = outline.sections.iter().find(|section| section.0 == id as u8);
        let original = found.map(|(_, range)| &outline.bytes[range.clone()]);
        let changed = match id {
            Type => Some(extended(original, &types)?),
            Function => Some(extended(original, &functions)?),
            Global => Some(extended(None, &globals)?),
            Export => Some(extended(original, &hidden_exports(&extras))?),
            Table if !extras.functions.is_empty() => Some(extended(original, &function_table(&extras))?),
            Element if !extras.functions.is_empty() => Some(extended(original, &function_segment(&extras))?),
            Code => Some(extended(None, &code)?),
            _ => None,
        };
        if let Some(data) = changed.as_deref().or(original) {
            module.section(&RawSection { id: id as u8, data });
        }
    }
    Ok((module.finish(), extras))
}

fn extended(section: Option<&[u8]>, more: &Entries) -> Result<Vec<u8>> {
    let mut reader = BinaryReader::new(section.unwrap_or(&[0]), 0);
    let mut contents = Vec::new();
    (reader.read_var_u32()? + more.count).encode(&mut contents);
    contents.extend(reader.read_bytes(reader.bytes_remaining())?);
    contents.extend(&more.encoded);
    Ok(contents)
}

fn rewrite_code(
    outline: &Outline<'_>,
    deferred: &Deferred,
    types: &mut NewTypes,
    extras: &mut Extras,
) -> Result<Entries> {
    let mut code = Entries::default();
    let own_types = &outline.function_types[outline.function_types.len() - outline.bodies.len()..];
    for (body, &ty) in outline.bodies.iter().zip(own_types) {
        let needs = Needs::of(body)?;
        extras.catches |= needs.catches;
        extras.converts_externs |= needs.converts_externs;
        extras.longest_array = extras.longest_array.max(needs.longest_array);
        if needs.is_legacy || !deferred.is_empty() || (needs.waits && !extras.hooks.is_empty()) {
            code.add(&body::rewrite(outline, body, ty, &needs, &extras.hooks, deferred, types)?[..]);
        } else {
            code.add(body.as_bytes());
        }
    }
    Ok(code)
}

fn unused_prefix(outline: &Outline<'_>) -> String {
    let taken: BTreeSet<_> = outline.exports.iter().filter_map(|export| Some(export.name.split_once('#')?.0)).collect();
    let free = (0..).map(|number: u32| number.to_string()).find(|number| !taken.contains(number.as_str()));
    format!("{}#", free.expect("there are fewer exports than numbers"))
}

fn has_room_for_list(outline: &Outline<'_>) -> bool {
    // The validator's limits. A module that has reached one does without the list.
    const MAX_TABLES: u32 = 100;
    const MAX_SEGMENTS: u32 = 100_000;
    outline.table_count < MAX_TABLES && outline.segment_count < MAX_SEGMENTS
}

fn function_table(extras: &Extras) -> Entries {
    let minimum = extras.functions.len() as u64;
    let ty = TableType { element_type: RefType::FUNCREF, table64: false, minimum, maximum: None, shared: false };
    let mut table = Entries::default();
    table.add(ty);
    table
}

fn function_segment(extras: &Extras) -> Entries {
    const ACTIVE_WITH_TABLE: u8 = 2;
    const OF_FUNCTIONS: u8 = 0;
    let mut encoded = vec![ACTIVE_WITH_TABLE];
    extras.table.encode(&mut encoded);
    ConstExpr::i32_const(0).encode(&mut encoded);
    encoded.push(OF_FUNCTIONS);
    extras.functions.encode(&mut encoded);
    Entries { count: 1, encoded }
}

fn hooks(outline: &Outline<'_>, types: &mut NewTypes) -> Vec<Hook> {
    use ValType::{I32, I64};
    let mut hooks = Vec::new();
    for (memory, limits) in (0..).zip(&outline.memories).filter(|(_, limits)| limits.shared) {
        let address = if limits.memory64 { I64 } else { I32 };
        for (kind, params) in [
            (HookKind::Notify, vec![address, I32, I64]),
            (HookKind::Wait32, vec![address, I32, I64, I64]),
            (HookKind::Wait64, vec![address, I64, I64, I64]),
        ] {
            let ty = types.index(Arrow { params, results: vec![I32] });
            hooks.push(Hook { kind, memory, global: outline.global_count + hooks.len() as u32, ty });
        }
    }
    hooks
}

fn add_hook_globals(extras: &Extras, globals: &mut Entries) {
    for hook in &extras.hooks {
        let heap_type = HeapType::Concrete(hook.ty);
        let val_type = ValType::Ref(RefType { nullable: true, heap_type });
        globals.add(GlobalType { val_type, mutable: true, shared: false });
        ConstExpr::ref_null(heap_type).encode(&mut globals.encoded);
    }
}

fn hidden_exports(extras: &Extras) -> Entries {
    let mut exports = Entries::default();
    let mut export = |kind: ExportKind, index: u32| {
        exports.count += 1;
        extras.hidden_name(kind, index).encode(&mut exports.encoded);
        kind.encode(&mut exports.encoded);
        index.encode(&mut exports.encoded);
    };
    for &function in &extras.initializers {
        export(ExportKind::Func, function);
    }
    if !extras.functions.is_empty() {
        export(ExportKind::Table, extras.table);
    }
    for hook in &extras.hooks {
        export(ExportKind::Global, hook.global);
        if hook.kind == HookKind::Notify {
            export(ExportKind::Memory, hook.memory);
        }
    }
    exports
}
