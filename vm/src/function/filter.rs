//! Which functions `--filter` selects.

use upshift_frontend::LineColumn;

use crate::{FunctionData, Vm};

/// `FILE:LINE` or `FILE:LINE:COLUMN`.
fn parse_place(filter: &str) -> Option<(&str, u32, Option<u32>)> {
    fn split_number(text: &str) -> Option<(&str, u32)> {
        let (rest, digits) = text.rsplit_once(':')?;
        Some((rest, digits.parse().ok()?))
    }
    let (rest, last) = split_number(filter)?;
    Some(split_number(rest).map_or((rest, last, None), |(file, line)| (file, line, Some(last))))
}

impl FunctionData {
    /// Whether `--filter` lets it be printed: by its name, or by a place that lies in it.
    pub fn passes_filter(&self, vm: &Vm) -> bool {
        let Some(filter) = vm.flags.filter.as_deref() else { return true };
        let has_name = |name: &str| match filter.strip_suffix('*') {
            Some(prefix) => name.starts_with(prefix),
            None => name == filter,
        };
        has_name(&self.label()) || self.original().is_some() && has_name(&self.reference().name) || self.holds(filter)
    }

    fn holds(&self, place: &str) -> bool {
        let (Some((script, span)), Some((file, line, column))) = (self.user_script(), parse_place(place)) else {
            return false;
        };
        let pair = |offset| {
            let LineColumn { line, column } = script.source.line_column(offset);
            (line, column)
        };
        let ends_in_file = std::path::Path::new(&script.name).ends_with(file.trim_start_matches("./"));
        ends_in_file
            && pair(span.start) <= (line, column.unwrap_or(u32::MAX))
            && (line, column.unwrap_or(0)) < pair(span.end)
    }
}
