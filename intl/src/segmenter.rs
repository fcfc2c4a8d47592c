//! Intl.Segmenter
//!
//! ICU4X's iterators borrow their text, which the collector may move, and take quadratic time over a long run of Chinese
//! or Thai. So boundaries are found a window at a time, as they are asked for, and kept. A window begins at a known
//! boundary. The last boundaries in it may be wrong for want of what follows, so they are left to the next.

use crate::data::Required;
use crate::fields::{Fields, key};
use crate::locale::Resolved;
use crate::options::Options;
use crate::{service, words};
use icu_properties::CodePointMapData;
use icu_properties::props::GeneralCategory;
use icu_segmenter::options::{SentenceBreakOptions, WordBreakOptions};
use icu_segmenter::{GraphemeClusterSegmenter, SentenceSegmenter, WordSegmenter};
use std::cell::{Cell, RefCell};
use std::rc::Rc;
use upshift_vm::{
    Args, Attributes, Base, CommonShape, Field, Gc, Instance, Intrinsic, IntrinsicSpec, JsResult, JsString, Member,
    Name, Object, Shape, Text, Value, Vm, trace_fields,
};

pub static INTRINSICS: &[IntrinsicSpec] = service!(
    "Segmenter",
    0,
    construct,
    IntlSegmenter,
    IntlSegmenterPrototype,
    [Member::method("resolvedOptions", 0, resolved_options), Member::method("segment", 1, segment),]
);

pub static SEGMENTS_INTRINSICS: &[IntrinsicSpec] = &[
    IntrinsicSpec {
        id: Intrinsic::IntlSegmentsPrototype,
        base: Base::Object(Some(Intrinsic::ObjectPrototype)),
        members: &[
            Member::method("containing", 1, containing),
            Member::method("[Symbol.iterator]", 0, iterate).symbol(Name::SymbolIterator),
        ],
    },
    IntrinsicSpec {
        id: Intrinsic::IntlSegmentIteratorPrototype,
        base: Base::Object(Some(Intrinsic::IteratorPrototype)),
        members: &[Member::method("next", 0, next), Member::string_tag("Segmenter String Iterator")],
    },
];

/// In code units, at first. It is also the most boundaries that one window gives.
const WINDOW: usize = 512;
/// The rules look this many segments ahead.
const UNSURE_SEGMENTS: usize = 3;
/// No word of a dictionary has more code units.
const UNSURE_UNITS: usize = 64;

words! {
    enum Granularity { Grapheme = "grapheme", Word = "word", Sentence = "sentence" }
}

enum Rules {
    Grapheme,
    Word(Box<WordSegmenter>),
    Sentence(Box<SentenceSegmenter>),
}

struct Segmenter {
    locale: Resolved,
    granularity: Granularity,
    rules: Rules,
}

/// Where a segment ends.
#[derive(Clone, Copy)]
struct Boundary {
    end: u32,
    is_word_like: bool,
}

struct Segments {
    segmenter: Rc<Segmenter>,
    string: Field<Gc<JsString>>,
    /// Those found so far, from the start of the string on.
    boundaries: RefCell<Vec<Boundary>>,
}
trace_fields!(Segments { string } untraced { segmenter, boundaries });

struct SegmentIterator {
    segments: Field<Gc<Instance<Segments>>>,
    /// How many segments it has given.
    count: Cell<usize>,
}
trace_fields!(SegmentIterator { segments } untraced { count });

impl Rules {
    /// Appends the first boundaries of `window`, which begins at `start`.
    fn find(&self, window: Text<'_>, start: usize, boundaries: &mut Vec<Boundary>) {
        macro_rules! find_with {
            ($segmenter:expr, $breaks:ident => $typed:expr) => {
                match window {
                    Text::Latin1(units) => {
                        let $breaks = $segmenter.segment_latin1(units);
                        append($typed, start, boundaries)
                    }
                    Text::Utf16(units) => {
                        let $breaks = $segmenter.segment_utf16(units);
                        append($typed, start, boundaries)
                    }
                }
            };
        }
        fn append(breaks: impl Iterator<Item = (usize, bool)>, start: usize, boundaries: &mut Vec<Boundary>) {
            let ends = breaks.filter(|&(end, _)| end > 0).take(WINDOW);
            boundaries.extend(ends.map(|(end, is_word_like)| Boundary { end: (start + end) as u32, is_word_like }));
        }
        match self {
            Rules::Grapheme => find_with!(GraphemeClusterSegmenter::new(), breaks => breaks.map(|end| (end, false))),
            Rules::Sentence(rules) => find_with!(rules.as_borrowed(), breaks => breaks.map(|end| (end, false))),
            Rules::Word(rules) => find_with!(rules.as_borrowed(), breaks => {
                breaks.iter_with_word_type().map(|(end, kind)| (end, kind.is_word_like()))
            }),
        }
    }
}

impl Segments {
    /// Finds at least one more boundary, unless it has them all.
    fn find_more(&self, vm: &Vm) -> bool {
        let text = self.string.get().text(vm);
        let mut boundaries = self.boundaries.borrow_mut();
        let known = boundaries.len();
        let start = boundaries.last().map_or(0, |last| last.end as usize);
        let capacity = boundaries.capacity();
        let mut size = WINDOW;
        while boundaries.len() == known && start < text.len() {
            let end = text.len().min(start + size);
            let window = match text {
                Text::Latin1(units) => Text::Latin1(&units[start..end]),
                Text::Utf16(units) => Text::Utf16(&units[start..end]),
            };
            self.segmenter.rules.find(window, start, &mut boundaries);
            if end == text.len() {
                break;
            }
            let far_from_end = boundaries.partition_point(|boundary| boundary.end as usize + UNSURE_UNITS <= end);
            let sure = far_from_end.min(boundaries.len().saturating_sub(UNSURE_SEGMENTS));
            boundaries.truncate(sure.max(known));
            size *= 2;
        }
        vm.heap.add_external_bytes((boundaries.capacity() - capacity) * size_of::<Boundary>());
        boundaries.len() > known
    }

    /// CreateSegmentDataObject, for the segment with this number.
    fn segment_data(&self, vm: &Vm, number: usize) -> Option<Value> {
        if number == self.boundaries.borrow().len() {
            self.find_more(vm);
        }
        let boundary = *self.boundaries.borrow().get(number)?;
        let start = number.checked_sub(1).map_or(0, |previous| self.boundaries.borrow()[previous].end);
        let string = self.string.get();
        let segment = string.substring(vm, start as usize..boundary.end as usize);
        // ICU4X does not see a word in one that ends with a combining mark.
        let is_word_like = || {
            let first = char::decode_utf16(segment.text(vm).units()).next();
            boundary.is_word_like || first.is_some_and(|first| first.is_ok_and(begins_word))
        };
        let is_word = self.segmenter.granularity == Granularity::Word;
        let values = [segment.into(), start.into(), string.into(), (is_word && is_word_like()).into()];
        Some(data_object(vm, if is_word { &values } else { &values[..3] }))
    }
}

fn begins_word(character: char) -> bool {
    character.is_alphabetic()
        || CodePointMapData::<GeneralCategory>::new().get(character) == GeneralCategory::DecimalNumber
}

/// Engine state: the shape of the last segment's object, and the empty one of its realm that it grew from.
#[derive(Default)]
struct LastShape {
    root: Field,
    shape: Field,
}
trace_fields!(LastShape { root, shape });

/// Adding the properties one by one would take longer than finding the segment.
fn data_object(vm: &Vm, values: &[Value]) -> Value {
    let last = vm.state::<LastShape>();
    let root = Value::from(vm.common_shape(CommonShape::Object));
    if let Some(shape) = last.shape.get().cast::<Shape>()
        && last.root.get() == root
        && shape.field_count() == values.len()
        && shape.in_object() >= values.len()
    {
        shape.admit_all(vm, values);
        return Object::with_shape(vm, shape, values).into();
    }
    let object = Object::new(vm);
    for (name, &value) in ["segment", "index", "input", "isWordLike"].into_iter().zip(values) {
        object.put(vm, key(vm, name), value, Attributes::DEFAULT);
    }
    last.root.init(root);
    last.shape.init(object.shape(vm).into());
    object.into()
}

/// Intl.Segmenter ( \[ locales \[ , options ] ] )
fn construct(vm: &Vm, args: &Args<'_>) -> JsResult {
    service::construct_new(vm, args, Intrinsic::IntlSegmenterPrototype, |vm, locales, options| {
        let (locale, options) = Resolved::with_options(vm, locales, options, Options::strict)?;
        let granularity = options.word("granularity")?.unwrap_or(Granularity::Grapheme);
        let rules = match granularity {
            Granularity::Grapheme => Rules::Grapheme,
            Granularity::Word => {
                let mut options = WordBreakOptions::default();
                options.content_locale = Some(locale.id());
                Rules::Word(WordSegmenter::try_new_dictionary(options).required(vm, "these words")?.into())
            }
            Granularity::Sentence => {
                let mut options = SentenceBreakOptions::default();
                options.content_locale = Some(locale.id());
                Rules::Sentence(SentenceSegmenter::try_new(options).required(vm, "these sentences")?.into())
            }
        };
        Ok(Segmenter { locale, granularity, rules })
    })
}

fn resolved_options(vm: &Vm, args: &Args<'_>) -> JsResult {
    let segmenter = service::this::<Segmenter>(vm, args)?;
    Fields::new(vm).put("locale", segmenter.locale.tag()).put("granularity", segmenter.granularity).finish()
}

/// Intl.Segmenter.prototype.segment ( string )
fn segment(vm: &Vm, args: &Args<'_>) -> JsResult {
    let segmenter = service::this::<Segmenter>(vm, args)?;
    let prototype = vm.intrinsic(Intrinsic::IntlSegmentsPrototype);
    let string = Field::new(args.get(0).to_js_string(vm)?);
    Ok(Instance::new(vm, prototype, Segments { segmenter, string, boundaries: RefCell::default() }).into())
}

/// %IntlSegmentsPrototype%.containing ( index )
fn containing(vm: &Vm, args: &Args<'_>) -> JsResult {
    let segments = args.this_instance::<Segments>(vm)?;
    let index = args.get(0).to_integer(vm)?;
    if index < 0.0 || index >= segments.string.get().len() as f64 {
        return Ok(Value::UNDEFINED);
    }
    let is_before = |boundary: &Boundary| boundary.end <= index as u32;
    let needs_more = || segments.boundaries.borrow().last().is_none_or(is_before);
    while needs_more() && segments.find_more(vm) {}
    let number = segments.boundaries.borrow().partition_point(is_before);
    Ok(segments.segment_data(vm, number).unwrap_or(Value::UNDEFINED))
}

/// %IntlSegmentsPrototype% \[ %Symbol.iterator% ] ( )
fn iterate(vm: &Vm, args: &Args<'_>) -> JsResult {
    let prototype = vm.intrinsic(Intrinsic::IntlSegmentIteratorPrototype);
    let segments = Field::new(args.this_instance::<Segments>(vm)?);
    Ok(Instance::new(vm, prototype, SegmentIterator { segments, count: Cell::new(0) }).into())
}

/// %IntlSegmentIteratorPrototype%.next ( )
fn next(vm: &Vm, args: &Args<'_>) -> JsResult {
    let iterator = args.this_instance::<SegmentIterator>(vm)?;
    let data = iterator.segments.get().segment_data(vm, iterator.count.get());
    iterator.count.set(iterator.count.get() + usize::from(data.is_some()));
    Ok(vm.iterator_result(data.unwrap_or(Value::UNDEFINED), data.is_none()))
}
