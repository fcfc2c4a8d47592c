//! Intl.PluralRules

use crate::data::Required;
use crate::fields::{Fields, array};
use crate::locale::Resolved;
use crate::number::{Digits, Notation, Number, Scale};
use crate::options::{Options, Width, Word};
use crate::{service, words};
use icu_plurals::{PluralCategory, PluralRules, PluralRulesWithRanges};
use upshift_vm::{Args, Intrinsic, IntrinsicSpec, JsResult, Value, Vm};

pub static INTRINSICS: &[IntrinsicSpec] = service!(
    "PluralRules",
    0,
    construct,
    IntlPluralRules,
    IntlPluralRulesPrototype,
    [
        Member::method("resolvedOptions", 0, resolved_options),
        Member::method("select", 1, select),
        Member::method("selectRange", 2, select_range),
    ]
);

words! {
    enum Type { Cardinal = "cardinal", Ordinal = "ordinal" }
}

impl Word for PluralCategory {
    const ALL: &'static [PluralCategory] = &[Self::Zero, Self::One, Self::Two, Self::Few, Self::Many, Self::Other];

    fn word(self) -> &'static str {
        ["zero", "one", "two", "few", "many", "other"][self as usize]
    }
}

struct Plurals {
    locale: Resolved,
    kind: Type,
    compact_display: Width,
    scale: Scale,
    rules: PluralRulesWithRanges<PluralRules>,
}

/// Intl.PluralRules ( \[ locales \[ , options ] ] )
fn construct(vm: &Vm, args: &Args<'_>) -> JsResult {
    service::construct_new(vm, args, Intrinsic::IntlPluralRulesPrototype, |vm, locales, options| {
        let (locale, options) = Resolved::with_options(vm, locales, options, Options::coerce)?;
        let kind = options.word("type")?.unwrap_or(Type::Cardinal);
        let notation = options.word("notation")?.unwrap_or(Notation::Standard);
        let compact_display = Scale::read_compact_display(options)?;
        let digits = Digits::read(options, 0..=3, notation)?;
        let scale = Scale::new(locale.id(), digits, notation, compact_display);
        let rules = match kind {
            Type::Cardinal => PluralRulesWithRanges::try_new_cardinal(locale.id().into()),
            Type::Ordinal => PluralRulesWithRanges::try_new_ordinal(locale.id().into()),
        };
        Ok(Plurals { locale, kind, compact_display, scale, rules: rules.required(vm, "these plurals")? })
    })
}

fn resolved_options(vm: &Vm, args: &Args<'_>) -> JsResult {
    let plurals = service::this::<Plurals>(vm, args)?;
    let Scale { digits, notation, .. } = plurals.scale;
    let fields = Fields::new(vm)
        .put("locale", plurals.locale.tag())
        .put("type", plurals.kind)
        .put("notation", notation)
        .put("compactDisplay", (notation == Notation::Compact).then_some(plurals.compact_display));
    let fields = digits.put_counts(fields).put("pluralCategories", array(vm, plurals.rules.rules().categories()));
    digits.put_rounding(fields).finish()
}

fn word(vm: &Vm, category: PluralCategory) -> JsResult<Value> {
    Ok(vm.literal(category.word()).into())
}

/// Intl.PluralRules.prototype.select ( value )
fn select(vm: &Vm, args: &Args<'_>) -> JsResult {
    let plurals = service::this::<Plurals>(vm, args)?;
    word(vm, plurals.scale.apply(Number::from_value(vm, args.get(0))?).category(plurals.rules.rules()))
}

/// Intl.PluralRules.prototype.selectRange ( start, end )
fn select_range(vm: &Vm, args: &Args<'_>) -> JsResult {
    let plurals = service::this::<Plurals>(vm, args)?;
    let [start, end] = Number::range(vm, args)?.map(|number| plurals.scale.apply(number));
    let category = start.category(plurals.rules.rules());
    if start == end {
        return word(vm, category);
    }
    word(vm, plurals.rules.resolve_range(category, end.category(plurals.rules.rules())))
}
