//! The census of `--record-slow-paths`: where the program leaves its fast paths, how often, and with what.
//!
//! A *fall* is one call of a helper or a builtin, or one access that an inline cache has passed on. Falls of one name at one
//! site make a *slow path*. Its time comes from the sampler, by a [`Detour`].
//!
//! Observing a fall neither allocates a cell nor keeps one, so it changes nothing that the program can see.

use std::cell::{Cell, RefCell};
use std::hash::BuildHasher;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use serde_json::{Map, Value as Json, json};
use smallvec::SmallVec;

use super::detour::{Detour, DetourGuard};
use super::{Activity, FunctionRef, Site, Work, json};
use crate::ic::PropertySite;
use crate::{FunctionData, FunctionId, Native, PropertyKey, ShapeId, StackFrame, Tier, Value, Vm};

/// Shapes and keys are counted up to this many.
const MAX_DISTINCT: usize = 1000;
const MAX_OPERANDS: usize = 3;
const MAX_SIGNATURES: usize = 8;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct SlowPathId(pub u32);

pub struct Fall<'a> {
    /// Of a helper, a runtime function or a builtin.
    pub name: &'static str,
    pub activity: Activity,
    /// What the call itself costs on the virtual clock.
    pub work: Work,
    /// The cache that could not serve it. The first operand is then the object, and in a keyed access the second is the key.
    pub cache: Option<&'a PropertySite>,
    operands: SmallVec<[Value; MAX_OPERANDS]>,
}

impl Fall<'_> {
    pub fn new(name: &'static str, activity: Activity, work: Work) -> Self {
        Fall { name, activity, work, cache: None, operands: SmallVec::new() }
    }

    /// Only the first few are kept.
    pub fn add_operands(&mut self, values: &[Value]) {
        self.operands.extend(values.iter().copied().take(MAX_OPERANDS - self.operands.len()));
    }
}

/// The type of each operand.
type Signature = SmallVec<[&'static str; MAX_OPERANDS]>;

struct SlowPath {
    name: &'static str,
    activity: Activity,
    function: FunctionRef,
    site: Site,
    /// Where the fall is, if that is in the engine's own JavaScript, which was called at `site`.
    within: Option<(FunctionRef, Site)>,
    /// The interpreter's, and then each tier's.
    counts: [u64; 1 + Tier::ALL.len()],
    time: Duration,
    signatures: Vec<(Signature, u64)>,
    accesses: Option<Accesses>,
}

/// What the falls from an inline cache have asked of it.
#[derive(Default)]
struct Accesses {
    shapes: FxHashSet<u32>,
    /// Their hashes.
    keys: FxHashSet<u64>,
    /// One of the shapes, and one of the keys.
    shape: String,
    key: String,
    cache: String,
}

impl Accesses {
    fn add(&mut self, vm: &Vm, fall: &Fall<'_>, cache: &PropertySite, count: u64) {
        let Some(&target) = fall.operands.first() else { return };
        let is_named = fall.name.contains("Named");
        let key = if is_named { cache.key().map(PropertyKey::word) } else { fall.operands.get(1).copied() };
        let shape = ShapeId::of(target);
        if self.shapes.len() < MAX_DISTINCT {
            self.shapes.insert(shape.0);
        }
        if self.keys.len() < MAX_DISTINCT {
            self.keys.extend(key.map(hash_of_key));
        }
        // A description is dear, and what a site does most often will be seen at one of these counts.
        if count.is_power_of_two() {
            self.shape = shape.describe(vm);
            self.key = key.map(Value::describe).unwrap_or_default();
            self.cache = cache.describe(vm);
        }
    }
}

/// Equal strings have one hash, wherever they lie.
fn hash_of_key(key: Value) -> u64 {
    let is_unique = !key.is_cell() || PropertyKey::from_name(key).is_some();
    if is_unique { key.bits() } else { FxBuildHasher.hash_one(key.describe()) }
}

impl SlowPath {
    fn add(&mut self, vm: &Vm, fall: &Fall<'_>, tier: Option<Tier>) {
        if tier.is_some() {
            self.activity = fall.activity;
        }
        self.counts[tier.map_or(0, |tier| tier as usize + 1)] += 1;
        self.time += vm.events.meter().map_or(Duration::ZERO, |meter| meter.price(fall.work, 1));
        let signature: Signature = fall.operands.iter().map(|operand| operand.describe_type()).collect();
        match self.signatures.iter().position(|(known, _)| *known == signature) {
            Some(index) => self.signatures[index].1 += 1,
            None if self.signatures.len() < MAX_SIGNATURES => self.signatures.push((signature, 1)),
            None => {}
        }
        if let Some(cache) = fall.cache {
            self.accesses.get_or_insert_default().add(vm, fall, cache, self.counts.iter().sum());
        }
    }

    fn to_json(&self) -> Json {
        let tiers = std::iter::once("interpreter").chain(Tier::ALL.map(Tier::name));
        let counts = tiers.zip(self.counts).filter(|&(_, count)| count > 0);
        let operands = self.signatures.iter().map(|(types, count)| json!({ "types": types[..], "count": count }));
        let within = |(function, site): &_| json::merge(json::function(function), json!({ "site": json::site(site) }));
        let accesses = |Accesses { shapes, keys, shape, key, cache }: &Accesses| json!({ "shapes": shapes.len(), "shape": shape, "keys": keys.len(), "key": key, "cache": cache });
        let path = json!({
            "name": self.name,
            "activity": self.activity.name(),
            "site": json::site(&self.site),
            "within": self.within.as_ref().map(within),
            "duration_us": json::micros(self.time),
            "counts": counts.map(|(tier, count)| (tier.into(), count.into())).collect::<Map<_, _>>(),
            "operands": operands.collect::<Json>(),
            "accesses": self.accesses.as_ref().map(accesses),
        });
        json::merge(json::function(&self.function), path)
    }
}

type Place = (FunctionId, u32);

#[derive(Default)]
pub struct SlowPaths {
    /// By name, by the program's own place, and by the innermost place.
    ids: RefCell<FxHashMap<(&'static str, Place, Place), SlowPathId>>,
    paths: RefCell<Vec<SlowPath>>,
    /// Of the functions that native code calls by their address, in place of a builtin.
    leaf_names: RefCell<FxHashMap<usize, &'static str>>,
    /// Native code says here at which of its positions it is about to fall.
    position: Cell<u32>,
}

impl SlowPaths {
    pub fn position_address(&self) -> usize {
        self.position.as_ptr() as usize
    }

    pub(crate) fn name_leaf(&self, native: &Native) {
        self.leaf_names.borrow_mut().extend(native.stand_in().map(|address| (address, native.name)));
    }

    pub fn leaf_name(&self, address: usize) -> Option<&'static str> {
        self.leaf_names.borrow().get(&address).copied()
    }

    /// `frames` are the running functions, innermost first.
    fn count(&self, vm: &Vm, fall: &Fall<'_>, frames: impl Iterator<Item = StackFrame>) -> Detour {
        let detour = Detour::to(fall.activity);
        let mut frames = frames.peekable();
        let Some(&innermost) = frames.peek() else { return detour };
        let own = frames.find(|frame| frame.function.user_script().is_some()).unwrap_or(innermost);
        let place = |frame: StackFrame| (frame.function.id, frame.bytecode_offset);
        let mut paths = self.paths.borrow_mut();
        if paths.len() == Detour::MAX_PATHS {
            return detour;
        }
        let id = *self.ids.borrow_mut().entry((fall.name, place(own), place(innermost))).or_insert_with(|| {
            let is_within = place(own) != place(innermost);
            paths.push(SlowPath {
                name: fall.name,
                activity: fall.activity,
                function: own.function.reference(),
                site: own.site(vm),
                within: is_within.then(|| (innermost.function.reference(), innermost.site(vm))),
                counts: Default::default(),
                time: Duration::ZERO,
                signatures: Vec::new(),
                accesses: None,
            });
            SlowPathId(paths.len() as u32 - 1)
        });
        let tier = vm.frames().next().and_then(|frame| frame.code()).map(|code| code.tier);
        paths[id.0 as usize].add(vm, fall, tier);
        detour.along(id)
    }

    /// All of them, the longest first. `sampled` has their times by the wall clock.
    pub(super) fn summary(&self, sampled: &FxHashMap<SlowPathId, Duration>) -> Json {
        let mut paths = self.paths.borrow_mut();
        sampled.iter().for_each(|(id, &time)| paths[id.0 as usize].time += time);
        let mut paths: Vec<_> = paths.iter().collect();
        paths.sort_by_key(|path| std::cmp::Reverse((path.time, path.counts.iter().sum::<u64>())));
        paths.into_iter().map(SlowPath::to_json).collect()
    }
}

impl Vm {
    /// Counts a fall of the native code on top, which has given its position. The code begins the detour itself.
    pub fn observe_native_fall(&self, fall: &Fall<'_>) -> Detour {
        let census = &self.events.slow_paths;
        let mut frames = self.frames();
        let code = frames.next().and_then(|frame| frame.code()).expect("observed code has a frame");
        let inlined = code.positions_from(census.position.get()).map(StackFrame::from);
        census.count(self, fall, inlined.chain(frames.flat_map(|frame| self.functions_in(frame))))
    }

    /// Under `--record-slow-paths`, counts an access that the interpreter's cache has passed on, and times it for as long
    /// as the guard lives. `name` is that of the helper that native code has for it.
    #[inline(always)]
    pub fn observe_miss<const N: usize>(
        &self,
        name: &'static str,
        cache: Option<&PropertySite>,
        operands: [Value; N],
    ) -> Option<DetourGuard<'_>> {
        if !self.flags.record_slow_paths {
            return None;
        }
        let mut fall = Fall { cache, ..Fall::new(name, Activity::Interpreter, Work::SlowBytecode) };
        fall.add_operands(&operands);
        Some(self.observe(&fall, self.top_frame.get() as usize))
    }

    /// Likewise for a call of a builtin, which has no frame yet.
    pub(crate) fn observe_builtin(&self, builtin: &FunctionData, this: Value, arguments: &[Value]) -> DetourGuard<'_> {
        let name = builtin.as_native().map_or("", |native| native.name);
        let mut fall = Fall::new(name, Activity::Builtins, Work::BuiltinCall);
        fall.add_operands(&[this]);
        fall.add_operands(arguments);
        self.observe(&fall, std::ptr::from_ref(builtin).addr())
    }

    /// On the virtual clock, adds to the slow path that the program is on, if any.
    pub(super) fn charge_slow_path(&self, time: Duration) {
        let detour = Detour(self.events.detour.load(Relaxed));
        let Some(frame) = self.frames().next() else { return };
        let taken = detour.activity_at(std::ptr::from_ref(frame).addr(), frame.owner.addr().get());
        if let Some(path) = taken.and(detour.path()) {
            self.events.slow_paths.paths.borrow_mut()[path.0 as usize].time += time;
        }
    }

    #[cold]
    #[inline(never)]
    fn observe(&self, fall: &Fall<'_>, holder: usize) -> DetourGuard<'_> {
        let count = || self.events.slow_paths.count(self, fall, self.stack_frames()).held_by(holder);
        DetourGuard::begin(&self.events.detour, count)
    }
}
