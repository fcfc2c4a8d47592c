//! The host's instruction set, and compiling for it.

use crate::libcalls;
use cranelift_codegen::binemit::Reloc;
use cranelift_codegen::control::ControlPlane;
use cranelift_codegen::ir::{self, ExternalName};
use cranelift_codegen::isa::unwind::UnwindInst;
use cranelift_codegen::isa::{self, CallConv, OwnedTargetIsa, TargetFrontendConfig, TargetIsa};
use cranelift_codegen::print_errors::pretty_error;
use cranelift_codegen::settings::{self, Configurable};
use cranelift_codegen::{Context, FinalizedMachReloc, FinalizedRelocTarget};
use std::cell::RefCell;
use std::fmt;
use target_lexicon::Triple;

pub use cranelift_codegen::settings::{OptLevel, RegallocAlgorithm as RegisterAllocator};

#[derive(Clone, Copy, Debug)]
pub struct Options {
    /// `None` by default: under `Speed`, Cranelift recomputes pure chains inside every exit.
    pub opt_level: OptLevel,
    pub register_allocator: RegisterAllocator,
    /// Cranelift's own verifier. On by default in debug builds.
    pub verify: bool,
    /// If false, uses only what every processor of the architecture has.
    pub host_features: bool,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            opt_level: OptLevel::None,
            register_allocator: RegisterAllocator::Backtracking,
            verify: cfg!(debug_assertions),
            host_features: true,
        }
    }
}

/// Why there is no code.
#[derive(Clone, Debug)]
pub struct Error(String);

impl Error {
    fn new(reason: impl ToString) -> Self {
        Self(reason.to_string())
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for Error {}

/// A compiled function that is not yet installed.
#[derive(Clone)]
pub struct MachineCode {
    /// Instructions, then any constants.
    pub bytes: Vec<u8>,
    /// The stack that the function uses below its frame pointer.
    pub frame_bytes: u32,
    /// The top of that, which holds the registers that it saves for its caller.
    pub saved_bytes: u32,
    /// The function as it was given, if that was asked for.
    pub clif: Option<String>,
    /// The ranges of `bytes` that came from instructions with a source location, and that location.
    pub locations: Vec<(std::ops::Range<u32>, u32)>,
}

impl MachineCode {
    /// Code that Cranelift has had no part in.
    pub fn plain(bytes: Vec<u8>, frame_bytes: u32, locations: Vec<(std::ops::Range<u32>, u32)>) -> MachineCode {
        MachineCode { bytes, frame_bytes, saved_bytes: 0, clif: None, locations }
    }
}

/// A signature of 64-bit integers.
pub fn word_signature(call_conv: CallConv, params: usize, results: usize) -> ir::Signature {
    let word = ir::AbiParam::new(ir::types::I64);
    ir::Signature { params: vec![word; params], returns: vec![word; results], call_conv }
}

#[derive(Clone)]
pub struct Target {
    pub(crate) isa: OwnedTargetIsa,
}

thread_local! {
    /// Kept for its allocations.
    static CONTEXT: RefCell<Context> = RefCell::new(Context::new());
}

impl Target {
    /// Fails if Cranelift has no back end for this machine.
    pub fn host(options: Options) -> Result<Target, Error> {
        let mut flags = settings::builder();
        for (name, value) in [
            ("opt_level", &options.opt_level as &dyn ToString),
            ("regalloc_algorithm", &options.register_allocator),
            ("enable_verifier", &options.verify),
            ("preserve_frame_pointers", &true),
            ("enable_probestack", &true),
            ("probestack_strategy", &"inline"),
            ("enable_pinned_reg", &true),
            // Nothing unwinds through native frames, but only this tells where the saved registers lie.
            ("unwind_info", &true),
            // The engine is not a sandbox, and the mitigation slows every `br_table`.
            ("enable_table_access_spectre_mitigation", &false),
        ] {
            flags.set(name, &value.to_string()).map_err(Error::new)?;
        }
        let mut builder = isa::lookup(Triple::host()).map_err(Error::new)?;
        if options.host_features {
            cranelift_native::infer_native_flags(&mut builder).map_err(Error::new)?;
        }
        Ok(Target { isa: builder.finish(settings::Flags::new(flags)).map_err(Error::new)? })
    }

    pub fn isa(&self) -> &dyn TargetIsa {
        &*self.isa
    }

    /// The convention of `extern "C"`.
    pub fn c_call_conv(&self) -> CallConv {
        self.isa.default_call_conv()
    }

    /// What `FunctionBuilder::finalize` takes.
    pub fn frontend_config(&self) -> TargetFrontendConfig {
        self.isa.frontend_config()
    }

    pub fn compile(&self, function: ir::Function, want_clif_text: bool) -> Result<MachineCode, Error> {
        let clif = want_clif_text.then(|| function.display().to_string());
        CONTEXT.with_borrow_mut(|context| {
            context.clear();
            context.func = function;
            let code = context
                .compile(self.isa(), &mut ControlPlane::default())
                .map_err(|error| Error(pretty_error(error.func, error.inner)))?;
            let located = code.buffer.get_srclocs_sorted().iter().filter(|range| !range.loc.is_default());
            let saved_bytes = code.buffer.unwind_info.iter().find_map(|(_, step)| match *step {
                UnwindInst::DefineNewFrame { offset_downward_to_clobbers, .. } => Some(offset_downward_to_clobbers),
                _ => None,
            });
            let mut bytes = code.code_buffer().to_vec();
            code.buffer.relocs().iter().try_for_each(|reloc| link(&mut bytes, reloc))?;
            Ok(MachineCode {
                saved_bytes: saved_bytes.unwrap_or_default(),
                bytes,
                frame_bytes: code.buffer.frame_layout().map_or(0, |layout| layout.frame_to_fp_offset),
                clif,
                locations: located.map(|range| (range.start..range.end, range.loc.bits())).collect(),
            })
        })
    }
}

/// Fills in the address of a library call.
fn link(bytes: &mut [u8], reloc: &FinalizedMachReloc) -> Result<(), Error> {
    let address = match (&reloc.target, reloc.kind) {
        (FinalizedRelocTarget::ExternalName(ExternalName::LibCall(call)), Reloc::Abs8) => libcalls::address(*call),
        _ => None,
    };
    let Some(address) = address else {
        return Err(Error(format!("cannot link to {:?}: call an address with call_indirect", reloc.target)));
    };
    let word = (address as u64).wrapping_add_signed(reloc.addend).to_le_bytes();
    bytes[reloc.offset as usize..][..word.len()].copy_from_slice(&word);
    Ok(())
}
