//! Comparing strings by Unicode's root collation, which is also that of `en-US`.

use super::this_string;
use icu_collator::options::{AlternateHandling, CaseLevel, CollatorOptions, Strength};
use icu_collator::preferences::{CollationCaseFirst, CollationNumericOrdering};
use icu_collator::{CollatorBorrowed, CollatorPreferences};
use std::sync::LazyLock;
use upshift_vm::{Args, JsResult, Text, Value, Vm};

static PLAIN: LazyLock<CollatorBorrowed<'static>> = LazyLock::new(|| collator(Default::default(), Default::default()));

fn collator(preferences: CollatorPreferences, options: CollatorOptions) -> CollatorBorrowed<'static> {
    CollatorBorrowed::try_new(preferences, options).expect("the root collation is compiled in")
}

/// The options of ECMA-402's `Intl.Collator` that do not depend on the locale.
fn collator_for(vm: &Vm, given: Value) -> JsResult<CollatorBorrowed<'static>> {
    let mut preferences = CollatorPreferences::default();
    let mut options = CollatorOptions::default();
    let flag = |name| Ok(given.get(vm, vm.key(name))?.to_boolean());
    let word =
        |name| given.get(vm, vm.key(name))?.defined().map(|word| Ok(word.to_js_string(vm)?.to_string())).transpose();
    let refuse = |name, word| Err(vm.range_error(format_args!("Value {word} out of range for the option {name}")));
    preferences.numeric_ordering = flag("numeric")?.then_some(CollationNumericOrdering::True);
    preferences.case_first = match word("caseFirst")?.as_deref() {
        None | Some("false") => None,
        Some("upper") => Some(CollationCaseFirst::Upper),
        Some("lower") => Some(CollationCaseFirst::Lower),
        Some(other) => return refuse("caseFirst", other.to_owned()),
    };
    (options.strength, options.case_level) = match word("sensitivity")?.as_deref() {
        None | Some("variant") => (None, None),
        Some("base") => (Some(Strength::Primary), None),
        Some("accent") => (Some(Strength::Secondary), None),
        Some("case") => (Some(Strength::Primary), Some(CaseLevel::On)),
        Some(other) => return refuse("sensitivity", other.to_owned()),
    };
    options.alternate_handling = flag("ignorePunctuation")?.then_some(AlternateHandling::Shifted);
    Ok(collator(preferences, options))
}

/// 22.1.3.12 String.prototype.localeCompare ( that \[ , locales \[ , options ] ] )
pub(super) fn locale_compare(vm: &Vm, args: &Args<'_>) -> JsResult {
    let left = this_string(vm, args)?;
    let right = args.get(0).to_js_string(vm)?;
    let own = args.get(2).defined().map(|options| collator_for(vm, options)).transpose()?;
    let collator = own.as_ref().unwrap_or(&PLAIN);
    let order = match (left.text(vm), right.text(vm)) {
        (Text::Latin1(left), Text::Latin1(right)) => collator.compare_latin1(left, right),
        (Text::Latin1(left), Text::Utf16(right)) => collator.compare_latin1_utf16(left, right),
        (Text::Utf16(left), Text::Latin1(right)) => collator.compare_latin1_utf16(right, left).reverse(),
        (Text::Utf16(left), Text::Utf16(right)) => collator.compare_utf16(left, right),
    };
    Ok((order as i32).into())
}
