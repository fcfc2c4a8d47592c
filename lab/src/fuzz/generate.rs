//! From a seed to programs.
//!
//! A long program has some functions that call only earlier ones, and a phase that makes one hot. Then come either more
//! phases, which try large functions in a few ways, or probes, which try small ones in many. The outline of a short
//! program is in `short.txt`.

use super::grammar::{GRAMMAR, Piece, Role, Row, Sort, resolve};
use super::prelude;
use super::program::{Node, Part, Program};
use fastrand::Rng;
use std::collections::BTreeMap;

/// The short programs of one seed.
const BATCH_SIZE: usize = 100;
/// The sorts of which every program has all rows.
const WHOLE_SORTS: [Sort; 6] = ["phase", "kernel", "trial", "upset", "place", "short-program"];
/// Costs count the rows that may run, roughly.
const MAX_REPEATS: u32 = 1000;
const MAX_CALL_COST: u32 = 10_000;
const PHASE_COSTS: [u32; 3] = [20_000, 50_000, 200_000];
/// The first phase's cost and most rounds: enough to be optimized without stress.
const WARM_PHASE: (u32, u32) = (600_000, 8000);

struct Generator {
    rng: Rng,
    /// Each program has weights of its own, many of them zero: a mix of everything would mostly throw, or be generic.
    weights: BTreeMap<Sort, Vec<u32>>,
    /// Of each function so far.
    costs: Vec<u32>,
    /// Of the function that is being written.
    cost: u32,
    /// The function that the current phase calls, and how often.
    target: Option<(usize, u32)>,
    /// Of the rows around the place that is being written, the outermost first.
    roles: Vec<Role>,
    ids: u32,
}

/// What the place of a node allows.
#[derive(Clone, Copy)]
struct Place {
    /// Levels of rows, down to the next list.
    depth: u32,
    /// Levels of lists.
    lists: u32,
    /// How often the place may run in one call.
    repeats: u32,
}

impl Place {
    fn top(depth: u32, lists: u32) -> Place {
        Place { depth, lists, repeats: 1 }
    }
}

pub fn long_program(seed: u64) -> Program {
    let mut generator = Generator::new(seed);
    let mut items = vec![generator.expand("world", Place::top(4, 1))];
    let has_probes = generator.rng.bool();
    let (most_functions, most_lists) = if has_probes { (2, 1) } else { (5, 4) };
    for _ in 0..generator.rng.usize(1..=most_functions) {
        items.push(generator.function(most_lists));
    }
    items.push(generator.phase("warm-phase", generator.costs.len() - 1, WARM_PHASE));
    items.extend(if has_probes { generator.probes() } else { generator.later_phases() });
    items.push(Node::text("checkpoint();"));
    finish(seed.to_string(), "long", Node::of(vec![Part::Many(items)]))
}

pub fn short_programs(seed: u64) -> Vec<Program> {
    let mut seeds = Rng::with_seed(seed);
    let programs = (0..BATCH_SIZE).map(|index| {
        let mut generator = Generator::new(seeds.u64(..));
        let place = Place::top(u32::MAX, 2);
        let row = generator.choose_row("short-program", place);
        let body = generator.expand_row("short-program", row, place);
        finish(format!("{seed}-{index}"), row.role.expect("a short program's role is its theme"), body)
    });
    programs.collect()
}

fn finish(name: String, theme: &'static str, body: Node) -> Program {
    let heading = Part::Text(format!("// Program {name}, {theme}"));
    let prelude = Part::Many(prelude::needed_by(&body.to_string()));
    Program { name, theme, tree: Node::of(vec![heading, prelude, Part::One(body)]) }
}

/// The first row of a sort, if that is plain text.
pub fn simplest(sort: Sort) -> Option<Node> {
    let [Piece::Text(text)] = GRAMMAR.get(sort)?[0].pieces[..] else { return None };
    Some(Node { sort, ..Node::text(text) })
}

impl Generator {
    fn new(seed: u64) -> Generator {
        let mut rng = Rng::with_seed(seed);
        let left_out = rng.u32(2..=7);
        let mut weigh = |sort: Sort, (index, row): (usize, &Row)| match rng.u32(..10) {
            _ if WHOLE_SORTS.contains(&sort) => row.weight,
            // Common rows are left out less often.
            luck if index > 0 && luck + row.weight / 3 < left_out => 0,
            9 => row.weight * 4,
            _ => row.weight,
        };
        let weights =
            GRAMMAR.iter().map(|(&sort, rows)| (sort, rows.iter().enumerate().map(|row| weigh(sort, row)).collect()));
        Generator {
            weights: weights.collect(),
            rng,
            costs: Vec::new(),
            cost: 0,
            target: None,
            roles: Vec::new(),
            ids: 0,
        }
    }

    fn function(&mut self, most_lists: u32) -> Node {
        let name = format!("function f{}", self.costs.len());
        let lists = self.rng.u32(1..=most_lists);
        self.cost = 0;
        let function = self.expand("function", Place::top(6, lists));
        self.costs.push(self.cost);
        Node::of(vec![Part::Text(name), Part::One(function)])
    }

    fn phase(&mut self, sort: Sort, target: usize, (budget, most_rounds): (u32, u32)) -> Node {
        self.target = Some((target, (budget / self.costs[target]).clamp(3, most_rounds)));
        let phase = self.expand(sort, Place::top(8, 1));
        self.target = None;
        phase
    }

    fn later_phases(&mut self) -> Vec<Node> {
        let mut target = self.costs.len() - 1;
        let phases = (0..self.rng.usize(2..=6)).map(|index| {
            if index > 0 && self.rng.u8(..3) == 0 {
                target = self.rng.usize(..self.costs.len());
            }
            let budget = PHASE_COSTS[self.rng.usize(..PHASE_COSTS.len())];
            self.phase("phase", target, (budget, 2000))
        });
        phases.collect()
    }

    fn probes(&mut self) -> Vec<Node> {
        let mut items = Vec::new();
        for sort in ["probe", "upset"] {
            for _ in 0..self.rng.usize(4..=8) {
                let depth = self.rng.u32(5..=7);
                items.push(self.expand(sort, Place::top(depth, 2)));
            }
        }
        items
    }

    fn expand(&mut self, sort: Sort, place: Place) -> Node {
        let sort = resolve(sort, &self.roles);
        let row = self.choose_row(sort, place);
        self.expand_row(sort, row, place)
    }

    fn expand_row(&mut self, sort: Sort, row: &Row, place: Place) -> Node {
        let outer_roles = self.roles.len();
        self.roles.extend(row.role);
        let inside = Place { depth: place.depth.saturating_sub(1), repeats: place.repeats * row.repeats, ..place };
        self.cost += inside.repeats;
        self.ids += 1;
        let id = self.ids;
        let parts = row.pieces.iter().map(|piece| match piece {
            Piece::Text(text) => Part::Text((*text).into()),
            Piece::Word(words) => Part::Text(words[self.rng.usize(..words.len())].into()),
            Piece::One(sort) => Part::One(self.expand(sort, inside)),
            Piece::Many(sort) => Part::Many(self.expand_list(sort, inside)),
            Piece::Line(sort) => {
                let depth = self.rng.u32(7..=10);
                Part::Many(vec![self.expand(sort, Place { depth, ..inside })])
            }
            Piece::Id => Part::Text(id.to_string()),
            Piece::Callee => Part::Text(format!("f{}", self.choose_callee(inside.repeats))),
            Piece::Rounds => Part::Text(self.target.expect("only a phase has rounds").1.to_string()),
        });
        let parts = parts.collect();
        self.roles.truncate(outer_roles);
        Node { sort, parts }
    }

    fn expand_list(&mut self, sort: Sort, place: Place) -> Vec<Node> {
        let items = (0..self.rng.u32(1..=3)).map(|_| {
            let item = Place { depth: self.rng.u32(3..=6), lists: self.rng.u32(..place.lists), ..place };
            self.expand(sort, item)
        });
        items.collect()
    }

    fn choose_row(&mut self, sort: Sort, place: Place) -> &'static Row {
        let rows = &GRAMMAR[sort];
        let can_call = self.target.is_some() || self.affordable(place.repeats).next().is_some();
        let allowed = |piece: &Piece| match piece {
            Piece::Callee => can_call,
            Piece::Many(_) => place.lists > 0,
            _ => true,
        };
        let depth = rows.iter().map(|row| row.height).min().unwrap_or_default().max(place.depth);
        let fits = |row: &Row| {
            let is_low = row.height <= depth || std::ptr::eq(row, &rows[0]);
            is_low && place.repeats * row.repeats <= MAX_REPEATS && row.pieces.iter().all(allowed)
        };
        let weighted = rows.iter().zip(&self.weights[sort]).filter(|(row, _)| fits(row));
        let tickets: Vec<_> = weighted.flat_map(|(row, &weight)| std::iter::repeat_n(row, weight as usize)).collect();
        self.rng.choice(tickets).expect("a sort's first row always fits")
    }

    fn affordable(&self, repeats: u32) -> impl Iterator<Item = usize> {
        (0..self.costs.len()).filter(move |&index| self.costs[index].saturating_mul(repeats) <= MAX_CALL_COST)
    }

    fn choose_callee(&mut self, repeats: u32) -> usize {
        if let Some((target, _)) = self.target {
            return target;
        }
        let candidates: Vec<_> = self.affordable(repeats).collect();
        let callee = self.rng.choice(candidates).expect("the row was chosen because there is one");
        self.cost += self.costs[callee] * repeats;
        callee
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::collections::BTreeSet;

    #[test]
    fn a_seed_gives_one_program() {
        assert_eq!(long_program(7).tree, long_program(7).tree);
        assert!(long_program(7).tree.children().ne(long_program(8).tree.children()));
    }

    #[test]
    fn a_seed_gives_one_batch_of_programs_that_differ() {
        let bodies = |seed| -> BTreeSet<_> {
            short_programs(seed)
                .iter()
                .filter_map(|program| program.tree.children().last())
                .map(Node::to_string)
                .collect()
        };
        assert_eq!(bodies(7), bodies(7));
        assert_eq!(bodies(7).union(&bodies(8)).count(), 2 * BATCH_SIZE);
    }
}
