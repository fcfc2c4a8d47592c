//! What the library would take too long over.
//!
//! In a calendar whose leap months follow no cycle, it counts the months between two dates in time that grows with the
//! square of the span: for the whole range of dates, many minutes.

use temporal_rs::Calendar;
use temporal_rs::options::Unit;
use upshift_vm::{JsResult, Vm};

const MAX_YEARS_IN_MONTHS: f64 = 10_000.0;

/// Guards a difference whose largest unit is `largest`, or if that is automatic, the larger of `smallest` and `default`.
pub fn check_span(
    vm: &Vm,
    calendar: &Calendar,
    [largest, smallest]: [Option<Unit>; 2],
    default: Unit,
    years: impl FnOnce() -> f64,
) -> JsResult<()> {
    let largest = largest.filter(|unit| *unit != Unit::Auto).unwrap_or(default.max(smallest.unwrap_or(default)));
    let name = calendar.identifier();
    if largest == Unit::Month && matches!(name, "chinese" | "dangi") && years().abs() > MAX_YEARS_IN_MONTHS {
        let limit = MAX_YEARS_IN_MONTHS;
        return Err(
            vm.range_error(format_args!("In the {name} calendar, at most {limit} years can be counted in months"))
        );
    }
    Ok(())
}
