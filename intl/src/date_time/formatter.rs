//! A formatter: a request, resolved against a locale's catalog.

use std::cell::OnceCell;
use std::rc::Rc;

use icu_calendar::AnyCalendar;

use icu_locale::Locale;
use icu_locale::extensions::unicode::{self, key};
use upshift_vm::{JsResult, Vm};

use super::calendar;
use super::catalog::Catalog;
use super::pattern::{Field, Pattern, Skeleton, Unit};
use super::request::{COMPONENTS, Clock, Request};
use super::subject::{Kind, Subject, Usage};
use super::writer::{Moment, Writer};
use super::zone::Zone;
use crate::cache::cached;
use crate::data::Required;
use crate::fields::Fields;
use crate::number::load_symbols;
use crate::numbering::NumberingSystem;
use crate::options::HourCycle;
use crate::parts::Parts;

/// What all the patterns of a formatter are written with.
pub struct Context {
    pub catalog: Rc<Catalog>,
    pub zone: Zone,
    pub digits: [char; 10],
    numbering: NumberingSystem,
}

impl Context {
    pub fn decimal_separator(&self) -> char {
        let symbols = load_symbols(&self.catalog.locale, self.numbering);
        symbols.and_then(|symbols| symbols.decimal_separator().chars().next()).unwrap_or('.')
    }

    pub fn locale_with_digits(&self) -> Locale {
        let mut locale = Locale::from(self.catalog.locale.clone());
        if let Ok(name) = unicode::Value::try_from_str(self.numbering.name) {
            locale.extensions.unicode.keywords.set(key!("nu"), name);
        }
        locale
    }
}

/// How one kind of subject is written.
struct Plan {
    single: Writer,
    /// By the unit in which the ends differ. `None` where they look alike.
    ranges: [OnceCell<Option<Box<Writer>>>; Unit::COUNT],
}

pub struct Formatter {
    request: Request,
    usage: Usage,
    context: Context,
    calendar: AnyCalendar,
    hour_cycle: HourCycle,
    /// By kind, each made at its first use.
    plans: [OnceCell<Box<Plan>>; Kind::COUNT],
}

impl Formatter {
    pub fn of(vm: &Vm, request: Request, usage: Usage) -> JsResult<Rc<Formatter>> {
        match usage {
            Usage::Date if request.time_style.is_some() => Err(vm.type_error("Invalid option : timeStyle")),
            Usage::Time if request.date_style.is_some() => Err(vm.type_error("Invalid option : dateStyle")),
            _ => cached(vm, (request, usage), |(request, _)| Formatter::new(vm, request.clone(), usage).map(Rc::new)),
        }
    }

    fn new(vm: &Vm, request: Request, usage: Usage) -> JsResult<Formatter> {
        let locale = &request.locale.id;
        let calendar = request.calendar.clone().unwrap_or_else(|| calendar::default_of(locale));
        let numbering = request.numbering.unwrap_or_else(|| NumberingSystem::default_of(locale));
        let catalog = Catalog::of(vm, locale, &calendar)?;
        let hour_cycle = match request.clock {
            Clock::OfLocale => catalog.hour_cycle(),
            Clock::Twelve => catalog.twelve_hour_cycle(),
            Clock::Given(cycle) => cycle,
        };
        let context = Context { catalog, zone: Zone::new(vm, request.zone)?, digits: numbering.digits(), numbering };
        // ICU4X has no eras in ISO's calendar, whose dates are the Gregorian ones.
        let calendar = if calendar.is_iso() { temporal_rs::Calendar::GREGORIAN } else { calendar };
        let calendar = AnyCalendar::new(calendar.kind());
        Ok(Formatter { request, usage, context, calendar, hour_cycle, plans: Default::default() })
    }

    /// `None` if the options ask for nothing that this kind has.
    fn pattern(&self, kind: Kind) -> Option<Pattern> {
        let catalog = &self.context.catalog;
        let Request { fields, date_style, time_style, .. } = &self.request;
        if date_style.is_none() && time_style.is_none() {
            let symbol = if self.hour_cycle.has_twelve() { 'h' } else { 'H' };
            let on_clock = |field: Field| if field.unit == Unit::Hour { Field { symbol, ..field } } else { field };
            return Some(catalog.best_pattern(&kind.fields(fields, self.usage)?.fields().map(on_clock).collect()));
        }
        // AdjustDateTimeStyleFormat
        let date_style = date_style.filter(|_| kind.has(Unit::Month));
        let time_style = time_style.filter(|_| kind.has(Unit::Hour));
        let pattern = catalog.style_pattern(date_style, time_style, self.hour_cycle);
        let fields = pattern.skeleton();
        let shown = fields.only(|unit| kind.has(unit));
        (!shown.is_empty()).then(|| if shown == fields { pattern } else { catalog.best_pattern(&shown) })
    }

    fn writer(&self, vm: &Vm, pattern: Pattern) -> JsResult<Writer> {
        let writer = Writer::new(&self.context, pattern.with_hour_cycle(self.hour_cycle));
        writer.required(vm, format_args!("the dates of {}", self.request.locale))
    }

    fn plan(&self, vm: &Vm, kind: Kind) -> JsResult<&Plan> {
        let known = &self.plans[kind as usize];
        if let Some(plan) = known.get() {
            return Ok(plan);
        }
        let no_overlap = || vm.type_error("The options ask for no field that this Temporal object has");
        let single = self.writer(vm, self.pattern(kind).ok_or_else(no_overlap)?)?;
        Ok(known.get_or_init(|| Box::new(Plan { single, ranges: Default::default() })))
    }

    fn moment(&self, vm: &Vm, subject: &Subject) -> JsResult<Moment<'_>> {
        subject.check_calendar(vm, &self.context.catalog.calendar)?;
        let offset = if subject.kind.is_plain() { 0 } else { self.context.zone.offset_at(subject.time) };
        Ok(Moment::new(subject.time, offset, &self.calendar))
    }

    /// FormatDateTime
    pub fn format(&self, vm: &Vm, subject: &Subject) -> JsResult {
        let moment = self.moment(vm, subject)?;
        Ok(vm.string(&self.plan(vm, subject.kind)?.single.text(&self.context, &moment)).into())
    }

    /// PartitionDateTimePattern
    pub fn parts(&self, vm: &Vm, subject: &Subject) -> JsResult<Parts> {
        let moment = self.moment(vm, subject)?;
        Ok(self.plan(vm, subject.kind)?.single.parts(&self.context, &moment))
    }

    /// PartitionDateTimeRangePattern, for two subjects of a kind.
    pub fn range_parts(&self, vm: &Vm, start: &Subject, end: &Subject) -> JsResult<Parts> {
        let moments = [self.moment(vm, start)?, self.moment(vm, end)?];
        let plan = self.plan(vm, start.kind)?;
        let fields = plan.single.pattern.skeleton();
        let digits = fields[Unit::Fraction].map_or(0, |fraction| fraction.width);
        let range = match moments[0].difference(&moments[1], digits) {
            Some(difference) => self.range_writer(vm, plan, &fields, difference)?,
            None => None,
        };
        Ok(range.unwrap_or(&plan.single).range_parts(&self.context, &moments[0], &moments[1]))
    }

    fn range_writer<'a>(
        &self,
        vm: &Vm,
        plan: &'a Plan,
        fields: &Skeleton,
        difference: Unit,
    ) -> JsResult<Option<&'a Writer>> {
        let known = &plan.ranges[difference as usize];
        if known.get().is_none() {
            let pattern = self.context.catalog.range_pattern(fields, difference);
            let writer = pattern.map(|pattern| self.writer(vm, pattern).map(Box::new)).transpose()?;
            known.get_or_init(|| writer);
        }
        Ok(known.get().and_then(Option::as_deref))
    }

    /// 11.3.2 Intl.DateTimeFormat.prototype.resolvedOptions ( )
    pub fn resolved_options(&self, vm: &Vm) -> JsResult {
        let Request { locale, date_style, time_style, .. } = &self.request;
        let fields = self.plan(vm, Kind::Number)?.single.pattern.skeleton();
        let hour_cycle = fields[Unit::Hour].map(|_| self.hour_cycle);
        let mut options = Fields::new(vm)
            .put("locale", locale.to_string())
            .put("calendar", self.context.catalog.calendar.identifier())
            .put("numberingSystem", self.context.numbering.name)
            .put("timeZone", self.context.zone.identifier.as_str())
            .put("hourCycle", hour_cycle)
            .put("hour12", hour_cycle.map(HourCycle::has_twelve));
        for component in COMPONENTS.iter().filter(|_| date_style.is_none() && time_style.is_none()) {
            options = match fields[component.unit] {
                Some(field) if field.unit == Unit::Fraction => options.put(component.name, u32::from(field.width)),
                field => options.put(component.name, field.and_then(|field| component.form_of(field))),
            };
        }
        options.put("dateStyle", *date_style).put("timeStyle", *time_style).finish()
    }
}
