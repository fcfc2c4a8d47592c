//! The files that the lab writes for people and for other tools.
//!
//! Pages are made with `maud`, which escapes all that is not marked, and only our own styles and scripts are marked. Those
//! are in `lab/pages`. What grows with the program is `packed`, and a script draws the part of it that is in sight.

mod charts;
mod csv;
mod curves;
mod inspection;
mod listings;
mod packed;
mod report;
mod timeline;
mod trace;

use maud::{DOCTYPE, Markup, PreEscaped, html};

pub use self::csv::{csv, inert};
pub use inspection::{Match, inspection};
pub use report::{plot, report};
pub use trace::trace;

/// The `scripts` become one module, with what all pages share.
fn page(title: &str, body: Markup, styles: &str, scripts: &[&str]) -> String {
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                link rel="icon" href="data:,";
                title { (title) }
                style { (PreEscaped(include_str!("../../pages/page.css"))) (PreEscaped(styles)) }
            }
            body {
                h1 { (title) }
                noscript { "Parts of this page need JavaScript." }
                (body)
                script type="module" { (PreEscaped(include_str!("../../pages/common.js"))) (PreEscaped(scripts.concat())) }
            }
        }
    };
    page.into_string()
}
