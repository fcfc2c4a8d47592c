//! The function types that rewriting adds to a module.

use super::Outline;
use std::collections::HashMap;
use wasm_encoder::{AbstractHeapType, BlockType, Encode, HeapType, RefType, ValType};

/// What a block or a function takes and gives.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct Arrow {
    pub params: Vec<ValType>,
    pub results: Vec<ValType>,
}

impl Arrow {
    pub fn at(outline: &Outline<'_>, index: u32) -> Arrow {
        let ty = outline.function_type(index);
        Arrow { params: ty.params().iter().map(convert).collect(), results: ty.results().iter().map(convert).collect() }
    }

    pub fn of_block(outline: &Outline<'_>, ty: wasmparser::BlockType) -> Arrow {
        match ty {
            wasmparser::BlockType::Empty => Arrow::default(),
            wasmparser::BlockType::Type(result) => Arrow { params: Vec::new(), results: vec![convert(&result)] },
            wasmparser::BlockType::FuncType(index) => Arrow::at(outline, index),
        }
    }
}

pub struct NewTypes {
    first_index: u32,
    indices: HashMap<Arrow, u32>,
    pub encoded: Vec<u8>,
}

impl NewTypes {
    pub fn new(outline: &Outline<'_>) -> NewTypes {
        NewTypes { first_index: outline.types.len() as u32, indices: HashMap::new(), encoded: Vec::new() }
    }

    pub fn count(&self) -> u32 {
        self.indices.len() as u32
    }

    pub fn index(&mut self, arrow: Arrow) -> u32 {
        const FUNCTION_TYPE: u8 = 0x60;
        let next = self.first_index + self.count();
        *self.indices.entry(arrow).or_insert_with_key(|arrow| {
            self.encoded.push(FUNCTION_TYPE);
            arrow.params.encode(&mut self.encoded);
            arrow.results.encode(&mut self.encoded);
            next
        })
    }

    pub fn block(&mut self, params: &[ValType], results: &[ValType]) -> BlockType {
        match (params, results) {
            ([], []) => BlockType::Empty,
            ([], &[result]) => BlockType::Result(result),
            _ => BlockType::FunctionType(self.index(Arrow { params: params.into(), results: results.into() })),
        }
    }
}

fn convert(ty: &wasmparser::ValType) -> ValType {
    match ty {
        wasmparser::ValType::I32 => ValType::I32,
        wasmparser::ValType::I64 => ValType::I64,
        wasmparser::ValType::F32 => ValType::F32,
        wasmparser::ValType::F64 => ValType::F64,
        wasmparser::ValType::V128 => ValType::V128,
        wasmparser::ValType::Ref(ty) => {
            ValType::Ref(RefType { nullable: ty.is_nullable(), heap_type: convert_heap_type(ty.heap_type()) })
        }
    }
}

pub fn convert_heap_type(ty: wasmparser::HeapType) -> HeapType {
    macro_rules! namesake {
        ($ty:expr, $($name:ident)*) => {
            match $ty {
                $(wasmparser::AbstractHeapType::$name => AbstractHeapType::$name,)*
            }
        };
    }
    match ty {
        wasmparser::HeapType::Abstract { shared, ty } => {
            let ty = namesake!(ty, Func Extern Any None NoExtern NoFunc Eq Struct Array I31 Exn NoExn Cont NoCont);
            HeapType::Abstract { shared, ty }
        }
        wasmparser::HeapType::Concrete(index) | wasmparser::HeapType::Exact(index) => {
            HeapType::Concrete(index.as_module_index().expect("a type that was read has the module's indices"))
        }
    }
}
