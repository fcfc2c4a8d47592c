//! Warm starts: what one run has learned, for the next. `docs/profiles.md` is the manual.
//!
//! **A profile is a hint.** It says which functions to work on and when, and what to guess about them. Bytecode always comes
//! from the text that the program has given, and every guess is guarded like any other feedback. So whatever a profile
//! holds, and whichever function a line of it is taken for, only speed can change.
//!
//! | file | its job |
//! | --- | --- |
//! | `format` | the file |
//! | `index` | finding a function in a profile |
//! | `recorder` | gathering a profile |
//! | `feedback` | the feedback that it keeps |
//! | `ahead` | the thread that makes bytecode before it is needed |
//!
//! The tiering decisions are in [`upshift_tiering::foresight`].

mod ahead;
mod feedback;
mod format;
mod index;
mod recorder;

use std::io;
use std::path::Path;
use std::sync::Arc;

use upshift_frontend::{FunctionSummary, Span};
use upshift_vm::flags::Flags;
use upshift_vm::{PerTier, Script, Tracer, Vm};

use crate::bytecode::Unit;
use crate::{Body, Ignition, generator};
use ahead::Ahead;
use format::{SavedFunction, SavedProfile};
use index::Index;
use recorder::Recorder;

/// A profile puts off the first major collection no further than this.
const MAX_EXPECTED_HEAP_BYTES: usize = 256 << 20;

/// For the summary of the event stream.
fn count(vm: &Vm, what: &'static str) {
    vm.events.count_pass("profile", what, 1);
}

/// One engine's profiles: the one that it has loaded, and the one that it will save.
#[derive(Default)]
pub struct Profiles {
    loaded: Option<Arc<Index>>,
    ahead: Option<Ahead>,
    recorder: Option<Recorder>,
}

impl Profiles {
    /// Fails, with the file's name, if the one to load is no whole profile or the one to save cannot be written.
    pub fn open(flags: &Flags) -> io::Result<Profiles> {
        let recorder = flags.save_profile.as_deref().map(Recorder::new).transpose()?;
        // So that one command line serves the first run too.
        let is_yet_to_be_saved = |path: &str| {
            flags.save_profile.as_deref() == Some(path) && !Path::new(path).metadata().is_ok_and(|file| file.len() > 0)
        };
        let path = flags.load_profile.as_deref().filter(|path| !is_yet_to_be_saved(path));
        let loaded = path.map(SavedProfile::load).transpose()?.map(Index::new).map(Arc::new);
        let wants_thread = flags.profile_parse_ahead && flags.allows_helper_threads();
        let ahead = loaded.clone().filter(|_| wants_thread).and_then(Ahead::start);
        Ok(Profiles { loaded, ahead, recorder })
    }

    pub fn of(vm: &Vm) -> &Profiles {
        &Ignition::of(vm).profiles
    }

    /// The engine is made, and has run nothing.
    pub fn begin(&self, vm: &Vm) {
        if let Some(index) = self.loaded.as_ref().filter(|_| vm.flags.profile_heap) {
            vm.heap.expect(index.profile.heap_bytes.min(MAX_EXPECTED_HEAP_BYTES));
        }
        if let Some(ahead) = &self.ahead {
            ahead.read_files(crate::compile::parser_options(vm, false), crate::compile::generator_options(vm, false));
        }
    }

    /// The function of a CommonJS module, if the thread has read the very same text from its file.
    pub(crate) fn take_module(&self, vm: &Vm, script: &Script) -> Option<FunctionSummary> {
        self.ahead.as_ref()?.take_module(&script.name, &script.source).inspect(|_| count(vm, "modules read ahead"))
    }

    /// That text has been compiled as a CommonJS module.
    pub(crate) fn note_module(&self, script: &Script) {
        self.recorder.iter().for_each(|recorder| recorder.note_module(script));
    }

    /// The function's bytecode, if the thread has made it.
    pub(crate) fn take_unit(&self, vm: &Vm, summary: &FunctionSummary) -> Option<Unit> {
        self.ahead.as_ref()?.take_unit(summary).inspect(|_| count(vm, "functions parsed ahead"))
    }

    /// The engine's own thread has made `unit`, with these options.
    pub(crate) fn offer_inner_functions(&self, unit: &Unit, options: generator::Options) {
        self.ahead.iter().for_each(|ahead| ahead.offer_inner_functions(unit, options));
    }

    /// Gives a function that is about to get `unit` the feedback in its bytecode. `span` is its place in the unit's source.
    pub(crate) fn before_link(&self, vm: &Vm, span: Span, unit: &mut Unit) -> Option<&SavedFunction> {
        let index = self.loaded.as_ref()?;
        let saved = index.function(index.find(&unit.source, span)?);
        count(vm, "functions found");
        if saved.bytecode_length as usize != unit.code.bytes.len() {
            return None;
        }
        if vm.flags.profile_feedback {
            feedback::restore_operands(saved, &mut unit.code.bytes);
        }
        Some(saved)
    }

    /// `saved` is what [`Profiles::before_link`] gave.
    pub(crate) fn after_link(&self, vm: &Vm, script: &Script, span: Span, body: &Body, saved: Option<&SavedFunction>) {
        if let Some(recorder) = &self.recorder {
            recorder.note_function(vm, script, span, body);
        }
        let Some(saved) = saved else { return };
        if vm.flags.profile_feedback {
            feedback::restore_sites(saved, body);
        }
        if vm.flags.profile_tiers && !(saved.maglev.is_empty() && saved.turbofan.is_empty()) {
            Ignition::of(vm)
                .tiering
                .foresight
                .expect(&body.owner, PerTier([saved.maglev.clone(), saved.turbofan.clone()]));
        }
    }

    pub(crate) fn trace(&self, tracer: &mut Tracer) {
        self.recorder.iter().for_each(|recorder| recorder.trace(tracer));
    }

    /// The program has ended.
    pub(crate) fn finish(&self, vm: &Vm) -> io::Result<()> {
        let Some(recorder) = &self.recorder else { return Ok(()) };
        // A heap that was let grow says nothing of what it needs, and would grow with each run.
        let expected = self.loaded.as_ref().map(|index| index.profile.heap_bytes).filter(|&bytes| bytes > 0);
        recorder.save(vm, vm.heap.usage().peak.min(expected.unwrap_or(usize::MAX)))
    }
}
