//! The `url` crate drops the empty segments with which the path of a `file:` URL begins, as in `file:////x`, and the
//! standard keeps them. It does keep them for `http:`, whose paths are otherwise parsed alike. So such a URL stands in.

use url::Url;

const ORIGIN: &str = "http://host";
const SLASHES: [char; 2] = ['/', '\\'];

/// The reference, without its scheme and with the stand-in's host.
fn reference(input: &str) -> String {
    let text = input.trim_matches(|char| char <= ' ').replace(['\t', '\n', '\r'], "");
    let rest = text
        .split_at_checked("file:".len())
        .filter(|parts| parts.0.eq_ignore_ascii_case("file:"))
        .map_or(&*text, |parts| parts.1);
    match rest.strip_prefix(SLASHES).and_then(|rest| rest.strip_prefix(SLASHES)) {
        Some(rest) => [ORIGIN, &rest[rest.find(['/', '\\', '?', '#']).unwrap_or(rest.len())..]].concat(),
        None => rest.into(),
    }
}

/// `base` must be a `file:` URL.
pub fn stand_in(input: &str, base: Option<&str>) -> Option<Url> {
    base.into_iter().chain([input]).try_fold(Url::parse(ORIGIN).ok()?, |url, text| url.join(&reference(text)).ok())
}
