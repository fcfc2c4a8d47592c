//! 21.4 Date Objects

mod calendar;
mod format;
mod parse;
mod zone;

use calendar::{Fields, MS_PER_MINUTE, Part, Parts, WEEK_DAY, clip, fields_of, full_year};
use format::Line;
pub use upshift_vm::Date;
use upshift_vm::events::{Cost, Size};
use upshift_vm::{
    Args, Attributes, Base, Gc, Hint, Instance, Intrinsic, IntrinsicSpec, JsResult, JsString, Known, Member,
    MemberValue, Name, Native, Text, Value, Vm, leaf,
};
use zone::Zone;
pub use zone::{LocalZone, Namer};

macro_rules! getter {
    ($name:literal, Local, $field:expr) => {
        getter!(@ $name, Local, $field, Known::DatePart($field as u8, getter!(@ Local, $field).leaf()))
    };
    ($name:literal, Utc, $field:expr) => {
        getter!(@ $name, Utc, $field, getter!(@ Utc, $field))
    };
    (@ $zone:ident, $field:expr) => {
        leaf!(INT32, |vm, this, _, _| Some(fields(vm, this.as_date()?, Zone::$zone)?[$field as usize].into()))
    };
    (@ $name:literal, $zone:ident, $field:expr, $known:expr) => {
        Member::known($name, 0, |vm, args| get(vm, args, Zone::$zone, |fields| fields[$field as usize]), $known)
    };
}

macro_rules! setter {
    ($name:literal, $zone:ident, $first:ident, $count:literal) => {
        Member::method($name, $count, |vm, args| set(vm, args, Zone::$zone, Part::$first, $count, |number| number))
            .costs(Cost::steps(20))
    };
}

macro_rules! printer {
    ($name:literal, $format:ident) => {
        Member::method($name, 0, |vm, args| print(vm, this_time(vm, args)?, format::$format)).costs(Cost::steps(120))
    };
}

/// The crate `intl` replaces these.
macro_rules! locale_printer {
    ($name:literal, $format:ident) => {
        Member::method($name, 0, |vm, args| {
            let time = this_time(vm, args)?;
            crate::expect_no_locale(vm, args, args.values)?;
            print(vm, time, format::$format)
        })
        .costs(Cost::steps(120))
    };
}

pub static INTRINSICS: &[IntrinsicSpec] = &[
    IntrinsicSpec {
        id: Intrinsic::Date,
        base: Base::Function(
            Native::constructor("Date", 7, construct).costs(Cost::steps(10).per(Size::ArgumentCount, 6.0)),
            Intrinsic::FunctionPrototype,
        ),
        members: &[
            Member::prototype(Intrinsic::DatePrototype),
            Member::known(
                "now",
                0,
                |vm, _| Ok(to_value(now(vm))),
                leaf!(NUMBER, mut |vm, _, _, _| Some(to_value(now(vm)))),
            ),
            Member::method("parse", 1, |vm, args| {
                Ok(to_value(parse::parse(vm, args.get(0).to_js_string(vm)?.text(vm))))
            })
            .costs(Cost::steps(70)),
            Member::method("UTC", 7, |vm, args| Ok(to_value(from_arguments(vm, args, Zone::Utc)?)))
                .costs(Cost::steps(10).per(Size::ArgumentCount, 6.0)),
        ],
    },
    IntrinsicSpec {
        id: Intrinsic::DatePrototype,
        base: Base::Object(Some(Intrinsic::ObjectPrototype)),
        members: &[
            Member::intrinsic("constructor", Intrinsic::Date),
            getter!("getDate", Local, Part::Date),
            getter!("getDay", Local, WEEK_DAY),
            getter!("getFullYear", Local, Part::Year),
            getter!("getHours", Local, Part::Hours),
            getter!("getMilliseconds", Local, Part::Milliseconds),
            getter!("getMinutes", Local, Part::Minutes),
            getter!("getMonth", Local, Part::Month),
            getter!("getSeconds", Local, Part::Seconds),
            Member::known("getTime", 0, get_time, Known::DateTime),
            Member::method("getTimezoneOffset", 0, get_timezone_offset),
            getter!("getUTCDate", Utc, Part::Date),
            getter!("getUTCDay", Utc, WEEK_DAY),
            getter!("getUTCFullYear", Utc, Part::Year),
            getter!("getUTCHours", Utc, Part::Hours),
            getter!("getUTCMilliseconds", Utc, Part::Milliseconds),
            getter!("getUTCMinutes", Utc, Part::Minutes),
            getter!("getUTCMonth", Utc, Part::Month),
            getter!("getUTCSeconds", Utc, Part::Seconds),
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
            Member::method("toISOString", 0, to_iso_string).costs(Cost::steps(70)),
            Member::method("toJSON", 1, to_json).costs(Cost::steps(70)),
            locale_printer!("toLocaleDateString", locale_date),
            locale_printer!("toLocaleString", locale_date_and_time),
            locale_printer!("toLocaleTimeString", locale_time),
            printer!("toString", date_and_time),
            printer!("toTimeString", time),
            printer!("toUTCString", utc),
            Member::known("valueOf", 0, get_time, Known::DateTime),
            Member::known("[Symbol.toPrimitive]", 1, to_primitive, Known::DateToPrimitive)
                .symbol(Name::SymbolToPrimitive)
                .attributes(Attributes::CONFIGURABLE),
            // B.2.3 Additional Properties of the Date.prototype Object
            Member::method("getYear", 0, |vm, args| {
                get(vm, args, Zone::Local, |fields| fields[Part::Year as usize] - 1900)
            }),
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
    let prototype = args.new_prototype(vm, Intrinsic::DatePrototype)?;
    Ok(Date::new(vm, prototype, time).into())
}

fn from_value(vm: &Vm, value: Value) -> JsResult<Option<i64>> {
    if let Some(date) = value.as_date() {
        return Ok(date.get());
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
    args.this.as_date().ok_or_else(|| vm.type_error("this is not a Date object."))
}

fn this_time(vm: &Vm, args: &Args<'_>) -> JsResult<Option<i64>> {
    Ok(this_date(vm, args)?.get())
}

/// In line, so that a getter in UTC works out only its own part.
#[inline(always)]
fn fields(vm: &Vm, date: Gc<Instance<Date>>, zone: Zone) -> Option<Fields> {
    match zone {
        Zone::Local => date.local_parts(vm, |time| local_fields(vm, time)),
        Zone::Utc => date.get().map(fields_of),
    }
}

#[inline(never)]
fn local_fields(vm: &Vm, time: i64) -> Fields {
    fields_of(Zone::Local.wall_clock(vm, time))
}

#[inline(always)]
fn get(vm: &Vm, args: &Args<'_>, zone: Zone, read: impl Fn(Fields) -> i32) -> JsResult {
    Ok(fields(vm, this_date(vm, args)?, zone).map_or(Value::NAN, |fields| read(fields).into()))
}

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
#[inline(always)]
fn set(vm: &Vm, args: &Args<'_>, zone: Zone, first: Part, count: usize, adjust: fn(f64) -> f64) -> JsResult {
    let date = this_date(vm, args)?;
    let before = fields(vm, date, zone);
    let mut parts = before.map_or(Parts::start_of(f64::NAN), Parts::of);
    parts[first] = adjust(args.get(0).to_number(vm)?);
    for (part, value) in parts.0[first as usize + 1..first as usize + count].iter_mut().zip(args.rest(1)) {
        *part = value.to_number(vm)?;
    }
    // Only a year makes an invalid date valid.
    if before.is_none() && first != Part::Year {
        return Ok(Value::NAN);
    }
    date.set(zone.instant(vm, parts.to_time()));
    Ok(to_value(date.get()))
}

/// 21.4.4.27 Date.prototype.setTime ( time )
fn set_time(vm: &Vm, args: &Args<'_>) -> JsResult {
    let date = this_date(vm, args)?;
    let time = clip(args.get(0).to_number(vm)?);
    date.set(time);
    Ok(to_value(time))
}

fn print(vm: &Vm, time: Option<i64>, format: fn(&mut Line, &Vm, i64)) -> JsResult {
    let mut line = Line::default();
    match time {
        Some(time) => format(&mut line, vm, time),
        None => _ = line.text("Invalid Date"),
    }
    // Only the name of a zone can be other than ASCII.
    if !line.bytes().is_ascii() {
        return Ok(vm.string(&String::from_utf8_lossy(line.bytes())).into());
    }
    Ok(JsString::new(vm, Text::Latin1(line.bytes())).into())
}

/// 21.4.4.36 Date.prototype.toISOString ( )
fn to_iso_string(vm: &Vm, args: &Args<'_>) -> JsResult {
    let time = this_time(vm, args)?.ok_or_else(|| vm.range_error("Invalid time value"))?;
    print(vm, Some(time), format::iso)
}

/// 21.4.4.37 Date.prototype.toJSON ( key )
fn to_json(vm: &Vm, args: &Args<'_>) -> JsResult {
    let object = Value::from(args.this.to_object(vm)?);
    if object.to_primitive(vm, Hint::Number)?.as_number().is_some_and(|time| !time.is_finite()) {
        return Ok(Value::NULL);
    }
    object.invoke(vm, vm.name(Name::toISOString), &[])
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
