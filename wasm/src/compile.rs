//! From bytes to a module of wasmtime, on any thread.

use crate::binary::{self, Extras, Outline};
use crate::engine::compile_unoptimized;
use crate::interrupt::Interruptible;
use crate::mapping::PAGE_BYTES;
use crate::strings::Builtin;
use std::time::{Duration, Instant};
use upshift_vm::Vm;
use upshift_vm::events::{Event, EventKind};
use wasmparser::{ExternalKind, RefType, TypeRef, ValType};
use wasmtime::{Engine, ExternType, Module};

pub const MAX_MODULE_BYTES: usize = 1 << 30;
/// Each reference that `array.new_fixed` takes gets a slot on the stack, and Cranelift's alias analysis is quadratic in
/// those: 7,000 take it half a minute.
const MAX_OPTIMIZED_ARRAY: u32 = 2000;

/// WebAssemblyCompileOptions
#[derive(Default)]
pub struct Options {
    pub builtins: Vec<String>,
    pub string_constants: Option<String>,
}

/// Where an import comes from.
#[derive(Clone, Copy)]
pub enum Source {
    Program,
    Builtin(&'static Builtin),
    /// It is its own name.
    Constant,
}

pub struct Import {
    pub module: String,
    pub name: String,
    pub ty: ExternType,
    pub source: Source,
}

pub struct Export {
    pub name: String,
    pub kind: ExternalKind,
    pub index: u32,
}

pub struct Compiled {
    /// It is dropped before the code is.
    _interruptible: Interruptible,
    pub native: Module,
    pub imports: Vec<Import>,
    pub exports: Vec<Export>,
    pub custom_sections: Vec<(String, Vec<u8>)>,
    pub extras: Extras,
    pub has_gc_types: bool,
    /// What the memories that it defines begin with.
    pub memory_bytes: usize,
    name: String,
    module_bytes: usize,
    function_count: usize,
    duration: Duration,
}

/// The error is the message of a CompileError.
pub fn validate<'a>(bytes: &'a [u8], options: &Options) -> Result<(Outline<'a>, Vec<Source>), String> {
    if bytes.len() > MAX_MODULE_BYTES {
        return Err(format!("a module may have at most {MAX_MODULE_BYTES} bytes"));
    }
    if !bytes.starts_with(b"\0asm") {
        return Err(format!("expected magic word 00 61 73 6d, found {:02x?}", &bytes[..bytes.len().min(4)]));
    }
    let outline = Outline::read(bytes).map_err(|error| error.to_string())?;
    let mut sets: Vec<_> = options.builtins.iter().collect();
    sets.sort();
    if sets.windows(2).any(|pair| pair[0] == pair[1]) {
        return Err("a set of builtins is named twice".into());
    }
    let sources = outline.imports.iter().map(|import| source(&outline, import, options)).collect::<Result<_, _>>()?;
    Ok((outline, sources))
}

fn source(outline: &Outline<'_>, import: &wasmparser::Import<'_>, options: &Options) -> Result<Source, String> {
    let has_strings = import.module == "wasm:js-string" && options.builtins.iter().any(|set| set == "js-string");
    let (source, fits) = if options.string_constants.as_deref() == Some(import.module) {
        let holds_string = |ty| [RefType::EXTERN, RefType::EXTERNREF].map(ValType::Ref).contains(&ty);
        (Source::Constant, matches!(import.ty, TypeRef::Global(ty) if !ty.mutable && holds_string(ty.content_type)))
    } else if has_strings && let Some(builtin) = Builtin::find(import.name) {
        (Source::Builtin(builtin), matches!(import.ty, TypeRef::Func(ty) if builtin.has_type(outline, ty)))
    } else {
        (Source::Program, true)
    };
    if fits { Ok(source) } else { Err(format!("the import {:?} {:?} has the wrong type", import.module, import.name)) }
}

pub fn compile(engine: &Engine, bytes: &[u8], options: &Options) -> Result<Compiled, String> {
    let began = Instant::now();
    let (outline, sources) = validate(bytes, options)?;
    let (rewritten, extras) = binary::rewrite(&outline).map_err(|error| error.to_string())?;
    let build = if extras.longest_array > MAX_OPTIMIZED_ARRAY { compile_unoptimized } else { Module::from_binary };
    let native = build(engine, &rewritten).map_err(|error| format!("{error:#}"))?;

    let imports = native.imports().zip(sources).map(|(import, source)| Import {
        module: import.module().into(),
        name: import.name().into(),
        ty: import.ty(),
        source,
    });
    let exports = outline.exports.iter().map(|export| Export {
        name: export.name.into(),
        kind: export.kind,
        index: export.index,
    });
    let custom_sections = outline.custom_sections.iter().map(|section| (section.name().into(), section.data().into()));
    let imported_memories = outline.imports.iter().filter(|import| matches!(import.ty, TypeRef::Memory(_))).count();
    let pages: u64 = outline.memories[imported_memories..].iter().map(|memory| memory.initial).sum();
    Ok(Compiled {
        imports: imports.collect(),
        exports: exports.collect(),
        custom_sections: custom_sections.collect(),
        has_gc_types: outline.has_gc_types() || extras.converts_externs,
        extras,
        memory_bytes: (pages as usize).saturating_mul(PAGE_BYTES),
        _interruptible: Interruptible::new(&native),
        name: outline.name().unwrap_or_default().into(),
        module_bytes: bytes.len(),
        function_count: outline.bodies.len(),
        duration: began.elapsed(),
        native,
    })
}

impl Compiled {
    /// Tells the event stream and the collector.
    pub fn report(&self, vm: &Vm, background: bool) {
        /// Each module takes a few mappings, of which the system allows only so many.
        const LEAST_WEIGHT: usize = 64 << 10;
        let code_bytes = self.native.text().len();
        vm.heap.add_external_bytes(LEAST_WEIGHT + code_bytes + self.module_bytes);
        if vm.events.wants(EventKind::WasmCompile) {
            vm.events.emit(Event::WasmCompile {
                name: self.name.clone(),
                module_bytes: self.module_bytes,
                functions: self.function_count,
                code_bytes,
                background,
                duration: if vm.flags.predictable { Duration::ZERO } else { self.duration },
            });
        }
    }
}
