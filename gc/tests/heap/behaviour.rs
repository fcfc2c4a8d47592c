//! One test for each promise that the heap makes.

use crate::toy::*;
use std::collections::HashSet;
use std::hint::black_box;
use upshift_gc::Collection::{MarkSweep, Scavenge};
use upshift_gc::*;

const LARGE: usize = MAX_YOUNG_SIZE / 8 + 1000;

/// Runs `f` in frames that later scans of the stack do not see.
#[inline(never)]
fn apart<R>(f: impl FnOnce() -> R) -> R {
    black_box(f)()
}

/// Puts in root 0 an array of `count` cells. Stale words can pin a few of so many, but not most.
fn fill(toy: &Toy, count: usize, make: impl Fn(u32) -> u64) {
    apart(|| {
        toy.roots[0].set(toy.array(0, count));
        for index in 0..count {
            let element = make(index as u32);
            store(toy.roots[0].get(), index, element);
        }
    });
}

fn elements(toy: &Toy) -> Vec<u64> {
    slots(toy.roots[0].get()).iter().map(|slot| slot.get()).collect()
}

fn count_old(toy: &Toy) -> usize {
    elements(toy).into_iter().filter(|&word| header(word).is_old()).count()
}

#[test]
fn promotes_on_second_survival() {
    let toy = Toy::verifying();
    fill(&toy, 200, |id| toy.array(id, 2));
    toy.collect(Scavenge);
    assert_eq!(count_old(&toy), 0);
    toy.collect(Scavenge);
    assert!(count_old(&toy) > 190);
}

#[test]
fn interior_and_end_pointers_pin_while_neighbours_move() {
    let toy = Toy::verifying();
    fill(&toy, 200, |id| toy.array(id, 3));
    let before = elements(&toy);
    let held = apart(|| [before[50], before[100] + 13, before[150] + 32]);
    for kind in [Scavenge, Scavenge, MarkSweep] {
        black_box(&held);
        toy.collect(kind);
    }
    black_box(&held);
    let after = elements(&toy);
    assert!([50, 100, 150].into_iter().all(|index| after[index] == before[index]));
    assert!(before.iter().zip(&after).filter(|(before, after)| before != after).count() > 185);
}

#[test]
fn the_stack_alone_keeps_cells_of_every_space() {
    let toy = Toy::verifying();
    let ends =
        [(Space::Young, 3), (Space::Old, 3), (Space::Young, LARGE), (Space::Old, LARGE)].map(|(space, length)| {
            let word = toy.make(space, ARRAY, 7, length);
            toy.log_death(word);
            store(word, 0, toy.array(8, 1));
            (word + 8 + 8 * length as u64, length as u64)
        });
    for kind in [Scavenge, MarkSweep, MarkSweep] {
        black_box(&ends);
        toy.collect(kind);
    }
    assert_eq!(DROPPED.take(), []);
    assert!(ends.iter().all(|(end, length)| id(slots(end - 8 - 8 * length)[0].get()) == 8));
}

#[test]
fn stale_words_do_not_revive_freed_cells() {
    let toy = Toy::new(Config { verify: true, gc_interval: u32::MAX, ..Config::default() });
    for space in [Space::Young, Space::Old] {
        let keeper = toy.make(space, ARRAY, 0, 2);
        let dead: Vec<_> = apart(|| (0..100).map(|id| toy.make(space, ARRAY, id, 2)).collect());
        toy.collect(MarkSweep);
        let stale: [u64; 80] = std::array::from_fn(|index| dead[index + 10]);
        // SAFETY: the heap keeps its pages mapped.
        assert!(stale.iter().filter(|&&word| unsafe { *(word as *const u64) } == POISON).count() > 70);
        let live = toy.heap.usage().total();
        black_box(&stale);
        toy.collect(MarkSweep);
        black_box((&stale, keeper));
        assert!(toy.heap.usage().total() <= live);
    }
}

#[test]
fn deep_stacks_of_pinned_cells_do_not_bloat_the_heap() {
    fn descend(toy: &Toy, depth: u32) -> usize {
        // The cell is copied first and pinned afterwards, which is the worst case.
        toy.roots[1].set(toy.array(depth, 2));
        toy.array(0, 2);
        toy.array(0, 2);
        let held = toy.roots[1].get();
        let committed = if depth == 0 { toy.heap.usage().committed } else { descend(toy, depth - 1) };
        assert_eq!(id(black_box(held)), depth);
        committed
    }
    assert!(descend(&Toy::new(Config { gc_interval: 1, ..Config::default() }), 300) <= 1 << 20);
}

#[test]
fn weak_slots_follow_or_clear() {
    for (space, kind) in [(Space::Young, Scavenge), (Space::Old, MarkSweep)] {
        let toy = Toy::verifying();
        toy.roots[1].set(toy.array(0, 200));
        fill(&toy, 200, |id| {
            let weak = toy.make(Space::Old, WEAK, 0, 1);
            let target = toy.make(space, ARRAY, id, 1);
            store(weak, 0, target);
            store(toy.roots[1].get(), id as usize, if id < 100 { target } else { 0 });
            weak
        });
        (0..3).for_each(|_| toy.collect(kind));
        let targets: Vec<_> = elements(&toy).into_iter().map(|weak| slots(weak)[0].get()).collect();
        assert!(targets[..100].iter().map(|&target| id(target)).eq(0..100));
        assert!(targets[100..].iter().filter(|&&target| target == CLEARED).count() > 90);
    }
}

/// Puts `links` ephemerons in root 0, chained from value to key, and the first key of each chain in root 1.
fn chain_ephemerons(toy: &Toy, links: usize, chain_length: usize) {
    fill(toy, links, |_| toy.make(Space::Young, EPHEMERONS, 0, 2));
    toy.roots[1].set(toy.array(0, links / chain_length));
    for chain in 0..links / chain_length {
        let mut next = toy.array(0, 1);
        for link in chain * chain_length..(chain + 1) * chain_length {
            let key = toy.array(0, 1);
            // A stride puts the links out of order for any direction of scanning.
            let table = slots(toy.roots[0].get())[link * 7919 % links].get();
            store(table, 0, key);
            store(table, 1, next);
            next = key;
        }
        store(toy.roots[1].get(), chain, next);
    }
}

fn count_cleared(toy: &Toy) -> usize {
    elements(toy).into_iter().filter(|&table| slots(table).iter().all(|slot| slot.get() == CLEARED)).count()
}

#[test]
fn a_long_chain_of_ephemerons_lives_by_its_head() {
    let toy = Toy::new(Config::default());
    apart(|| chain_ephemerons(&toy, 50_000, 50_000));
    for kind in [Scavenge, MarkSweep] {
        toy.collect(kind);
        assert_eq!(count_cleared(&toy), 0);
    }
}

#[test]
fn chains_of_ephemerons_die_with_their_heads() {
    for kind in [Scavenge, MarkSweep] {
        let toy = Toy::verifying();
        apart(|| chain_ephemerons(&toy, 1000, 4));
        toy.collect(kind);
        assert_eq!(count_cleared(&toy), 0);
        apart(|| slots(toy.roots[1].get())[50..].iter().for_each(|head| head.set(0)));
        toy.collect(kind);
        assert!((750..=800).contains(&count_cleared(&toy)));
    }
}

#[test]
#[should_panic(expected = "without a write barrier")]
fn verification_finds_a_missing_barrier() {
    let toy = Toy::verifying();
    toy.roots[0].set(toy.make(Space::Old, ARRAY, 0, 1));
    toy.collect(Scavenge);
    slots(toy.roots[0].get())[0].set(toy.array(0, 1));
    toy.collect(Scavenge);
}

#[test]
#[should_panic(expected = "not a live cell")]
fn verification_finds_a_wild_pointer() {
    let toy = Toy::verifying();
    toy.roots[0].set(toy.array(0, 4) + 8);
    toy.collect(Scavenge);
}

#[test]
fn short_lived_large_cells_need_no_mark_sweep() {
    let toy = Toy::new(Config::default());
    for round in 0..2000 {
        toy.roots[0].set(toy.make(Space::YoungData, DATA, 0, 20_000 + round));
    }
    assert_eq!(toy.count(MarkSweep), 0);
    assert!(toy.heap.usage().committed < 16 << 20);
}

#[test]
fn external_bytes_bring_on_both_collections() {
    let toy = Toy::new(Config::default());
    for _ in 0..100 {
        toy.array(0, 1);
        toy.heap.add_external_bytes(8 << 20);
    }
    assert!(toy.count(Scavenge) >= 40 && toy.count(MarkSweep) >= 4);
}

#[test]
fn a_full_heap_is_reported_after_few_collections() {
    let toy = Toy::new(Config { max_old_bytes: 8 << 20, max_semi_bytes: 1 << 20, ..Config::default() });
    let failure = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| {
        for _ in 0..20_000 {
            let link = toy.array(0, 127);
            store(link, 0, toy.roots[0].replace(link));
        }
    }));
    assert_eq!(failure.unwrap_err().downcast_ref(), Some(&"out of memory"));
    assert!(toy.count(MarkSweep) <= 3 && toy.heap.usage().total() > 8 << 20);
}

#[test]
#[should_panic(expected = "out of memory")]
fn an_impossible_size_is_out_of_memory() {
    let toy = Toy::new(Config::default());
    toy.heap.allocate(&*toy, Space::YoungData, 0, DATA, usize::MAX);
}

#[test]
fn empty_pages_go_back_to_the_system() {
    let toy = Toy::new(Config::default());
    fill(&toy, 3000, |id| toy.make(Space::OldData, DATA, id, 3000));
    assert!(toy.heap.usage().committed > 68 << 20);
    apart(|| slots(toy.roots[0].get()).iter().for_each(|slot| slot.set(0)));
    toy.collect(MarkSweep);
    let usage = toy.heap.usage();
    assert!(usage.total() < 1 << 20 && usage.committed < 32 << 20 && usage.peak > 68 << 20);
}

#[test]
fn native_code_can_allocate_inline() {
    let toy = Toy::verifying();
    toy.array(0, 1);
    let field = |offset| std::ptr::from_ref(&toy.heap).wrapping_byte_add(offset) as *mut u64;
    // SAFETY: this is the protocol of inline allocation.
    unsafe {
        let top = *field(Heap::TOP_OFFSET);
        assert!(top + 16 <= *field(Heap::LIMIT_OFFSET));
        *field(Heap::TOP_OFFSET) = top + 16;
        (top as *mut [u64; 2]).write([Header::young_bits(42, ARRAY, 16), 0]);
        toy.roots[0].set(top);
    }
    toy.collect(MarkSweep);
    assert_eq!((id(toy.roots[0].get()), toy.heap.usage().total_allocated), (42, 32));
}

#[test]
fn tenured_cells_stay_in_place_and_keep_young_ones_without_a_barrier() {
    let toy = Toy::verifying();
    fill(&toy, 3000, |id| {
        let young = toy.array(id, 1);
        let tenured = toy.tenure(ARRAY, id, 2);
        slots(tenured)[1].set(young);
        tenured
    });
    let before = elements(&toy);
    for kind in [Scavenge, Scavenge, MarkSweep] {
        toy.collect(kind);
        assert_eq!((elements(&toy), count_old(&toy)), (before.clone(), 3000));
        assert!(before.iter().map(|&tenured| id(slots(tenured)[1].get())).eq(0..3000));
    }
    assert_eq!(toy.heap.total_tenured(), 3000 * 24);
}

#[test]
fn the_gaps_that_cells_leave_are_filled_by_cells_of_another_size() {
    let toy = Toy::new(Config { helper_thread: false, ..Config::default() });
    fill(&toy, 100_000, |id| toy.make(Space::Old, ARRAY, id, 11));
    let page_of = |word: u64| word >> 17;
    let pages: HashSet<_> = elements(&toy).into_iter().map(page_of).collect();
    apart(|| slots(toy.roots[0].get()).chunks(10).flat_map(|ten| &ten[1..]).for_each(|slot| slot.set(0)));
    toy.collect(MarkSweep);
    assert!((0..100_000).all(|id| pages.contains(&page_of(toy.make(Space::Old, ARRAY, id, 4)))));
}

#[test]
fn steps_mark_what_only_ephemerons_hold() {
    let toy = Toy::new(Config::default());
    fill(&toy, 2000, |id| toy.make(Space::Old, ARRAY, id, 1000));
    apart(|| {
        let table = toy.make(Space::Old, EPHEMERONS, 0, 2);
        toy.roots[1].set(toy.make(Space::Old, ARRAY, 0, 1));
        store(table, 0, toy.roots[1].get());
        store(table, 1, toy.roots[0].replace(table));
    });
    toy.collect(Scavenge);
    while toy.count(MarkSweep) == 0 {
        toy.make(Space::OldData, DATA, 0, 100);
    }
    // A step traces a megabyte, and the value holds sixteen.
    assert!(toy.count(Collection::MarkStep) >= 14);
}
