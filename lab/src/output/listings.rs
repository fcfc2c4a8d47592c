//! One compilation as `inspection.js` takes it: its stages, from the source to the machine code.
//!
//! A pass leaves most lines as they were, so each line is stored once, and a stage lists the numbers of its lines.

use std::collections::{BTreeMap, HashMap};
use std::hash::Hash;
use std::time::{Duration, Instant};

use serde::{Serialize, Serializer};
use serde_json::{Value as Json, json};
use similar::{Algorithm, ChangeTag, capture_diff_slices_deadline};

use crate::stream::{Line, display_name, display_place};

/// After this long, a comparison of two graphs settles for a coarser answer.
const DIFF_TIME: Duration = Duration::from_secs(1);
/// With more than this before a function in its first line, the file is minified, and that part is left out.
const MOST_LEADING_LETTERS: usize = 120;

/// The stages that follow the graph, last first, and what the page calls them. Only TurboFan has all three.
const BACK_END: [(&str, &str); 3] =
    [("machine-code", "machine code"), ("cranelift", "Cranelift's IR"), ("lowering", "machine operations")];

/// Numbers its items in the order in which they first come.
struct Numbering<T>(HashMap<T, usize>);

impl<T: Hash + Eq> Numbering<T> {
    fn number(&mut self, item: T) -> usize {
        let next = self.0.len();
        *self.0.entry(item).or_insert(next)
    }

    fn into_list(self) -> Vec<T> {
        let mut items: Vec<_> = self.0.into_iter().collect();
        items.sort_unstable_by_key(|&(_, number)| number);
        items.into_iter().map(|(item, _)| item).collect()
    }
}

#[derive(Serialize)]
struct Stage {
    title: String,
    kind: &'static str,
    #[serde(serialize_with = "as_differences")]
    lines: Vec<usize>,
    /// For each line of a graph: `+` if the pass has added it, `-` if it has removed it, or a space.
    changes: String,
}

/// Nearly all are 1, so they compress far better than the numbers would.
fn as_differences<S: Serializer>(numbers: &[usize], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_seq(
        numbers.iter().scan(0, |last, &number| Some(number as i64 - std::mem::replace(last, number as i64))),
    )
}

struct View<'a> {
    /// Lines of source, which link the lines of all stages.
    places: Numbering<(&'a str, u32)>,
    /// Each has its text, its place and a remark.
    lines: Numbering<(String, Option<usize>, String)>,
    stages: Vec<Stage>,
}

impl<'a> View<'a> {
    fn line(&mut self, text: String, place: Option<(&'a str, u32)>, remark: String) -> usize {
        let place = place.map(|place| self.places.number(place));
        self.lines.number((text, place, remark))
    }

    fn listed(&mut self, line: &'a Line) -> usize {
        self.line(line.text.clone(), place_of(line), String::new())
    }

    fn add(&mut self, title: &str, kind: &'static str, lines: Vec<usize>) {
        self.stages.push(Stage { title: title.into(), kind, lines, changes: String::new() });
    }

    fn add_source(&mut self, listing: &'a Line) {
        let mut lines = Vec::new();
        for source in &listing.sources {
            let heading = format!("{} ({})", display_name(&source.function), display_place(&source.file, source.line));
            lines.push(self.line(String::new(), None, heading));
            let leading = (source.column as usize).saturating_sub(1);
            let start = skip_units(&source.text, if leading > MOST_LEADING_LETTERS { leading } else { 0 });
            for (number, text) in (source.line..).zip(source_lines(start)) {
                lines.push(self.line(format!("{number:4} {text}"), Some((&source.file, number)), String::new()));
            }
        }
        self.add("source", "source", lines);
    }

    /// `events` are the function's own, up to the compilation.
    fn add_bytecode(&mut self, events: &[&'a Line]) {
        let stage = events.iter().flat_map(|event| &event.stages).find(|stage| stage.name == "bytecode");
        let changes = events.iter().filter(|event| event.event == "feedback");
        let feedback: BTreeMap<_, _> = changes.filter_map(|event| Some((event.site.as_ref()?, &event.to))).collect();
        let lines = stage.iter().flat_map(|stage| &stage.lines).map(|line| {
            // The listing's own feedback is from before the first call.
            let text = line.text.replace(", [0x0]", "").replace(" [0x0]", "");
            let text =
                text.split_once("  ; ").map_or(text.clone(), |(code, name)| format!("{} ; {name}", code.trim_end()));
            let state = line.site.as_ref().and_then(|site| feedback.get(site));
            self.line(text, place_of(line), state.map(|state| format!("  ← {state}")).unwrap_or_default())
        });
        let lines = lines.collect();
        self.add("bytecode", "bytecode", lines);
    }

    fn add_graph(&mut self, before: &'a Line, after: &'a Line) {
        let [old, new] = [before, after].map(|stage| stage.lines.iter().map(|line| &line.text).collect::<Vec<_>>());
        let operations =
            capture_diff_slices_deadline(Algorithm::Patience, &old, &new, Some(Instant::now() + DIFF_TIME));
        let mut lines = Vec::new();
        let mut changes = String::new();
        for change in operations.iter().flat_map(|operation| operation.iter_changes(&old, &new)) {
            lines.push(self.listed(match change.new_index() {
                Some(index) => &after.lines[index],
                None => &before.lines[change.old_index().unwrap_or_default()],
            }));
            changes.push(match change.tag() {
                ChangeTag::Insert => '+',
                ChangeTag::Delete => '-',
                ChangeTag::Equal => ' ',
            });
        }
        let title =
            format!("after {} (+{} −{})", after.name, changes.matches('+').count(), changes.matches('-').count());
        self.stages.push(Stage { title, kind: "graph", lines, changes });
    }
}

fn place_of(line: &Line) -> Option<(&str, u32)> {
    line.site.as_ref().map(|site| (&*site.file, site.line))
}

/// Columns count units of UTF-16.
fn skip_units(text: &str, units: usize) -> &str {
    let mut skipped = 0;
    text.trim_start_matches(|letter: char| {
        skipped += letter.len_utf16();
        skipped <= units
    })
}

/// As JavaScript counts them.
fn source_lines(text: &str) -> impl Iterator<Item = &str> {
    text.lines().flat_map(|line| line.split(['\r', '\u{2028}', '\u{2029}']))
}

/// `events` are those of the listing's function, up to the listing. `counts` are those of its blocks.
pub fn view(listing: &Line, events: &[&Line], counts: &[Option<u64>]) -> Json {
    let mut view = View { places: Numbering(HashMap::new()), lines: Numbering(HashMap::new()), stages: Vec::new() };
    view.add_source(listing);
    view.add_bytecode(events);
    let is_graph = |stage: &&Line| stage.name != "bytecode" && BACK_END.iter().all(|late| late.0 != stage.name);
    let graphs: Vec<_> = listing.stages.iter().filter(is_graph).collect();
    for (index, stage) in graphs.iter().enumerate() {
        view.add_graph(graphs[index.saturating_sub(1)], stage);
    }
    for (name, title) in BACK_END {
        if let Some(stage) = listing.stages.iter().find(|stage| stage.name == name) {
            let lines = stage.lines.iter().map(|line| view.listed(line)).collect();
            view.add(title, name, lines);
        }
    }
    let places: Vec<_> = view.places.into_list().into_iter().map(|(file, line)| display_place(file, line)).collect();
    // Columns compress better than rows.
    let (texts, line_places, remarks): (Vec<_>, Vec<_>, Vec<_>) = view.lines.into_list().into_iter().collect();
    let lines = json!({ "texts": texts, "places": line_places, "remarks": remarks });
    json!({ "places": places, "lines": lines, "stages": view.stages, "counts": counts })
}
