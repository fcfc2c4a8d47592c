//! A long alternation of plain words, such as `if|in|instanceof|…` or `\p{RGI_Emoji}`, as a trie in one table.
//!
//! Matching walks the trie as far as the input allows. The state in which it stops has a list of *endings*: the lengths of
//! the words that were passed on the way, in the order of their alternatives. So the paths are tried as they would be
//! one alternative at a time, and the cost does not depend on the number of words.
//!
//! The table is a double array. A state is an index, and its edge for a symbol is the cell at `state + symbol`, if that
//! cell names the same symbol. A Latin-1 unit is one symbol and any other unit two, which keeps each row short.

use crate::charset::CharSet;
use crate::tree::{Node, NodeId, Tree};
use crate::window::MAX_WINDOW;

/// A class with more members than this is not just the cases of one letter.
const MAX_CASES: usize = 4;

#[derive(Debug)]
pub struct Words {
    /// A symbol in the low bits, and above them the next state.
    pub cells: Vec<u32>,
    /// Lists of lengths, each of which ends in [`Words::NO_MORE`].
    pub endings: Vec<u32>,
    /// The units at each of the first few offsets that all the words have.
    pub(crate) openings: Vec<CharSet>,
}

impl Words {
    pub const ROOT: u32 = 0;
    pub const SYMBOL_BITS: u32 = 10;
    pub const SYMBOL_MASK: u32 = (1 << Words::SYMBOL_BITS) - 1;
    /// The symbol of the low byte 0. Each state also has a cell for the symbol 0, with the index of its endings.
    pub const LOW_BYTES: u32 = 1;
    pub const HIGH_BYTES: u32 = Words::LOW_BYTES + 256;
    pub const NO_MORE: u32 = u32::MAX;
    const ROW: usize = Words::HIGH_BYTES as usize + 256;
    const FREE: u32 = Words::SYMBOL_MASK;
    const MAX_INDEX: usize = (u32::MAX >> Words::SYMBOL_BITS) as usize;

    /// Whether `node` is a string of letters, each of which is one character or its few cases.
    pub(crate) fn is_word(tree: &Tree, node: NodeId) -> bool {
        terms(tree, &node).iter().all(|term| match tree.nodes[term.index()] {
            Node::Char(_) => true,
            Node::Class(class) => cases(&tree.classes[class.index()]).is_some(),
            _ => false,
        })
    }

    /// `None` if two of the words begin alike and go on with letters that only overlap, or the table is too large.
    pub(crate) fn new(tree: &Tree, words: &[NodeId]) -> Option<Words> {
        let mut trie = Trie { states: vec![State::default()] };
        let mut openings = vec![Vec::new(); MAX_WINDOW];
        for (rank, word) in words.iter().enumerate() {
            let letters = spell(tree, *word);
            openings.truncate(letters.len());
            for (units, letter) in openings.iter_mut().zip(&letters) {
                units.extend(letter.iter().map(|&unit| (u32::from(unit), u32::from(unit))));
            }
            let end = letters.iter().try_fold(0, |state, letter| trie.extend(state, letter))?;
            trie.states[end].word.get_or_insert((rank, letters.len() as u32));
        }
        let (endings, lists) = trie.endings();
        let cells = pack(&trie.rows(&lists))?;
        let openings = openings.into_iter().map(CharSet::new).collect();
        (endings.len() <= Words::MAX_INDEX).then_some(Words { cells, endings, openings })
    }

    /// The index of the endings of the words that `units` begins with.
    pub(crate) fn walk(&self, units: impl Iterator<Item = u32>) -> usize {
        let follow = |state: u32, symbol: u32| {
            let cell = self.cells[(state + symbol) as usize];
            (cell & Words::SYMBOL_MASK == symbol).then_some(cell >> Words::SYMBOL_BITS)
        };
        let mut state = Words::ROOT;
        for unit in units {
            let middle = if unit > 0xFF { follow(state, Words::HIGH_BYTES + (unit >> 8)) } else { Some(state) };
            let Some(next) = middle.and_then(|middle| follow(middle, Words::LOW_BYTES + (unit & 0xFF))) else { break };
            state = next;
        }
        (self.cells[state as usize] >> Words::SYMBOL_BITS) as usize
    }

    pub(crate) fn size_in_bytes(&self) -> usize {
        size_of_val(&self.cells[..]) + size_of_val(&self.endings[..])
    }
}

fn terms<'a>(tree: &'a Tree, node: &'a NodeId) -> &'a [NodeId] {
    match &tree.nodes[node.index()] {
        Node::Sequence(terms) => terms,
        _ => std::slice::from_ref(node),
    }
}

/// The members of a small class, if each is a whole character of one unit.
fn cases(class: &CharSet) -> Option<Vec<u16>> {
    let members = class.ranges().iter().flat_map(|range| range.0..=range.1).take(MAX_CASES + 1);
    let units: Vec<u16> = members.map(|c| u16::try_from(char::from_u32(c)?).ok()).collect::<Option<_>>()?;
    (1..=MAX_CASES).contains(&units.len()).then_some(units)
}

/// For each unit of a word, what it can be.
fn spell(tree: &Tree, word: NodeId) -> Vec<Vec<u16>> {
    let mut letters = Vec::new();
    for term in terms(tree, &word) {
        match tree.nodes[term.index()] {
            Node::Char(c) => letters.extend(crate::text::units_of(c).map(|unit| vec![unit])),
            Node::Class(class) => letters.extend(cases(&tree.classes[class.index()])),
            _ => unreachable!("a word is made of letters"),
        }
    }
    letters
}

/// A state comes after its parent.
struct Trie {
    states: Vec<State>,
}

#[derive(Default)]
struct State {
    parent: usize,
    /// How many units lead here from the parent.
    cases: usize,
    /// Sorted by unit.
    edges: Vec<(u16, usize)>,
    /// The rank and the length of the first word that ends here.
    word: Option<(usize, u32)>,
}

/// The cells of one state: where its endings are, and for each symbol the number of the next row.
struct Row {
    endings: u32,
    edges: Vec<(u32, usize)>,
}

impl Trie {
    fn extend(&mut self, parent: usize, letter: &[u16]) -> Option<usize> {
        let edges = &self.states[parent].edges;
        let target = |unit: &u16| edges.binary_search_by_key(unit, |edge| edge.0).ok().map(|index| edges[index].1);
        let known = target(&letter[0]);
        if letter.iter().any(|unit| target(unit) != known) {
            return None;
        }
        if let Some(known) = known {
            return (self.states[known].cases == letter.len()).then_some(known);
        }
        let child = self.states.len();
        self.states.push(State { parent, cases: letter.len(), ..State::default() });
        let edges = &mut self.states[parent].edges;
        for &unit in letter {
            edges.insert(edges.partition_point(|edge| edge.0 < unit), (unit, child));
        }
        Some(child)
    }

    /// All the lists, and the index of each state's. A state in which no word ends shares its parent's.
    fn endings(&self) -> (Vec<u32>, Vec<u32>) {
        let mut ranked = vec![None];
        let mut lists: Vec<u32> = Vec::with_capacity(self.states.len());
        for state in &self.states {
            let inherited = lists.get(state.parent).copied().unwrap_or(0);
            let Some(word) = state.word else {
                lists.push(inherited);
                continue;
            };
            let mut list: Vec<_> = ranked[inherited as usize..].iter().map_while(|&word| word).collect();
            list.insert(list.partition_point(|&other| other < word), word);
            lists.push(ranked.len() as u32);
            ranked.extend(list.into_iter().map(Some).chain([None]));
        }
        (ranked.into_iter().map(|word| word.map_or(Words::NO_MORE, |(_, length)| length)).collect(), lists)
    }

    /// A row for each state, and after them one for each place between the two bytes of a unit.
    fn rows(&self, lists: &[u32]) -> Vec<Row> {
        let mut rows: Vec<_> = lists.iter().map(|&endings| Row { endings, edges: Vec::new() }).collect();
        for (number, state) in self.states.iter().enumerate() {
            for alike in state.edges.chunk_by(|a, b| a.0 >> 8 == b.0 >> 8) {
                let high = u32::from(alike[0].0 >> 8);
                let edges = alike.iter().map(|&(unit, next)| (Words::LOW_BYTES + u32::from(unit & 0xFF), next));
                if high == 0 {
                    rows[number].edges.extend(edges);
                } else {
                    let middle = rows.len();
                    rows.push(Row { endings: lists[number], edges: edges.collect() });
                    rows[number].edges.push((Words::HIGH_BYTES + high, middle));
                }
            }
        }
        rows
    }
}

/// Puts each row at the first place after the previous one where its cells are free.
fn pack(rows: &[Row]) -> Option<Vec<u32>> {
    let mut cells = Vec::new();
    let mut places = Vec::with_capacity(rows.len());
    let mut place = Words::ROOT as usize;
    for row in rows {
        let symbols = || row.edges.iter().map(|edge| edge.0).chain([0]);
        while symbols().any(|symbol| cells.get(place + symbol as usize).is_some_and(|&cell| cell != Words::FREE)) {
            place += 1;
        }
        if place > Words::MAX_INDEX {
            return None;
        }
        cells.resize(place + Words::ROW, Words::FREE);
        symbols().for_each(|symbol| cells[place + symbol as usize] = symbol);
        places.push(place);
    }
    for (row, &place) in rows.iter().zip(&places) {
        cells[place] |= row.endings << Words::SYMBOL_BITS;
        for &(symbol, next) in &row.edges {
            cells[place + symbol as usize] |= (places[next] as u32) << Words::SYMBOL_BITS;
        }
    }
    Some(cells)
}
