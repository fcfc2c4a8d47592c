//! Moves the initializers of globals into small functions.
//!
//! wasmtime compiles all initializers as one function, and Cranelift's alias analysis takes time that grows with the
//! square of its length: minutes for the thousands of constant objects of a Dart program. A *deferred* global is mutable
//! and begins as null instead. The new functions fill it before the start function runs.

use super::Outline;
use super::types::convert_heap_type;
use std::collections::BTreeMap;
use wasm_encoder::{ConstExpr, Encode, GlobalType, InstructionSink, RefType, ValType};
use wasmparser::{ExternalKind, Operator, Result};

/// Fewer globals are not worth it.
const LEAST_GLOBALS: usize = 100;
/// A function ends with the initializer that makes it longer than this.
const FUNCTION_BYTES: usize = 500;

/// The type of each deferred global, by its index.
#[derive(Default)]
pub struct Deferred(BTreeMap<u32, wasmparser::RefType>);

impl Deferred {
    /// Only functions and other deferred globals may read one.
    pub fn choose(outline: &Outline<'_>) -> Result<Deferred> {
        let mut deferred = Deferred::default();
        if outline.globals.len() < LEAST_GLOBALS {
            return Ok(deferred);
        }
        let mut pinned = outline.read_by_segments.clone();
        let exported = outline.exports.iter().filter(|export| export.kind == ExternalKind::Global);
        pinned.extend(exported.map(|export| export.index));
        for (index, (_, global)) in (0..outline.global_count).rev().zip(outline.globals.iter().rev()) {
            let operators = global.init_expr.get_operators_reader().into_iter().collect::<Result<Vec<_>>>()?;
            let is_trivial = matches!(operators[..], [Operator::RefNull { .. } | Operator::RefFunc { .. }, _]);
            match global.ty.content_type.as_reference_type() {
                Some(ty) if !is_trivial && !pinned.contains(&index) => _ = deferred.0.insert(index, ty),
                _ => pinned.extend(operators.iter().filter_map(global_read)),
            }
        }
        Ok(deferred)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Copies an instruction, and makes what it reads from a deferred global have the type that it had.
    pub fn copy(&self, operator: &Operator<'_>, encoded: &[u8], code: &mut Vec<u8>) {
        code.extend(encoded);
        if global_read(operator).and_then(|index| self.0.get(&index)).is_some_and(|ty| !ty.is_nullable()) {
            InstructionSink::new(code).ref_as_non_null();
        }
    }

    /// The entries of the global section, and the bodies of the new functions.
    pub fn rewrite_globals(&self, outline: &Outline<'_>) -> Result<(Vec<u8>, Vec<Vec<u8>>)> {
        const NO_LOCALS: u8 = 0;
        let mut entries = Vec::new();
        let mut bodies: Vec<Vec<u8>> = Vec::new();
        let first = outline.global_count - outline.globals.len() as u32;
        for (index, (start, global)) in (first..).zip(&outline.globals) {
            let Some(ty) = self.0.get(&index) else {
                entries.extend(&outline.bytes[*start..global.init_expr.get_binary_reader().range().end]);
                continue;
            };
            let heap_type = convert_heap_type(ty.heap_type());
            let val_type = ValType::Ref(RefType { nullable: true, heap_type });
            GlobalType { val_type, mutable: true, shared: false }.encode(&mut entries);
            ConstExpr::ref_null(heap_type).encode(&mut entries);

            let mut body = bodies.pop_if(|body| body.len() < FUNCTION_BYTES).unwrap_or_else(|| vec![NO_LOCALS]);
            let mut operators = global.init_expr.get_operators_reader();
            while !operators.is_end_then_eof() {
                let (operator, start) = operators.read_with_offset()?;
                self.copy(&operator, &outline.bytes[start..operators.original_position()], &mut body);
            }
            InstructionSink::new(&mut body).global_set(index);
            bodies.push(body);
        }
        bodies.iter_mut().for_each(|body| _ = InstructionSink::new(body).end());
        Ok((entries, bodies))
    }
}

pub fn global_read(operator: &Operator<'_>) -> Option<u32> {
    if let Operator::GlobalGet { global_index } = operator { Some(*global_index) } else { None }
}
