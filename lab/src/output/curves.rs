//! The time of each iteration: all configurations in one plot, and a small plot for each process.

use std::fmt::Write;

use maud::{Markup, html};

use super::charts::{PALETTE, Scale, shortened, svg, x_axis, y_axis};
use crate::analysis::Analysis;
use crate::results::{ConfigId, ProgramId, Sample};
use crate::statistics::quantile;
use crate::steady_state::{Class, Course, LEAST_ITERATIONS};

/// What one page may hold of all its curves, so that a large study still opens quickly.
const MOST_POINTS: usize = 120_000;
const MOST_PANELS: usize = 400;
/// Fewer processes than this have no quartiles to speak of.
const LEAST_FOR_BAND: usize = 4;

const LEFT: f64 = 64.0;
const RIGHT: f64 = 584.0;
const TOP: f64 = 30.0;
const BOTTOM: f64 = 270.0;
const NOTE: &str = "#5b6675";

struct Process {
    /// From 1.
    number: u32,
    times: Vec<f64>,
    course: Option<Course>,
}

/// The processes of one configuration.
struct Series<'a> {
    name: &'a str,
    processes: Vec<Process>,
}

/// One program's.
pub struct Curves<'a> {
    pub title: &'a str,
    series: Vec<Series<'a>>,
    left_out: usize,
}

/// How much of the page each curve gets.
#[derive(Clone, Copy)]
pub struct Detail {
    points: usize,
    /// For each series.
    panels: usize,
}

impl Detail {
    pub fn for_page(all: &[Curves<'_>]) -> Detail {
        let series = all.iter().flat_map(|curves| &curves.series);
        // The median and the two edges of the band are lines too.
        let lines: usize = series.clone().map(|series| series.processes.len() + 3).sum();
        Detail {
            points: (MOST_POINTS / lines.max(1)).clamp(20, 1000),
            panels: (MOST_PANELS / series.count().max(1)).max(1),
        }
    }
}

impl Process {
    fn new(run: u32, sample: &Sample) -> Process {
        let times = sample.iterations.iter().map(|iteration| iteration.ms).collect();
        Process { number: run.saturating_add(1), times, course: Course::of(sample) }
    }

    fn class(&self) -> Option<Class> {
        self.course.as_ref().map(|course| course.class)
    }

    /// The first iteration at each new level, counted from 0.
    fn changepoints(&self) -> impl Iterator<Item = usize> {
        self.course.iter().flat_map(Course::steps).map(|(_, after)| after.iterations.start)
    }
}

impl Series<'_> {
    /// Of each iteration, over the processes.
    fn quantiles(&self, share: f64) -> Vec<f64> {
        let times = |nth: usize| self.processes.iter().filter_map(move |process| process.times.get(nth).copied());
        (0..).map_while(|nth| quantile(times(nth), share)).collect()
    }

    /// Such as `28 warm-up, 2 flat`.
    fn classes(&self) -> String {
        let count = |class| self.processes.iter().filter(|process| process.class() == Some(class)).count();
        let present = Class::ALL.into_iter().filter(|&class| count(class) > 0);
        let words: Vec<_> = match self.processes.len() {
            1 => present.map(|class| class.name().into()).collect(),
            _ => present.map(|class| format!("{} {}", count(class), class.name())).collect(),
        };
        if words.is_empty() { format!("no class: under {LEAST_ITERATIONS} iterations") } else { words.join(", ") }
    }

    /// At most so many, with one of each class before a second of any.
    fn examples(&self, most: usize) -> Vec<&Process> {
        let earlier_alike = |index: usize| {
            self.processes[..index].iter().filter(|other| other.class() == self.processes[index].class()).count()
        };
        let mut indices: Vec<_> = (0..self.processes.len()).collect();
        indices.sort_by_cached_key(|&index| earlier_alike(index));
        indices.truncate(most);
        indices.sort_unstable();
        indices.into_iter().map(|index| &self.processes[index]).collect()
    }
}

/// Maps iterations, counted from 0, and their times to pixels.
#[derive(Clone, Copy)]
struct Plane {
    x: Scale,
    y: Scale,
}

impl Plane {
    fn x(self, iteration: usize) -> f64 {
        self.x.at(iteration as f64 + 1.0)
    }

    /// Of a long series, the lowest and the highest of each stretch are kept, so that no spike is lost.
    fn points(self, times: &[f64], most: usize) -> Vec<(f64, f64)> {
        let numbered: Vec<_> = times.iter().copied().enumerate().collect();
        let stretch = if times.len() <= most { 1 } else { times.len().div_ceil(most / 2) };
        let mut kept = Vec::new();
        for part in numbered.chunks(stretch) {
            let by_time = |a: &&(usize, f64), b: &&(usize, f64)| a.1.total_cmp(&b.1);
            kept.extend(part.iter().min_by(by_time).into_iter().chain(part.iter().max_by(by_time)).copied());
        }
        kept.sort_by_key(|point| point.0);
        kept.dedup();
        kept.into_iter().map(|(iteration, ms)| (self.x(iteration), self.y.at(ms))).collect()
    }
}

fn listed(points: impl IntoIterator<Item = (f64, f64)>) -> String {
    let mut text = String::new();
    points.into_iter().for_each(|(x, y)| _ = write!(text, "{x},{y} "));
    text
}

/// Each process, the band between their quartiles, and their changepoints.
fn spread(series: &Series<'_>, plane: Plane, colour: &str, detail: Detail) -> Markup {
    let count = series.processes.len();
    let edge = |share| plane.points(&series.quantiles(share), detail.points);
    html! {
        @if count >= LEAST_FOR_BAND {
            polygon .band points=(listed(edge(0.25).into_iter().chain(edge(0.75).into_iter().rev()))) fill=(colour) fill-opacity="0.25" {}
        }
        @if count > 1 {
            g fill="none" stroke=(colour) stroke-width="0.7" stroke-opacity=(format!("{:.2}", 0.8 / (count as f64).sqrt())) {
                @for process in &series.processes { polyline .process points=(listed(plane.points(&process.times, detail.points))) {} }
            }
        }
    }
}

fn median_and_changepoints(series: &Series<'_>, plane: Plane, colour: &str, detail: Detail) -> Markup {
    let mut marks = String::new();
    for process in &series.processes {
        for start in process.changepoints().take(detail.points / 4) {
            _ = write!(marks, "M{} {}m-4 0l4 -4 4 4 -4 4z", plane.x(start), plane.y.at(process.times[start]));
        }
    }
    html! {
        polyline .median points=(listed(plane.points(&series.quantiles(0.5), detail.points))) fill="none" stroke=(colour)
            stroke-width="1.8" stroke-linejoin="round" { title { (shortened(series.name, 200)) } }
        @if !marks.is_empty() { path .changepoints d=(marks) fill="#fff" stroke=(colour) {} }
    }
}

impl<'a> Curves<'a> {
    /// Of the baseline, and the fastest of the others. `None` if the program has no iterations.
    pub fn of(analysis: &Analysis<'a>, program: ProgramId) -> Option<Curves<'a>> {
        let plan = analysis.plan;
        let series = |config: ConfigId| {
            let timed = analysis.good(program, config).filter(|trial| trial.sample.iterations.len() > 1);
            let mut processes: Vec<_> =
                timed.filter_map(|trial| Some(Process::new(trial.slot.run?, &trial.sample))).collect();
            processes.sort_by_key(|process| process.number);
            Series { name: &plan.configs[config.0].name, processes }
        };
        let mut series: Vec<_> = plan.config_ids().map(series).filter(|series| !series.processes.is_empty()).collect();
        let left_out = series.len().saturating_sub(PALETTE.len());
        if left_out > 0 {
            // The bits of positive numbers are in their order.
            series[1..].sort_by_cached_key(|series| series.quantiles(0.5).iter().sum::<f64>().to_bits());
            series.truncate(PALETTE.len());
        }
        (!series.is_empty()).then(|| Curves { title: &plan.programs[program.0].name, series, left_out })
    }

    fn plane(&self, across: (f64, f64), down: (f64, f64)) -> Plane {
        let processes = self.series.iter().flat_map(|series| &series.processes);
        let count = processes.clone().map(|process| process.times.len()).max().unwrap_or(1);
        let y = Scale::around(processes.flat_map(|process| &process.times).copied(), down);
        Plane { x: Scale::linear(1.0, (count as f64).max(8.0), across), y }
    }

    fn caption(&self) -> String {
        let processes = self.series.iter().map(|series| series.processes.len()).max().unwrap_or(1);
        let mut text =
            String::from(if processes > 1 { "Thick: the median. Thin: each process." } else { "One process each." });
        if processes >= LEAST_FOR_BAND {
            text += " Band: the middle half of them.";
        }
        text += " ◇: a changepoint.";
        if self.left_out > 0 {
            _ = write!(text, " {} slower configurations are left out.", self.left_out);
        }
        text
    }

    pub fn overview(&self, detail: Detail) -> Markup {
        let plane = self.plane((LEFT, RIGHT), (BOTTOM, TOP));
        let coloured = || self.series.iter().zip(PALETTE);
        let letters = |series: &Series<'_>| series.name.chars().count().min(60).max(series.classes().len());
        let legend = self.series.iter().map(letters).max().unwrap_or(0) as f64 * 6.5;
        let body = html! {
            text x=(LEFT) y="18" font-size="13" font-weight="bold" { (shortened(self.title, 70)) }
            (x_axis(plane.x, (TOP, BOTTOM), "iteration"))
            (y_axis(plane.y, (LEFT, RIGHT), "time of one iteration, ms"))
            @for (series, colour) in coloured() { (spread(series, plane, colour, detail)) }
            @for (index, (series, colour)) in coloured().enumerate() {
                (median_and_changepoints(series, plane, colour, detail))
                @let y = TOP + 10.0 + 31.0 * index as f64;
                rect x=(RIGHT + 14.0) y=(y - 5.0) width="16" height="3" fill=(colour) {}
                text x=(RIGHT + 36.0) y=(y) { (shortened(series.name, 60)) }
                text x=(RIGHT + 36.0) y=(y + 13.0) fill=(NOTE) { (series.classes()) }
            }
            text x=(LEFT) y=(BOTTOM + 47.0) fill=(NOTE) { (self.caption()) }
        };
        svg((RIGHT + 46.0 + legend.max(120.0), BOTTOM + 56.0), self.title, body)
    }

    /// All have the same scales.
    pub fn panels(&self, detail: Detail) -> Markup {
        let plane = self.plane((LEFT, 320.0), (150.0, 24.0));
        html! {
            p .note { "Dashed: a changepoint. Black: the level between two. Shaded: the steady state." }
            @for (series, colour) in self.series.iter().zip(PALETTE) {
                @let examples = series.examples(detail.panels);
                h4 {
                    (series.name) ": " (series.classes())
                    @if examples.len() < series.processes.len() { (format!(" ({} are shown)", examples.len())) }
                }
                @for process in examples { (panel(process, plane, colour, detail)) }
            }
        }
    }
}

fn panel(process: &Process, plane: Plane, colour: &str, detail: Detail) -> Markup {
    let (bottom, top) = plane.y.pixels;
    let last = process.times.len() - 1;
    let title = format!("process {}: {}", process.number, process.class().map_or("no class", Class::name));
    let segments = process.course.iter().flat_map(|course| &course.segments).take(detail.points);
    let mut levels = String::new();
    for segment in segments {
        let end = segment.iterations.end.min(last);
        _ = write!(levels, "M{} {}H{}", plane.x(segment.iterations.start), plane.y.at(segment.ms), plane.x(end));
    }
    let mut changepoints = String::new();
    for start in process.changepoints().take(detail.points) {
        _ = write!(changepoints, "M{} {top}V{bottom}", plane.x(start));
    }
    let body = html! {
        text x=(LEFT) y="16" font-weight="bold" { (title) }
        @if let Some(start) = process.course.as_ref().and_then(|course| course.steady_from) {
            rect .steady x=(plane.x(start)) y=(top) width=(format!("{:.1}", plane.x(last) - plane.x(start))) height=(bottom - top) fill="#eef7f0" {}
        }
        (x_axis(plane.x, (top, bottom), "iteration"))
        (y_axis(plane.y, plane.x.pixels, "ms"))
        polyline points=(listed(plane.points(&process.times, detail.points.min(250)))) fill="none" stroke=(colour) {}
        path .changepoints d=(changepoints) stroke="#c93a3a" stroke-dasharray="3 3" {}
        path d=(levels) stroke="#1c2430" stroke-width="1.4" {}
    };
    svg((plane.x.pixels.1 + 14.0, bottom + 36.0), &title, body)
}
