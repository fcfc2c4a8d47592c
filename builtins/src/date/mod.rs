//! 21.4 Date Objects

mod calendar;
mod format;
mod parse;
mod zone;

use calendar::{MS_PER_MINUTE, Part, Parts, clip, full_year, week_day};
use std::cell::Cell;
use upshift_vm::{
    Args, Attributes, Base, Gc, Hint, Instance, Intrinsic, IntrinsicSpec, JsResult, Known, Member, MemberValue, Name,
    Native, Value, Vm, leaf, trace_fields,
};
pub use zone::LocalZone;
use zone::Zone;

/// \[\[DateValue]]: milliseconds since 1970, unless the date is invalid.
pub struct Date(Cell<Option<i64>>);
trace_fields!(Date {} untraced { 0 });

macro_rules! getter {
    ($name:literal, $zone:ident, $part:ident) => {
        getter!($name, $zone, |time| Parts::of(time)[Part::$part])
    };
    ($name:literal, $zone:ident, $read:expr) => {
        Member::known(
            $name,
            0,
            |vm, args| Ok(get(vm, this_date(vm, args)?, Zone::$zone, $read)),
            leaf!(NUMBER, |vm, this, _, _| Some(get(vm, this.as_instance()?, Zone::$zone, $read))),
        )
    };
}

macro_rules! setter {
    ($name:literal, $zone:ident, $first:ident, $count:literal) => {
        Member::method($name, $count, |vm, args| set(vm, args, Zone::$zone, Part::$first, $count, |number| number))
    };
}

macro_rules! printer {
    ($name:literal, $format:ident) => {
        Member::method($name, 0, |vm, args| print(vm, this_time(vm, args)?, format::$format))
    };
}

pub static INTRINSICS: &[IntrinsicSpec] = &[
    IntrinsicSpec {
        id: Intrinsic::Date,
        base: Base::Function(Native::constructor("Date", 7, construct), Intrinsic::FunctionPrototype),
        members: &[
            Member::prototype(Intrinsic::DatePrototype),
            Member::method("now", 0, |vm, _| Ok(to_value(now(vm)))),
            Member::method("parse", 1, |vm, args| {
                Ok(to_value(parse::parse(vm, args.get(0).to_js_string(vm)?.text(vm))))
            }),
            Member::method("UTC", 7, |vm, args| Ok(to_value(from_arguments(vm, args, Zone::Utc)?))),
        ],
    },
    IntrinsicSpec {
        id: Intrinsic::DatePrototype,
        base: Base::Object(Some(Intrinsic::ObjectPrototype)),
        members: &[
            Member::intrinsic("constructor", Intrinsic::Date),
            getter!("getDate", Local, Date),
            getter!("getDay", Local, |time| week_day(time) as f64),
            getter!("getFullYear", Local, Year),
            getter!("getHours", Local, Hours),
            getter!("getMilliseconds", Local, Milliseconds),
            getter!("getMinutes", Local, Minutes),
            getter!("getMonth", Local, Month),
            getter!("getSeconds", Local, Seconds),
            Member::known("getTime", 0, get_time, GET_TIME),
            Member::method("getTimezoneOffset", 0, get_timezone_offset),
            getter!("getUTCDate", Utc, Date),
            getter!("getUTCDay", Utc, |time| week_day(time) as f64),
            getter!("getUTCFullYear", Utc, Year),
            getter!("getUTCHours", Utc, Hours),
            getter!("getUTCMilliseconds", Utc, Milliseconds),
            getter!("getUTCMinutes", Utc, Minutes),
            getter!("getUTCMonth", Utc, Month),
            getter!("getUTCSeconds", Utc, Seconds),
            setter!("setDate", Local, Date, 1),
            setter!("setFullYear", Local, Year, 3),
            setter!("setHours", Local, Hours, 4),
            setter!("setMilliseconds", Local, Milliseconds, 1),
            setter!("setMinutes", Local, Minutes, 3),
            setter!("setMonth", Local, Month, 2),
            setter!("setSeconds", Local, Seconds, 2),
            Member::method("setTime", 1, set_time),
            setter!("setUTCDate", Utc, Date, 1),
            setter!("setUTCFullYear", Utc, Year, 3),
            setter!("setUTCHours", Utc, Hours, 4),
            setter!("setUTCMilliseconds", Utc, Milliseconds, 1),
            setter!("setUTCMinutes", Utc, Minutes, 3),
            setter!("setUTCMonth", Utc, Month, 2),
            setter!("setUTCSeconds", Utc, Seconds, 2),
            printer!("toDateString", date),
            Member::method("toISOString", 0, to_iso_string),
            Member::method("toJSON", 1, to_json),
            printer!("toLocaleDateString", locale_date),
            printer!("toLocaleString", locale_date_and_time),
            printer!("toLocaleTimeString", locale_time),
            printer!("toString", date_and_time),
            printer!("toTimeString", time),
            printer!("toUTCString", utc),
            Member::known("valueOf", 0, get_time, GET_TIME),
            Member::method("[Symbol.toPrimitive]", 1, to_primitive)
                .symbol(Name::SymbolToPrimitive)
                .attributes(Attributes::CONFIGURABLE),
            // B.2.3 Additional Properties of the Date.prototype Object
            getter!("getYear", Local, |time| Parts::of(time)[Part::Year] - 1900.0),
            Member::method("setYear", 1, |vm, args| set(vm, args, Zone::Local, Part::Year, 1, full_year)),
            Member::new("toGMTString", MemberValue::Alias(Intrinsic::DatePrototype, "toUTCString")),
        ],
    },
];

fn now(vm: &Vm) -> Option<i64> {
    clip(vm.host().now(vm))
}

fn to_value(time: Option<i64>) -> Value {
    time.map_or(Value::NAN, Value::from)
}

/// 21.4.2.1 Date ( ...values )
fn construct(vm: &Vm, args: &Args<'_>) -> JsResult {
    let time = match *args.values {
        _ if args.new_target.is_undefined() => return print(vm, now(vm), format::date_and_time),
        [] => now(vm),
        [value] => from_value(vm, value)?,
        _ => from_arguments(vm, args, Zone::Local)?,
    };
    let prototype = vm.prototype_from_constructor(args.new_target, Intrinsic::DatePrototype)?;
    Ok(Instance::new(vm, prototype, Date(time.into())).into())
}

fn from_value(vm: &Vm, value: Value) -> JsResult<Option<i64>> {
    if let Some(date) = value.as_instance::<Date>() {
        return Ok(date.data.0.get());
    }
    let primitive = value.to_primitive(vm, Hint::Default)?;
    match primitive.as_string() {
        Some(string) => Ok(parse::parse(vm, string.text(vm))),
        None => primitive.to_number(vm).map(clip),
    }
}

/// The time that a year, a month and so on stand for.
fn from_arguments(vm: &Vm, args: &Args<'_>, zone: Zone) -> JsResult<Option<i64>> {
    let mut parts = Parts::start_of(f64::NAN);
    for (part, value) in parts.0.iter_mut().zip(args.values) {
        *part = value.to_number(vm)?;
    }
    parts[Part::Year] = full_year(parts[Part::Year]);
    Ok(zone.instant(vm, parts.to_time()))
}

fn this_date(vm: &Vm, args: &Args<'_>) -> JsResult<Gc<Instance<Date>>> {
    args.this.as_instance().ok_or_else(|| vm.type_error("this is not a Date object."))
}

fn this_time(vm: &Vm, args: &Args<'_>) -> JsResult<Option<i64>> {
    Ok(this_date(vm, args)?.data.0.get())
}

/// In line, so that each getter works out only its own part.
#[inline(always)]
fn get(vm: &Vm, date: Gc<Instance<Date>>, zone: Zone, read: impl Fn(i64) -> f64) -> Value {
    date.data.0.get().map_or(Value::NAN, |time| read(zone.wall_clock(vm, time)).into())
}

const GET_TIME: Known = leaf!(NUMBER, |_, this, _, _| Some(to_value(this.as_instance::<Date>()?.data.0.get())));

/// 21.4.4.10 Date.prototype.getTime ( )
fn get_time(vm: &Vm, args: &Args<'_>) -> JsResult {
    this_time(vm, args).map(to_value)
}

/// 21.4.4.11 Date.prototype.getTimezoneOffset ( )
fn get_timezone_offset(vm: &Vm, args: &Args<'_>) -> JsResult {
    let minutes = |time| (time - Zone::Local.wall_clock(vm, time)) as f64 / MS_PER_MINUTE as f64;
    Ok(this_time(vm, args)?.map_or(f64::NAN, minutes).into())
}

/// Replaces the part `first` with `adjust` of the first argument, and up to `count` parts in all with the rest.
fn set(vm: &Vm, args: &Args<'_>, zone: Zone, first: Part, count: usize, adjust: fn(f64) -> f64) -> JsResult {
    let date = this_date(vm, args)?;
    let time = date.data.0.get();
    let mut parts = Parts::of(time.map_or(0, |time| zone.wall_clock(vm, time)));
    parts[first] = adjust(args.get(0).to_number(vm)?);
    for (part, value) in parts.0[first as usize + 1..first as usize + count].iter_mut().zip(args.rest(1)) {
        *part = value.to_number(vm)?;
    }
    // Only a year makes an invalid date valid.
    if time.is_none() && first != Part::Year {
        return Ok(Value::NAN);
    }
    date.data.0.set(zone.instant(vm, parts.to_time()));
    Ok(to_value(date.data.0.get()))
}

/// 21.4.4.27 Date.prototype.setTime ( time )
fn set_time(vm: &Vm, args: &Args<'_>) -> JsResult {
    let date = this_date(vm, args)?;
    let time = clip(args.get(0).to_number(vm)?);
    date.data.0.set(time);
    Ok(to_value(time))
}

fn print(vm: &Vm, time: Option<i64>, format: fn(&Vm, i64) -> String) -> JsResult {
    Ok(vm.string(&time.map_or_else(|| "Invalid Date".into(), |time| format(vm, time))).into())
}

/// 21.4.4.36 Date.prototype.toISOString ( )
fn to_iso_string(vm: &Vm, args: &Args<'_>) -> JsResult {
    let time = this_time(vm, args)?.ok_or_else(|| vm.range_error("Invalid time value"))?;
    Ok(vm.string(&format::iso(time)).into())
}

/// 21.4.4.37 Date.prototype.toJSON ( key )
fn to_json(vm: &Vm, args: &Args<'_>) -> JsResult {
    let object = Value::from(args.this.to_object(vm)?);
    if object.to_primitive(vm, Hint::Number)?.as_number().is_some_and(|time| !time.is_finite()) {
        return Ok(Value::NULL);
    }
    object.invoke(vm, vm.key("toISOString"), &[])
}

/// 21.4.4.45 Date.prototype \[ %Symbol.toPrimitive% ] ( hint )
fn to_primitive(vm: &Vm, args: &Args<'_>) -> JsResult {
    let Some(object) = args.this.as_object() else {
        return Err(vm.type_error("Date.prototype[Symbol.toPrimitive] called on a value that is not an object"));
    };
    match args.get(0).as_string().map(|hint| hint.text(vm)) {
        Some(hint) if hint.is("string") || hint.is("default") => object.ordinary_to_primitive(vm, Hint::String),
        Some(hint) if hint.is("number") => object.ordinary_to_primitive(vm, Hint::Number),
        _ => Err(vm.type_error(format_args!("Invalid hint: {:?}", args.get(0)))),
    }
}
