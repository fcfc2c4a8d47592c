//! Charts, as SVG that needs no style sheet.

use maud::{Markup, html};

pub const PALETTE: [&str; 8] = ["#1f6fc5", "#e07b00", "#1e9152", "#c93a3a", "#8256c4", "#8a5a44", "#d1559f", "#5b6675"];
const GRID: &str = "#e6e9ee";
const ROW: f64 = 16.0;

/// Maps values to pixels.
#[derive(Clone, Copy)]
pub struct Scale {
    low: f64,
    high: f64,
    pub pixels: (f64, f64),
    is_logarithmic: bool,
}

impl Scale {
    pub fn linear(low: f64, high: f64, pixels: (f64, f64)) -> Scale {
        Scale { low, high: high.max(low + 1e-3), pixels, is_logarithmic: false }
    }

    /// Around `values`, with a little room.
    pub fn around(values: impl Iterator<Item = f64>, pixels: (f64, f64)) -> Scale {
        let values = values.map(|value| value.clamp(1e-3, 1e12));
        let (low, high) = values.fold((1e12_f64, 1e-3_f64), |(low, high), value| (low.min(value), high.max(value)));
        Scale { low: low.min(high) / 1.05, high: high * 1.05, pixels, is_logarithmic: high > low * 5.0 }
    }

    pub fn at(self, value: f64) -> f64 {
        let warp = |value: f64| if self.is_logarithmic { value.max(self.low).ln() } else { value };
        let share = (warp(value) - warp(self.low)) / (warp(self.high) - warp(self.low));
        ((self.pixels.0 + share * (self.pixels.1 - self.pixels.0)) * 10.0).round() / 10.0
    }

    fn label(self, label: &str) -> String {
        if self.is_logarithmic { format!("{label} (log scale)") } else { label.into() }
    }

    /// Round values, of the form 1, 2 or 5 times a power of ten.
    fn ticks(self) -> Vec<f64> {
        let round = (-4..13).flat_map(|power| [1.0, 2.0, 5.0].map(|digit| digit * 10_f64.powi(power)));
        let mut ticks: Vec<_> = if self.is_logarithmic {
            round.step_by(if self.high > self.low * 1000.0 { 3 } else { 1 }).collect()
        } else {
            let step = round.clone().find(|step| (self.high - self.low) / step <= 7.0).unwrap_or(self.high);
            (0..=8).map(|nth| (((self.low / step).floor() + f64::from(nth)) * step * 1e6).round() / 1e6).collect()
        };
        ticks.retain(|tick| (self.low..=self.high).contains(tick));
        ticks
    }
}

pub fn svg(size: (f64, f64), label: &str, body: Markup) -> Markup {
    html! {
        svg xmlns="http://www.w3.org/2000/svg" width=(size.0) height=(size.1) viewBox=(format!("0 0 {} {}", size.0, size.1))
            font-family="sans-serif" font-size="11" role="img" aria-label=(label) {
            rect width="100%" height="100%" fill="#fff" {}
            (body)
        }
    }
}

pub fn x_axis(x: Scale, (top, bottom): (f64, f64), label: &str) -> Markup {
    html! {
        @for tick in x.ticks() {
            line x1=(x.at(tick)) x2=(x.at(tick)) y1=(top) y2=(bottom) stroke=(GRID) {}
            text x=(x.at(tick)) y=(bottom + 13.0) text-anchor="middle" { (tick) }
        }
        text x=((x.pixels.0 + x.pixels.1) / 2.0) y=(bottom + 28.0) text-anchor="middle" { (x.label(label)) }
    }
}

pub fn y_axis(y: Scale, (left, right): (f64, f64), label: &str) -> Markup {
    html! {
        @for tick in y.ticks() {
            line x1=(left) x2=(right) y1=(y.at(tick)) y2=(y.at(tick)) stroke=(GRID) {}
            text x=(left - 5.0) y=(y.at(tick) + 4.0) text-anchor="end" { (tick) }
        }
        text transform=(format!("translate({} {}) rotate(-90)", left - 42.0, (y.pixels.0 + y.pixels.1) / 2.0)) text-anchor="middle" { (y.label(label)) }
    }
}

pub fn shortened(text: &str, most: usize) -> String {
    let text = text.replace(char::is_control, " ");
    if text.chars().count() > most { text.chars().take(most - 1).chain(['…']).collect() } else { text }
}

/// Each point has a name, a compile time, a ratio, and whether it is on the frontier.
pub fn scatter(points: &[(&str, f64, f64, bool)]) -> Markup {
    let x = Scale::around(points.iter().map(|point| point.1), (60.0, 520.0));
    let y = Scale::around(points.iter().map(|point| point.2), (290.0, 15.0));
    let body = html! {
        (x_axis(x, (15.0, 290.0), "compile time, ms")) (y_axis(y, x.pixels, "run time over the baseline's"))
        @for &(name, ms, ratio, is_frontier) in points {
            circle cx=(x.at(ms)) cy=(y.at(ratio)) r="4.5" fill=(if is_frontier { PALETTE[0] } else { "#aab2bd" }) { title { (name) } }
        }
        @for (index, &(name, ms, ratio, _)) in points.iter().filter(|point| point.3).take(18).enumerate() {
            text x=(x.at(ms) + 6.0) y=(y.at(ratio) - 4.0) { (index + 1) }
            text x="540" y=(25.0 + ROW * index as f64) { (index + 1) ": " (shortened(name, 64)) }
        }
    };
    svg((940.0, 326.0), "Run time against compile time", body)
}
