//! The methods that several classes have, and the macros that make a class's table.

use temporal_rs::Duration;
use temporal_rs::options::Overflow;
use upshift_vm::{Args, JsResult, Vm};

use crate::class::{Class, Output, create};
use crate::options;

/// A row for a method of the class `This`, which the module that uses it names. The body gives an [`Output`].
macro_rules! method {
    ($name:literal, $length:literal, |$vm:ident, $this:ident, $args:ident| $body:expr) => {
        upshift_vm::Member::method($name, $length, |$vm, $args| {
            let $this = <This as $crate::Class>::this($vm, $args)?;
            $crate::class::Output::output($body, $vm)
        })
        .costs(upshift_vm::events::Cost::steps(60))
    };
    ($name:literal, |$this:ident| $body:expr) => {
        method!($name, 0, |vm, $this, args| $body)
    };
}

/// Likewise for a getter.
macro_rules! getter {
    ($name:literal, |$this:ident| $body:expr) => {
        upshift_vm::Member::getter(concat!("get ", $name), |vm, args| {
            let $this = <This as $crate::Class>::this(vm, args)?;
            $crate::class::Output::output($body, vm)
        })
    };
    ($name:literal, $field:ident) => {
        getter!($name, |this| this.$field())
    };
}

/// A row for a function of a constructor, or of `Temporal.Now`.
macro_rules! function {
    ($name:literal, $length:literal, |$vm:ident, $args:pat_param| $body:expr) => {
        upshift_vm::Member::method($name, $length, |$vm, $args| $crate::class::Output::output($body, $vm))
            .costs(upshift_vm::events::Cost::steps(60))
    };
}

/// The row of `compare`, from the library's function.
macro_rules! compare {
    ($order:path) => {
        function!("compare", 2, |vm, args| $order(&This::convert(vm, args.get(0))?, &This::convert(vm, args.get(1))?))
    };
}

/// The row of `until` or `since` in a class with a calendar. Its module names the default `LARGEST_UNIT`.
macro_rules! calendar_difference {
    ($name:literal, $operation:ident $(, $zones:expr)?) => {
        method!($name, 1, |vm, this, args| {
            let other = This::convert(vm, args.get(0))?;
            let settings = $crate::options::difference(vm, args.get(1))?;
            let units = [settings.largest_unit, settings.smallest_unit];
            $crate::limits::check_span(vm, this.calendar(), units, LARGEST_UNIT, || {
                (this.year() - other.year()).into()
            })?;
            this.$operation(&other, settings $(, $zones)?)
        })
    };
}

/// The rows of a prototype: those given, after the groups that are named.
macro_rules! rows {
    ([] $($rows:expr,)*) => { &[$($rows,)*] };
    ([calendar $($groups:ident)*] $($rows:expr,)*) => { rows!([$($groups)*]
        getter!("calendarId", |this| this.calendar().identifier()),
        getter!("monthCode", month_code),
        $($rows,)*
    ) };
    ([year $($groups:ident)*] $($rows:expr,)*) => { rows!([$($groups)*]
        getter!("era", era),
        getter!("eraYear", era_year),
        getter!("year", year),
        getter!("month", month),
        getter!("daysInMonth", days_in_month),
        getter!("daysInYear", days_in_year),
        getter!("monthsInYear", months_in_year),
        getter!("inLeapYear", in_leap_year),
        $($rows,)*
    ) };
    ([day $($groups:ident)*] $($rows:expr,)*) => { rows!([$($groups)*]
        getter!("day", day),
        getter!("dayOfWeek", day_of_week),
        getter!("dayOfYear", day_of_year),
        getter!("weekOfYear", week_of_year),
        getter!("yearOfWeek", year_of_week),
        getter!("daysInWeek", days_in_week),
        method!("withCalendar", 1, |vm, this, args| this.with_calendar($crate::convert::calendar(vm, args.get(0))?)),
        $($rows,)*
    ) };
    ([time $($groups:ident)*] $($rows:expr,)*) => { rows!([$($groups)*]
        getter!("hour", hour),
        getter!("minute", minute),
        getter!("second", second),
        getter!("millisecond", millisecond),
        getter!("microsecond", microsecond),
        getter!("nanosecond", nanosecond),
        $($rows,)*
    ) };
    ([epoch $($groups:ident)*] $($rows:expr,)*) => { rows!([$($groups)*]
        getter!("epochMilliseconds", epoch_milliseconds),
        getter!("epochNanoseconds", |this| *this.epoch_nanoseconds()),
        $($rows,)*
    ) };
    ([exact_sums $($groups:ident)*] $($rows:expr,)*) => { rows!([$($groups)*]
        method!("add", 1, |vm, this, args| this.add(&Class::convert(vm, args.get(0))?)),
        method!("subtract", 1, |vm, this, args| this.subtract(&Class::convert(vm, args.get(0))?)),
        $($rows,)*
    ) };
    ([exact_differences $($groups:ident)*] $($rows:expr,)*) => { rows!([$($groups)*]
        method!("until", 1, |vm, this, args| {
            this.until(&This::convert(vm, args.get(0))?, $crate::options::difference(vm, args.get(1))?)
        }),
        method!("since", 1, |vm, this, args| {
            this.since(&This::convert(vm, args.get(0))?, $crate::options::difference(vm, args.get(1))?)
        }),
        $($rows,)*
    ) };
    // The sums and differences of a class with a calendar and no zone.
    ([calendar_arithmetic $($groups:ident)*] $($rows:expr,)*) => { rows!([$($groups)*]
        method!("add", 1, |vm, this, args| $crate::methods::sum(vm, args, &this, This::add)?),
        method!("subtract", 1, |vm, this, args| $crate::methods::sum(vm, args, &this, This::subtract)?),
        calendar_difference!("until", until),
        calendar_difference!("since", since),
        $($rows,)*
    ) };
    ([round $($groups:ident)*] $($rows:expr,)*) => { rows!([$($groups)*]
        method!("round", 1, |vm, this, args| this.round($crate::options::round_to(vm, args.get(0))?)),
        $($rows,)*
    ) };
    ([equals $($groups:ident)*] $($rows:expr,)*) => { rows!([$($groups)*]
        method!("equals", 1, |vm, this, args| this == This::convert(vm, args.get(0))?),
        $($rows,)*
    ) };
    // The `toString` of a class without a time.
    ([date_string $($groups:ident)*] $($rows:expr,)*) => { rows!([$($groups)*]
        method!("toString", 0, |vm, this, args| {
            this.to_ixdtf_string($crate::options::Options::new(vm, args.get(0))?.calendar_name()?)
        }),
        $($rows,)*
    ) };
}

/// The constructor and the prototype of the class `This`, with the rows that every class has.
macro_rules! class {
    (
        $name:literal, $id:ident, $length:literal, $construct:ident;
        functions: [$($functions:expr),* $(,)?];
        groups: [$($groups:ident),*];
        members: [$($members:expr),* $(,)?];
    ) => {
        pub static INTRINSICS: &[upshift_vm::IntrinsicSpec] = &[
            upshift_vm::IntrinsicSpec {
                id: Intrinsic::$id,
                base: upshift_vm::Base::Function(
                    upshift_vm::Native::constructor($name, $length, |vm, args| {
                        $crate::methods::construct::<This>(vm, args, $construct)
                    }),
                    Intrinsic::FunctionPrototype,
                ),
                members: &[
                    upshift_vm::Member::prototype(This::PROTOTYPE),
                    function!("from", 1, |vm, args| This::convert_with(vm, args.get(0), args.get(1))?),
                    $($functions,)*
                ],
            },
            upshift_vm::IntrinsicSpec {
                id: This::PROTOTYPE,
                base: upshift_vm::Base::Object(Some(Intrinsic::ObjectPrototype)),
                members: rows!([$($groups)*]
                    $($members,)*
                    // With Intl, that crate replaces this row.
                    method!("toLocaleString", 0, |vm, this, args| {
                        upshift_builtins::expect_no_locale(vm, args, args.values)?;
                        this.to_plain_string()
                    }),
                    method!("toJSON", |this| this.to_plain_string()),
                    upshift_vm::Member::method("valueOf", 0, $crate::methods::value_of),
                    upshift_vm::Member::intrinsic("constructor", Intrinsic::$id),
                    upshift_vm::Member::string_tag(concat!("Temporal.", $name)),
                ),
            },
        ];
    };
}

pub fn construct<T: Class>(vm: &Vm, args: &Args<'_>, read: fn(&Vm, &Args<'_>) -> JsResult<T>) -> JsResult {
    args.expect_new(vm)?;
    let value = read(vm, args)?;
    Ok(create(vm, args.new_prototype(vm, T::PROTOTYPE)?, value))
}

/// `add` or `subtract`, with a duration and the option `overflow`.
pub fn sum<T, O: From<Overflow>, R: Output>(
    vm: &Vm,
    args: &Args<'_>,
    this: &T,
    operation: impl FnOnce(&T, &Duration, O) -> R,
) -> JsResult<R> {
    let duration = Duration::convert(vm, args.get(0))?;
    Ok(operation(this, &duration, options::overflow(vm, args.get(1))?.into()))
}

pub fn value_of(vm: &Vm, _: &Args<'_>) -> JsResult {
    Err(vm.type_error("A Temporal object has no primitive value: use compare(), equals() or toString()"))
}
