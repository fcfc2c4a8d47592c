//! The files that the lab writes for people and for other tools.
//!
//! Pages are made with `maud`, which escapes all that is not marked, and only our own styles and scripts are marked.

mod charts;
mod csv;
mod inspection;
mod report;
mod timeline;
mod trace;

use maud::{DOCTYPE, Markup, PreEscaped, html};

pub use self::csv::csv;
pub use inspection::inspection;
pub use report::{plot, report};
pub use trace::trace;

fn page(title: &str, body: Markup) -> String {
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                link rel="icon" href="data:,";
                title { (title) }
                style { (PreEscaped(include_str!("page.css"))) }
            }
            body { h1 { (title) } (body) }
        }
    };
    page.into_string()
}
