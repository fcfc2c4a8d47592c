//! Gathering a profile: each function as it gets its bytecode, and at the end what it has learned.

use std::cell::RefCell;
use std::io;

use rustc_hash::{FxHashMap, FxHashSet};
use upshift_frontend::Span;
use upshift_vm::{Field, FunctionData, FunctionId, Gc, PerTier, Script, Tracer, Vm};

use super::feedback;
use super::format::{Destination, SavedFunction, SavedProfile, SavedScript};
use super::index::SourceKey;
use crate::{Body, Ignition, body_of};

/// A program that makes functions without end has only its first ones recorded.
const MAX_FUNCTIONS: usize = 1 << 18;

pub struct Recorder {
    destination: Destination,
    /// Until it is saved.
    gathered: RefCell<Option<Gathered>>,
}

#[derive(Default)]
struct Gathered {
    profile: SavedProfile,
    scripts: FxHashMap<SourceKey, u32>,
    places: FxHashSet<(u32, Span)>,
    /// One for each of the profile's. The data is held weakly, so a function that dies leaves no feedback.
    functions: Vec<(FunctionId, Field<Option<Gc<FunctionData>>>)>,
}

impl Gathered {
    fn script_index(&mut self, script: &Script) -> u32 {
        let key = SourceKey::of(&script.source);
        let scripts = &mut self.profile.scripts;
        *self.scripts.entry(key).or_insert_with(|| {
            scripts.push(SavedScript {
                name: script.name.clone(),
                length: key.length,
                crc32: key.crc32,
                commonjs: false,
            });
            scripts.len() as u32 - 1
        })
    }
}

impl Recorder {
    pub fn new(path: &str) -> io::Result<Recorder> {
        Ok(Recorder { destination: Destination::new(path)?, gathered: RefCell::new(Some(Gathered::default())) })
    }

    fn gather(&self, add: impl FnOnce(&mut Gathered)) {
        if let Some(gathered) = self.gathered.borrow_mut().as_mut().filter(|it| it.functions.len() < MAX_FUNCTIONS) {
            add(gathered);
        }
    }

    pub fn note_module(&self, script: &Script) {
        self.gather(|gathered| {
            let index = gathered.script_index(script);
            gathered.profile.scripts[index as usize].commonjs = true;
        });
    }

    pub fn note_function(&self, vm: &Vm, script: &Script, span: Span, body: &Body) {
        self.gather(|gathered| {
            let script = gathered.script_index(script);
            if !gathered.places.insert((script, span)) {
                return;
            }
            let bytecode_length = body.unit.code.bytes.len() as u32;
            let saved = SavedFunction { script, span: [span.start, span.end], bytecode_length, ..Default::default() };
            gathered.profile.functions.push(saved);
            gathered.functions.push((body.owner.id, Field::new(Some(body.owner))));
            Ignition::of(vm).tiering.foresight.watch(body.owner.id);
        });
    }

    pub fn trace(&self, tracer: &mut Tracer) {
        // They are all old.
        if let Some(gathered) = self.gathered.borrow().as_ref().filter(|_| tracer.is_major()) {
            gathered.functions.iter().for_each(|(_, data)| tracer.visit_weak(data.raw(), 0));
        }
    }

    /// A second call does nothing.
    pub fn save(&self, vm: &Vm, heap_bytes: usize) -> io::Result<()> {
        let Some(Gathered { mut profile, functions, .. }) = self.gathered.take() else { return Ok(()) };
        profile.heap_bytes = heap_bytes;
        for (saved, (id, data)) in profile.functions.iter_mut().zip(functions) {
            let PerTier([maglev, turbofan]) = Ignition::of(vm).tiering.foresight.take_noted(id);
            saved.maglev = maglev;
            saved.turbofan = turbofan;
            if let Some(body) = data.get().and_then(body_of) {
                feedback::save(&body, saved);
            }
        }
        self.destination.save(&profile)
    }
}
