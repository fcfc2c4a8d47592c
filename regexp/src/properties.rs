//! The Unicode properties that `\p{…}` can name. Names match exactly: no loose matching.

use std::ops::RangeInclusive;

use icu_properties::props::{BasicEmoji, EmojiModifier, GeneralCategory, GeneralCategoryGroup, Script};
use icu_properties::script::ScriptWithExtensions;
use icu_properties::{CodePointMapData, CodePointSetData, CodePointSetDataBorrowed, EmojiSetData, PropertyParser};

use crate::charset::{CharSet, ClassSet, MAX_CODE_POINT};

/// A property that is known to exist. Listing its members is a separate step, which validation skips.
#[derive(Clone, Copy)]
pub enum Property {
    UpTo(u32),
    Binary(CodePointSetDataBorrowed<'static>),
    Category(GeneralCategoryGroup),
    Script(Script),
    ScriptExtensions(Script),
    /// A property of strings: one kind of recommended emoji, or all of them.
    Emoji(Option<EmojiKind>),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum EmojiKind {
    Basic,
    Keycap,
    Modifier,
    Flag,
    Tag,
    Zwj,
}

impl Property {
    /// Looks up the text between the braces.
    pub fn named(text: &str) -> Option<Property> {
        match text.split_once('=') {
            Some(("General_Category" | "gc", value)) => category(value),
            Some(("Script" | "sc", value)) => script(value).map(Property::Script),
            Some(("Script_Extensions" | "scx", value)) => script(value).map(Property::ScriptExtensions),
            Some(_) => None,
            None => category(text).or_else(|| lone_name(text)),
        }
    }

    pub fn is_of_strings(self) -> bool {
        matches!(self, Property::Emoji(_))
    }

    pub fn members(self) -> ClassSet {
        match self {
            Property::UpTo(last) => collect([0..=last].into_iter()),
            Property::Binary(set) => collect(set.iter_ranges()),
            Property::Category(group) => {
                collect(CodePointMapData::<GeneralCategory>::new().iter_ranges_for_group(group))
            }
            Property::Script(script) => collect(CodePointMapData::<Script>::new().iter_ranges_for_value(script)),
            Property::ScriptExtensions(script) => {
                collect(ScriptWithExtensions::new().get_script_extensions_ranges(script))
            }
            Property::Emoji(kind) => emoji(kind),
        }
    }
}

fn collect(ranges: impl Iterator<Item = RangeInclusive<u32>>) -> ClassSet {
    CharSet::new(ranges.map(RangeInclusive::into_inner)).into()
}

fn category(name: &str) -> Option<Property> {
    PropertyParser::<GeneralCategoryGroup>::new().get_strict(name).map(Property::Category)
}

fn script(name: &str) -> Option<Script> {
    // ICU also knows the ISO 15924 codes that Unicode gives no character, such as Hans.
    let is_used = |script: &Script| CodePointMapData::<Script>::new().iter_ranges_for_value(*script).next().is_some();
    PropertyParser::<Script>::new().get_strict(name).filter(is_used)
}

fn lone_name(name: &str) -> Option<Property> {
    Some(match name {
        "Any" => Property::UpTo(MAX_CODE_POINT),
        "ASCII" => Property::UpTo(0x7F),
        "Assigned" => Property::Category(GeneralCategoryGroup::Unassigned.complement()),
        "space" => Property::Binary(CodePointSetData::new_for_ecma262(b"White_Space")?),
        "Basic_Emoji" => Property::Emoji(Some(EmojiKind::Basic)),
        "Emoji_Keycap_Sequence" => Property::Emoji(Some(EmojiKind::Keycap)),
        "RGI_Emoji_Modifier_Sequence" => Property::Emoji(Some(EmojiKind::Modifier)),
        "RGI_Emoji_Flag_Sequence" => Property::Emoji(Some(EmojiKind::Flag)),
        "RGI_Emoji_Tag_Sequence" => Property::Emoji(Some(EmojiKind::Tag)),
        "RGI_Emoji_ZWJ_Sequence" => Property::Emoji(Some(EmojiKind::Zwj)),
        "RGI_Emoji" => Property::Emoji(None),
        _ => Property::Binary(CodePointSetData::new_for_ecma262(name.as_bytes())?),
    })
}

/// ICU4X has Basic_Emoji alone, so the sequences come from the `emojis` crate.
fn emoji(wanted: Option<EmojiKind>) -> ClassSet {
    let is_wanted = |kind| wanted.is_none_or(|wanted| wanted == kind);
    let code_points = |text: &str| text.chars().map(u32::from).collect::<Vec<_>>();
    let mut members = Vec::new();
    if is_wanted(EmojiKind::Basic) {
        let basic = EmojiSetData::new::<BasicEmoji>().static_to_owned();
        let basic = basic.to_code_point_inversion_list_string_list();
        members.extend(basic.code_points().iter_chars().map(|c| vec![c.into()]));
        members.extend(basic.strings().iter().map(code_points));
    }
    let all = emojis::iter().flat_map(|emoji| emoji.skin_tones().into_iter().flatten().chain([emoji]));
    let sequences = all.map(emojis::Emoji::as_str).filter(|text| sequence_kind(text).is_some_and(is_wanted));
    members.extend(sequences.map(code_points));
    ClassSet::of_strings(members)
}

/// Tells the sequences of UTS #51 apart by their form. `None` is a basic emoji.
fn sequence_kind(text: &str) -> Option<EmojiKind> {
    if text.contains('\u{200D}') {
        return Some(EmojiKind::Zwj);
    }
    match text.chars().skip(1).last()? {
        '\u{20E3}' => Some(EmojiKind::Keycap),
        '\u{E007F}' => Some(EmojiKind::Tag),
        '\u{1F1E6}'..='\u{1F1FF}' => Some(EmojiKind::Flag),
        last => CodePointSetData::new::<EmojiModifier>().contains(last).then_some(EmojiKind::Modifier),
    }
}
