//! Reading an options object. Programs can see the order of the reads, so callers keep that of the specification.

use crate::fields::key;
use icu_locale::extensions::unicode;
use std::fmt::Display;
use std::ops::RangeInclusive;
use upshift_vm::{Gc, JsResult, Object, Throw, Value, Vm};

/// The value of an option that is one of a few strings. See [`words!`].
pub trait Word: Copy + 'static {
    const ALL: &'static [Self];

    fn word(self) -> &'static str;

    fn from_word(word: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|known| known.word() == word)
    }
}

/// Declares enums that are [`Word`]s: `words! { pub enum Usage { Sort = "sort", Search = "search" } }`.
#[macro_export]
macro_rules! words {
    ($($(#[$attribute:meta])* $visibility:vis enum $name:ident { $($variant:ident = $word:literal),* $(,)? })*) => {$(
        $(#[$attribute])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
        $visibility enum $name {
            $($variant),*
        }

        impl $crate::options::Word for $name {
            const ALL: &'static [$name] = &[$($name::$variant),*];

            fn word(self) -> &'static str {
                match self {
                    $($name::$variant => $word),*
                }
            }
        }
    )*};
}

words! {
    pub enum Width { Long = "long", Short = "short", Narrow = "narrow" }
    pub enum HourCycle { H11 = "h11", H12 = "h12", H23 = "h23", H24 = "h24" }
    pub enum CaseFirst { Upper = "upper", Lower = "lower", False = "false" }
    enum Matcher { Lookup = "lookup", BestFit = "best fit" }
}

#[derive(Clone, Copy)]
pub struct Options<'a> {
    pub vm: &'a Vm,
    object: Option<Gc<Object>>,
}

impl<'a> Options<'a> {
    /// CoerceOptionsToObject, as the older constructors do.
    pub fn coerce(vm: &'a Vm, options: Value) -> JsResult<Options<'a>> {
        let object = options.defined().map(|options| options.to_object(vm)).transpose()?;
        Ok(Options { vm, object })
    }

    /// GetOptionsObject
    pub fn strict(vm: &'a Vm, options: Value) -> JsResult<Options<'a>> {
        if !options.is_undefined() && !options.is_object() {
            return Err(vm.type_error("Incorrect options information provided"));
        }
        Options::coerce(vm, options)
    }

    /// `None` if it is undefined. Likewise in the other methods.
    pub fn get(self, name: &'static str) -> JsResult<Option<Value>> {
        let Some(object) = self.object else { return Ok(None) };
        Ok(Value::from(object).get_cached(self.vm, key(self.vm, name))?.defined())
    }

    pub fn boolean(self, name: &'static str) -> JsResult<Option<bool>> {
        Ok(self.get(name)?.map(Value::to_boolean))
    }

    pub fn string(self, name: &'static str) -> JsResult<Option<String>> {
        self.get(name)?.map(|value| Ok(value.to_js_string(self.vm)?.to_string())).transpose()
    }

    pub fn word<W: Word>(self, name: &'static str) -> JsResult<Option<W>> {
        self.word_among(name, W::ALL)
    }

    pub fn word_among<W: Word>(self, name: &'static str, allowed: &[W]) -> JsResult<Option<W>> {
        let Some(value) = self.get(name)? else { return Ok(None) };
        let given = value.to_js_string(self.vm)?;
        let is_given = |known: &W| given.text(self.vm).is(known.word());
        allowed.iter().copied().find(is_given).map(Some).ok_or_else(|| self.out_of_range(name, given))
    }

    /// GetNumberOption
    pub fn number(self, name: &'static str, range: RangeInclusive<u32>) -> JsResult<Option<u32>> {
        self.to_number(name, self.get(name)?, range)
    }

    /// DefaultNumberOption, for an option that was read earlier.
    pub fn to_number(self, name: &str, value: Option<Value>, range: RangeInclusive<u32>) -> JsResult<Option<u32>> {
        let Some(value) = value else { return Ok(None) };
        let number = value.to_number(self.vm)?;
        if !(f64::from(*range.start())..=f64::from(*range.end())).contains(&number) {
            return Err(self.vm.range_error(format_args!("{name} value is out of range.")));
        }
        Ok(Some(number as u32))
    }

    /// An option such as `calendar`, whose value could stand in a tag's Unicode extension.
    pub fn keyword(self, name: &'static str) -> JsResult<Option<unicode::Value>> {
        let parse =
            |text: String| crate::locale::parse_keyword_value(&text).ok_or_else(|| self.out_of_range(name, text));
        self.string(name)?.map(parse).transpose()
    }

    /// The option `numeric`, as a value of the key `kn`.
    pub fn numeric_keyword(self) -> JsResult<Option<unicode::Value>> {
        let keyword = |numeric| if numeric { unicode::Value::new_empty() } else { unicode::value!("false") };
        Ok(self.boolean("numeric")?.map(keyword))
    }

    pub fn word_as_keyword<W: Word>(self, name: &'static str) -> JsResult<Option<unicode::Value>> {
        Ok(self.word::<W>(name)?.and_then(|word| word.word().parse().ok()))
    }

    /// Checks `localeMatcher`. Both of its values match alike.
    pub fn check_matcher(self) -> JsResult<()> {
        self.word::<Matcher>("localeMatcher").map(drop)
    }

    #[cold]
    pub fn out_of_range(self, name: &str, value: impl Display) -> Throw {
        self.vm.range_error(format_args!("Value {value} out of range for Intl options property {name}"))
    }
}
