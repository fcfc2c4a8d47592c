//! The histograms of `perf_hooks`. A value is a Number, or a BigInt where that would not hold it.

use std::cell::RefCell;

use hdrhistogram::Histogram;
use upshift_vm::{Args, BigInt, JsResult, List, Member, Value, Vm};

use super::{array, handle, state_of, text};

type State = RefCell<Histogram<u64>>;

pub static MEMBERS: &[Member] = &[
    Member::method("create", 3, |vm, args| {
        let [lowest, highest, figures] = [whole(vm, args.get(0))?, whole(vm, args.get(1))?, whole(vm, args.get(2))?];
        let histogram =
            Histogram::new_with_bounds(lowest, highest, figures as u8).map_err(|error| vm.range_error(error))?;
        vm.heap.add_external_bytes(histogram.distinct_values() * size_of::<u64>());
        Ok(handle(vm, State::new(histogram)))
    }),
    // It gives false for a value that is too large.
    Member::method("record", 2, |vm, args| {
        let value = whole(vm, args.get(1))?;
        with(vm, args, |histogram| histogram.record(value).is_ok().into())
    }),
    Member::method("add", 2, |vm, args| {
        let other = state_of::<State>(vm, args.get(1))?.0.borrow().clone();
        with(vm, args, |histogram| {
            let values = other.iter_recorded();
            let dropped =
                values.filter(|step| histogram.record_n(step.value_iterated_to(), step.count_at_value()).is_err());
            Value::number(dropped.map(|step| step.count_at_value()).sum::<u64>() as f64)
        })
    }),
    Member::method("reset", 1, |vm, args| with(vm, args, Histogram::reset).map(|()| Value::UNDEFINED)),
    Member::method("count", 1, |vm, args| with(vm, args, |histogram| Value::number(histogram.len() as f64))),
    Member::method("mean", 1, |vm, args| with(vm, args, |histogram| Value::number(mean(histogram)))),
    Member::method("stddev", 1, |vm, args| with(vm, args, |histogram| Value::number(histogram.stdev()))),
    Member::method("min", 1, |vm, args| Ok(big(vm, with(vm, args, |histogram| histogram.min())?))),
    Member::method("max", 1, |vm, args| Ok(big(vm, with(vm, args, |histogram| histogram.max())?))),
    Member::method("percentile", 2, percentile),
    Member::method("percentiles", 1, percentiles),
];

fn with<T>(vm: &Vm, args: &Args<'_>, body: impl FnOnce(&mut Histogram<u64>) -> T) -> JsResult<T> {
    Ok(body(&mut state_of::<State>(vm, args.get(0))?.0.borrow_mut()))
}

fn whole(vm: &Vm, value: Value) -> JsResult<u64> {
    match value.as_number() {
        Some(number) => Ok(number as u64),
        None => text(vm, value)?.parse().map_err(|error| vm.range_error(error)),
    }
}

fn big(vm: &Vm, value: u64) -> Value {
    BigInt::from_i128(vm, value.into()).into()
}

/// The library divides each term, which leaves an error in the last digits.
fn mean(histogram: &Histogram<u64>) -> f64 {
    let terms = histogram
        .iter_recorded()
        .map(|step| histogram.median_equivalent(step.value_iterated_to()) as f64 * step.count_at_value() as f64);
    terms.sum::<f64>() / histogram.len() as f64
}

/// As in Node, the rank is rounded to the nearest, where the library would round it up.
fn percentile(vm: &Vm, args: &Args<'_>) -> JsResult {
    let percent = args.get(1).to_number(vm)?;
    let value = with(vm, args, |histogram| {
        let count = histogram.len() as f64;
        let rank = (percent / 100.0 * count).round().max(1.0);
        histogram.value_at_quantile((rank - 0.5) / count.max(1.0))
    })?;
    Ok(big(vm, value))
}

/// Gives pairs of a percentile and its value. Each step halves the distance to 100.
fn percentiles(vm: &Vm, args: &Args<'_>) -> JsResult {
    let steps: Vec<(f64, u64)> = with(vm, args, |histogram| {
        let step = |step: hdrhistogram::iterators::IterationValue<u64>| {
            (step.quantile_iterated_to() * 100.0, histogram.lowest_equivalent(step.value_iterated_to()))
        };
        histogram.iter_quantiles(1).map(step).collect()
    })?;
    let pairs = steps.into_iter().map(|(percent, value)| array(vm, &[Value::number(percent), big(vm, value)]));
    Ok(array(vm, &List::<Value>::collect(vm, pairs)))
}
