//! Random programs run on the heap and on a model of it, which must agree on all that is reachable.

use crate::toy::*;
use fastrand::Rng;
use std::collections::{HashMap, HashSet};
use upshift_gc::*;

/// A cell's id, or 0 for no pointer.
type Id = u32;

struct Run {
    toy: Box<Toy>,
    rng: Rng,
    /// Each cell's kind and slots, by id.
    cells: Vec<(u8, Vec<Id>)>,
    roots: Vec<Id>,
}

fn id_of(word: u64) -> Id {
    if is_pointer(word) { id(word) } else { 0 }
}

impl Run {
    /// A random cell a few steps from a root, or 0.
    fn pick(&mut self) -> u64 {
        let mut word = self.toy.roots[self.rng.usize(..self.roots.len())].get();
        while word != 0 && header(word).kind.get() == ARRAY && self.rng.u8(..4) != 0 {
            let next = slots(word)[self.index_in(word)].get();
            if next == 0 {
                break;
            }
            word = next;
        }
        word
    }

    /// One of a few indices, so that stores and walks meet in large cells too.
    fn index_in(&mut self, word: u64) -> usize {
        (slots(word).len() - 1) * self.rng.usize(..8) / 7
    }

    fn allocate(&mut self) -> u64 {
        let kind = self.rng.choice([ARRAY, ARRAY, ARRAY, ARRAY, ARRAY, DATA, WEAK, EPHEMERONS]).unwrap();
        let length = match (kind, self.rng.u32(..200)) {
            (WEAK, _) => 1,
            (EPHEMERONS, _) => 6,
            (_, 0) => MAX_YOUNG_SIZE / 8 - 2 + self.rng.usize(..4),
            (_, 1..4) => self.rng.usize(1..6000),
            _ => self.rng.usize(1..20),
        };
        let space = match (kind == DATA, self.rng.u8(..8) == 0) {
            (false, false) => Space::Young,
            (true, false) => Space::YoungData,
            (false, true) => Space::Old,
            (true, true) => Space::OldData,
        };
        let id = self.cells.len() as Id;
        // Only the native stack is sure to keep this up to date across the allocation.
        let held = self.pick();
        let is_tenured = space == Space::Young && length < MAX_YOUNG_SIZE / 8 && self.rng.u8(..4) == 0;
        let word = if is_tenured { self.toy.tenure(kind, id, length) } else { self.toy.make(space, kind, id, length) };
        self.toy.log_death(word);
        let mut model = vec![0; length];
        if kind == DATA {
            // It looks like a pointer, and must not be traced.
            slots(word).iter().for_each(|slot| slot.set(u64::from(id) * 8));
        } else {
            slots(word)[length - 1].set(held);
            model[length - 1] = id_of(held);
        }
        self.cells.push((kind, model));
        word
    }

    fn step(&mut self) {
        let value = if self.rng.u8(..3) == 0 { self.pick() } else { self.allocate() };
        let holder = self.pick();
        if holder == 0 || header(holder).kind.get() == DATA || self.rng.u8(..8) == 0 {
            let index = self.rng.usize(..self.roots.len());
            self.toy.roots[index].set(value);
            self.roots[index] = id_of(value);
        } else if header(holder).kind.get() == EPHEMERONS {
            let index = 2 * self.rng.usize(..3);
            let key = self.pick();
            self.store(holder, index, key);
            self.store(holder, index + 1, value);
        } else if header(holder).kind.get() == ARRAY && self.rng.u8(..16) == 0 {
            let slots = slots(holder);
            let first = slots.as_ptr() as *mut u64;
            let length = slots.len();
            // SAFETY: these are the holder's slots.
            unsafe {
                std::slice::from_raw_parts_mut(first, length).reverse();
                write_barrier_range(cell(holder), first, length);
            }
            self.cells[id(holder) as usize].1.reverse();
        } else {
            let index = self.index_in(holder);
            self.store(holder, index, value);
        }
    }

    fn store(&mut self, holder: u64, index: usize, value: u64) {
        store(holder, index, value);
        self.cells[id(holder) as usize].1[index] = id_of(value);
    }

    fn reachable_in_model(&self) -> HashSet<Id> {
        let mut reached = HashSet::from([0]);
        let mut work = self.roots.clone();
        let mut pairs = Vec::new();
        while !work.is_empty() {
            while let Some(id) = work.pop() {
                match &self.cells[id as usize] {
                    _ if !reached.insert(id) => {}
                    (ARRAY, slots) => work.extend(slots.iter().filter(|&&id| id != 0)),
                    (EPHEMERONS, slots) => pairs.extend(slots.chunks(2)),
                    _ => {}
                }
            }
            work.extend(pairs.extract_if(.., |pair| reached.contains(&pair[0])).map(|pair| pair[1]));
        }
        reached
    }

    fn compare(&self) {
        let reachable = self.reachable_in_model();
        DROPPED.with_borrow(|dropped| assert!(!dropped.iter().any(|id| reachable.contains(id))));
        let mut addresses = HashMap::new();
        let mut work: Vec<_> = self.toy.roots.iter().map(|root| root.get()).zip(self.roots.clone()).collect();
        while let Some((word, id)) = work.pop() {
            assert_eq!(id_of(word), id);
            if id == 0 {
                continue;
            } else if let Some(earlier) = addresses.insert(id, word) {
                assert_eq!(earlier, word, "cell {id} was copied twice");
                continue;
            }
            let (kind, model) = &self.cells[id as usize];
            assert_eq!((header(word).kind.get(), slots(word).len()), (*kind, model.len()));
            for (index, (slot, &target)) in slots(word).iter().zip(model).enumerate() {
                match (*kind, slot.get()) {
                    (DATA, bits) => assert_eq!(bits, u64::from(id) * 8),
                    (WEAK | EPHEMERONS, CLEARED) => assert!(!reachable.contains(&model[index & !1])),
                    (_, 0) => assert_eq!(target, 0),
                    (_, bits) => work.push((bits, target)),
                }
            }
        }
    }
}

fn run(seed: u64, config: Config, steps: usize) {
    // At other addresses, a stray word of the stack would now and then hold much of the garbage.
    let toy = Toy::new(Config { fixed_addresses: true, ..config });
    let mut run = Run { roots: vec![0; toy.roots.len()], toy, rng: Rng::with_seed(seed), cells: vec![(DATA, vec![])] };
    for _ in 0..8 {
        (0..steps / 8).for_each(|_| run.step());
        run.compare();
        run.toy.collect(if run.rng.bool() { Collection::MarkSweep } else { Collection::Scavenge });
        run.compare();
    }
    run.toy.collect(Collection::MarkSweep);
    let cells = run.cells.len() - 1;
    let unreachable = cells + 1 - run.reachable_in_model().len();
    assert!(DROPPED.with_borrow(Vec::len) > unreachable * 3 / 4, "too much garbage is kept");
    drop(run);
    let mut dropped = DROPPED.take();
    dropped.sort_unstable();
    assert!(dropped.into_iter().eq(1..=cells as Id), "each cell is dropped once");
}

#[test]
fn agrees_with_a_small_semispace() {
    for seed in 0..4 {
        run(seed, Config { max_semi_bytes: 128 << 10, verify: seed % 2 == 0, ..Config::default() }, 20_000);
    }
}

#[test]
fn agrees_under_stress() {
    for (seed, gc_interval) in [(10, 1), (11, 3), (12, 17), (13, 101)] {
        run(seed, Config { gc_interval, verify: true, ..Config::default() }, 400 + 60 * gc_interval as usize);
    }
}
