//! Comparing strings by Unicode's root collation, which is also that of `en-US`.

use super::this_string;
use crate::expect_no_locale;
use icu_collator::CollatorBorrowed;
use icu_collator::options::{CollatorOptions, Strength};
use std::cmp::Ordering;
use std::sync::LazyLock;
use upshift_vm::{Args, JsResult, Known, Text, Value, Vm, leaf};

static PLAIN: LazyLock<CollatorBorrowed<'static>> = LazyLock::new(|| collator(Default::default()));

/// For each Latin-1 character, the place in the alphabet of the ASCII character that it is a variant of. It is zero for
/// one that is ignored, or stands for several.
static RANKS: LazyLock<[u8; 256]> = LazyLock::new(|| {
    let mut options = CollatorOptions::default();
    options.strength = Some(Strength::Primary);
    let primary = collator(options);
    let mut alphabet: Vec<u8> = (0..0x80).filter(|&unit| primary.compare_latin1(&[unit], &[]).is_ne()).collect();
    alphabet.sort_by(|&left, &right| primary.compare_latin1(&[left], &[right]));
    alphabet.dedup_by(|left, right| primary.compare_latin1(&[*left], &[*right]).is_eq());
    std::array::from_fn(|unit| {
        let place = alphabet.binary_search_by(|&letter| primary.compare_latin1(&[letter], &[unit as u8]));
        place.map_or(0, |place| place as u8 + 1)
    })
});

/// The plain order, where the ranks decide it, or else the case of an ASCII letter.
#[inline(always)]
fn compare_by_ranks(left: &[u8], right: &[u8]) -> Option<Ordering> {
    let ranks = &*RANKS;
    let rank = |unit: u8| Some(ranks[usize::from(unit)]).filter(|&rank| rank != 0);
    let mut by_case = Some(Ordering::Equal);
    for (&ours, &theirs) in left.iter().zip(right).filter(|(ours, theirs)| ours != theirs) {
        let order = rank(ours)?.cmp(&rank(theirs)?);
        if order.is_ne() {
            return Some(order);
        }
        // Lower case comes first. Accents count for more than case, and are left to the collator.
        by_case = by_case.filter(|_| ours.eq_ignore_ascii_case(&theirs)).map(|earlier| earlier.then(theirs.cmp(&ours)));
    }
    match left.get(right.len()).or(right.get(left.len())) {
        Some(&further) => rank(further).map(|_| left.len().cmp(&right.len())),
        None => by_case,
    }
}

#[inline(always)]
pub fn compare_plainly(left: Text<'_>, right: Text<'_>) -> Value {
    if let (Text::Latin1(left), Text::Latin1(right)) = (left, right)
        && let Some(order) = compare_by_ranks(left, right)
    {
        return (order as i32).into();
    }
    compare(&PLAIN, left, right)
}

#[inline(never)]
pub fn compare(collator: &CollatorBorrowed<'_>, left: Text<'_>, right: Text<'_>) -> Value {
    let order = match (left, right) {
        (Text::Latin1(left), Text::Latin1(right)) => collator.compare_latin1(left, right),
        (Text::Latin1(left), Text::Utf16(right)) => collator.compare_latin1_utf16(left, right),
        (Text::Utf16(left), Text::Latin1(right)) => collator.compare_latin1_utf16(right, left).reverse(),
        (Text::Utf16(left), Text::Utf16(right)) => collator.compare_utf16(left, right),
    };
    (order as i32).into()
}

/// `None` unless both are strings.
#[inline(always)]
pub fn try_compare_plainly(vm: &Vm, left: Value, right: Value) -> Option<Value> {
    let left = left.as_string()?;
    let right = right.as_string()?;
    Some(if left == right { Value::int(0) } else { compare_plainly(left.text(vm), right.text(vm)) })
}

pub(super) const LOCALE_COMPARE: Known =
    leaf!(INT32, |vm, this, that, locales| locales.is_undefined().then(|| try_compare_plainly(vm, this, that))?);

fn collator(options: CollatorOptions) -> CollatorBorrowed<'static> {
    CollatorBorrowed::try_new(Default::default(), options).expect("the root collation is compiled in")
}

/// 22.1.3.12 String.prototype.localeCompare ( that )
pub(super) fn locale_compare(vm: &Vm, args: &Args<'_>) -> JsResult {
    let left = this_string(vm, args)?;
    let right = args.get(0).to_js_string(vm)?;
    expect_no_locale(vm, args, args.rest(1))?;
    Ok(compare_plainly(left.text(vm), right.text(vm)))
}
