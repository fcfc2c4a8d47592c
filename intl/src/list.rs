//! Intl.ListFormat

use crate::data::Required;
use crate::fields::{Fields, array};
use crate::locale::Resolved;
use crate::options::{Options, Width};
use crate::parts::{LITERAL, part_object};
use crate::{service, words};
use icu_list::ListFormatter;
use icu_list::options::{ListFormatterOptions, ListLength};
use icu_locale::LanguageIdentifier;
use std::fmt;
use upshift_vm::{Args, Gc, Intrinsic, IntrinsicSpec, JsResult, JsString, List, StringBuilder, Value, Vm};
use writeable::{PartsWrite, Writeable};

pub static INTRINSICS: &[IntrinsicSpec] = service!(
    "ListFormat",
    0,
    construct,
    IntlListFormat,
    IntlListFormatPrototype,
    [
        Member::method("resolvedOptions", 0, resolved_options),
        Member::method("format", 1, format),
        Member::method("formatToParts", 1, format_to_parts),
    ]
);

words! {
    pub enum Type { Conjunction = "conjunction", Disjunction = "disjunction", Unit = "unit" }
}

pub struct Joiner(ListFormatter);

pub enum Piece {
    Literal(String),
    /// The index of an element.
    Element(usize),
}

impl Joiner {
    pub fn new(vm: &Vm, locale: &LanguageIdentifier, kind: Type, width: Width) -> JsResult<Joiner> {
        let options = ListFormatterOptions::default().with_length(match width {
            Width::Long => ListLength::Wide,
            Width::Short => ListLength::Short,
            Width::Narrow => ListLength::Narrow,
        });
        let create = match kind {
            Type::Conjunction => ListFormatter::try_new_and,
            Type::Disjunction => ListFormatter::try_new_or,
            Type::Unit => ListFormatter::try_new_unit,
        };
        create(locale.into(), options).map(Joiner).required(vm, "these lists")
    }

    /// The words between the elements depend on how those begin, in some languages.
    pub fn pieces<'a>(&self, elements: impl Iterator<Item = &'a str> + Clone + 'a) -> Vec<Piece> {
        let mut sink = Pieces::default();
        self.0.format(elements).write_to_parts(&mut sink).expect("the sink never fails");
        sink.pieces
    }
}

#[derive(Default)]
struct Pieces {
    pieces: Vec<Piece>,
    elements: usize,
}

impl fmt::Write for Pieces {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        if !text.is_empty() {
            // Hebrew's "and" takes a hyphen before other scripts. ICU4X has one that does not break, and Node the plain one.
            self.pieces.push(Piece::Literal(text.replace('\u{2011}', "-")));
        }
        Ok(())
    }
}

impl PartsWrite for Pieces {
    type SubPartsWrite = Pieces;

    fn with_part(&mut self, part: writeable::Part, mut write: impl FnMut(&mut Pieces) -> fmt::Result) -> fmt::Result {
        if part != icu_list::parts::ELEMENT {
            return write(self);
        }
        self.pieces.push(Piece::Element(self.elements));
        self.elements += 1;
        Ok(())
    }
}

struct ListFormat {
    locale: Resolved,
    kind: Type,
    style: Width,
    joiner: Joiner,
}

/// Intl.ListFormat ( \[ locales \[ , options ] ] )
fn construct(vm: &Vm, args: &Args<'_>) -> JsResult {
    service::construct_new(vm, args, Intrinsic::IntlListFormatPrototype, |vm, locales, options| {
        let (locale, options) = Resolved::with_options(vm, locales, options, Options::strict)?;
        let kind = options.word("type")?.unwrap_or(Type::Conjunction);
        let style = options.word("style")?.unwrap_or(Width::Long);
        let joiner = Joiner::new(vm, locale.id(), kind, style)?;
        Ok(ListFormat { locale, kind, style, joiner })
    })
}

fn resolved_options(vm: &Vm, args: &Args<'_>) -> JsResult {
    let list = service::this::<ListFormat>(vm, args)?;
    Fields::new(vm).put("locale", list.locale.tag()).put("type", list.kind).put("style", list.style).finish()
}

/// StringListFromIterable, and CreatePartsFromList. The elements stay the program's strings, with any lone surrogates.
fn partition(vm: &Vm, args: &Args<'_>) -> JsResult<(List<Gc<JsString>>, Vec<Piece>)> {
    let list = service::this::<ListFormat>(vm, args)?;
    let mut elements = List::new(vm);
    let mut length = 0;
    if let Some(iterable) = args.get(0).defined() {
        vm.iterate(iterable, |element| {
            let refuse = || vm.type_error(format_args!("Iterable yielded {element:?} which is not a string"));
            let string = element.as_string().ok_or_else(refuse)?;
            elements.push(vm, string);
            length += string.len() + 1;
            if length > JsString::MAX_LENGTH { Err(vm.string_too_long()) } else { Ok(()) }
        })?;
    }
    let texts: Vec<String> = elements.iter().map(|element| element.to_string()).collect();
    let pieces = list.joiner.pieces(texts.iter().map(String::as_str));
    Ok((elements, pieces))
}

/// Intl.ListFormat.prototype.format ( list )
fn format(vm: &Vm, args: &Args<'_>) -> JsResult {
    let (elements, pieces) = partition(vm, args)?;
    let mut text = StringBuilder::reusing(vm);
    for piece in pieces {
        match piece {
            Piece::Literal(literal) => text.push_str(&literal),
            Piece::Element(index) => text.push(vm, elements[index]),
        }
    }
    Ok(text.finish(vm)?.into())
}

/// Intl.ListFormat.prototype.formatToParts ( list )
fn format_to_parts(vm: &Vm, args: &Args<'_>) -> JsResult {
    let (elements, pieces) = partition(vm, args)?;
    let part = |piece| -> Value {
        match piece {
            Piece::Literal(literal) => part_object(vm, LITERAL, vm.string(&literal).into(), None),
            Piece::Element(index) => part_object(vm, "element", elements[index].into(), None),
        }
    };
    Ok(array(vm, pieces.into_iter().map(part)))
}
