//! Operations on strings.
//!
//! The string of one character is a node of its own, so a comparison of it, its code or its length can use the code that
//! it was made from. It is then often needed by nothing but exits.

use upshift_vm::ic::Operands;
use upshift_vm::{CommonShape, Instance, JsString, Kind, Known, Protector, ShortText, StringIterator, Tier, Value};

use crate::build::Builder;
use crate::build::known::Derivation;
use crate::helpers::Helper;
use crate::ir::{Access, Class, Compare, IntOp, NodeId, Op, Reason, Type, Width};

const FIRST_SURROGATE: u16 = 0xd800;
const FIRST_TRAIL_SURROGATE: u16 = 0xdc00;
/// A call with more arguments is left to the builtin.
const MAX_CONCATENATED: usize = 4;

/// What a string of one character was made from.
#[derive(Clone, Copy)]
struct Character {
    code: NodeId,
    may_be_pair: bool,
}

impl Builder<'_> {
    fn character_of(&mut self, string: NodeId) -> Option<Character> {
        if let Op::CharString { may_be_pair } = self.graph[string].op {
            return Some(Character { code: self.graph[string].inputs[1], may_be_pair });
        }
        let unit = self.known(string)?.as_string().filter(|string| string.len() == 1)?.char_at(self.vm, 0)?;
        Some(Character { code: self.int(unit.into()), may_be_pair: false })
    }

    /// A constant string, and the inputs that hold it.
    fn short_text_of(&mut self, string: NodeId) -> Option<(u8, [NodeId; 2])> {
        let text: ShortText = self.known(string)?.as_string()?.as_short()?;
        Some((text.length() as u8, text.words().map(|word| self.word(word as usize))))
    }

    pub fn on_int(&mut self, op: IntOp, left: NodeId, right: i32) -> NodeId {
        let right = self.int(right);
        self.emit(Op::Int(op), &[left, right])
    }

    pub fn string_length(&mut self, string: NodeId) -> NodeId {
        if let Some(known) = self.known(string).and_then(Value::as_string) {
            return self.int(known.len() as i32);
        }
        match self.character_of(string) {
            None => self.load_int(Access::STRING_LENGTH, string),
            Some(Character { may_be_pair: false, .. }) => self.int(1),
            Some(Character { code, .. }) => {
                // The sum has a 2 in its highest place if the code is above 0xffff, and otherwise a 1.
                let sum = self.on_int(IntOp::Add, code, 0x1f_0000);
                self.on_int(IntOp::Shr, sum, 20)
            }
        }
    }

    /// `string[index]`
    pub fn string_element(&mut self, string: NodeId, index: NodeId, may_miss: bool) -> NodeId {
        let inside = |b: &mut Self| {
            let unit = b.char_code_at(string, index);
            b.char_string(unit)
        };
        let outside = |b: &mut Self| {
            b.require_not_negative(index, Reason::OutOfBounds);
            b.undefined()
        };
        if may_miss && self.assume_protector(Protector::NoStringElements) {
            self.attempt(inside, outside)
        } else {
            inside(self)
        }
    }

    fn char_code_at(&mut self, string: NodeId, index: NodeId) -> NodeId {
        self.require_in_string(string, index);
        self.unit_at(string, index)
    }

    fn require_in_string(&mut self, string: NodeId, index: NodeId) {
        let length = self.string_length(string);
        self.require_ints(index, Compare::Below, length, Reason::OutOfBounds);
    }

    /// `index` is in bounds.
    fn unit_at(&mut self, string: NodeId, index: NodeId) -> NodeId {
        if let Some(Character { code, may_be_pair: false }) = self.character_of(string) {
            return code;
        }
        let Some(known) = self.known(string).and_then(Value::as_string).filter(|known| known.flat_text().is_some())
        else {
            return self.emit(Op::CharCodeAt, &[string, index]);
        };
        let (base, start) = known.base(self.vm);
        let width = if base.is_wide() { Width::U16 } else { Width::U8 };
        let units = Access::new(JsString::DATA_OFFSET + start * width.bytes() as usize, width, Class::IMMUTABLE);
        let base = self.constant(base);
        self.emit(Op::Load(units), &[base, index])
    }

    /// Likewise.
    fn code_point_at(&mut self, string: NodeId, index: NodeId) -> NodeId {
        if let Some(character) = self.character_of(string).filter(|_| self.graph.as_int(index) == Some(0)) {
            return character.code;
        }
        let require_surrogate = |b: &mut Self, unit: NodeId, first: u16| {
            let bits = b.on_int(IntOp::Sub, unit, first.into());
            let count = b.int(0x400);
            b.require_ints(bits, Compare::Below, count, Reason::Declined);
            bits
        };
        let unit = self.unit_at(string, index);
        let pair = |b: &mut Self| {
            let high = require_surrogate(b, unit, FIRST_SURROGATE);
            let next = b.on_int(IntOp::Add, index, 1);
            let trail = b.char_code_at(string, next);
            let low = require_surrogate(b, trail, FIRST_TRAIL_SURROGATE);
            let high = b.on_int(IntOp::Shl, high, 10);
            let both = b.emit(Op::Int(IntOp::Or), &[high, low]);
            b.on_int(IntOp::Add, both, 0x10000)
        };
        let first_surrogate = self.int(FIRST_SURROGATE.into());
        let is_plain = self.emit(Op::IntCompare(Compare::Less), &[unit, first_surrogate]);
        self.choose(is_plain, |_| unit, |b| b.attempt(pair, |_| unit))
    }

    /// The string of one code unit.
    fn char_string(&mut self, unit: NodeId) -> NodeId {
        self.string_of(Character { code: unit, may_be_pair: false })
    }

    fn string_of(&mut self, Character { code, may_be_pair }: Character) -> NodeId {
        let table = self.constant(self.vm.character_strings());
        self.emit(Op::CharString { may_be_pair }, &[table, code])
    }

    pub fn string_of_code_point(&mut self, code: NodeId) -> NodeId {
        let code = self.require_int32(code);
        let last = self.int(char::MAX as i32);
        self.require_ints(code, Compare::BelowOrEqual, last, Reason::OutOfBounds);
        self.string_of(Character { code, may_be_pair: true })
    }

    /// `at`, `charAt`, `charCodeAt` or `codePointAt`. The first guess is that the index is in bounds.
    pub fn read_string(&mut self, method: Known, string: NodeId, index: Option<NodeId>) -> NodeId {
        self.require_type(string, Type::STRING);
        let zero = self.int(0);
        let mut index = self.require_int32(index.unwrap_or(zero));
        if method == Known::StringAt {
            let length = self.string_length(string);
            index = self.counted_from_either_end(index, length);
        }
        let inside = |b: &mut Self| {
            b.require_in_string(string, index);
            if method == Known::StringCodePointAt {
                return b.code_point_at(string, index);
            }
            let unit = b.unit_at(string, index);
            if method == Known::StringCharCodeAt { unit } else { b.char_string(unit) }
        };
        let outside = |b: &mut Self| match method {
            Known::StringCharAt => b.constant(b.vm.empty_string()),
            Known::StringCharCodeAt => b.constant(Value::NAN),
            _ => b.undefined(),
        };
        if self.has_exited_in_any_tier() { self.attempt(inside, outside) } else { inside(self) }
    }

    /// The top tier need not learn again what the quick one has.
    pub fn has_exited_in_any_tier(&self) -> bool {
        self.exits() > 0 || self.body().exits.borrow().contains_key(&(self.frame().offset, Tier::Maglev))
    }

    /// `startsWith` or `endsWith`. `None`, with nothing emitted, unless the needle is a short constant.
    pub fn has_affix(&mut self, string: NodeId, arguments: &[NodeId], at_end: bool) -> Option<NodeId> {
        let (count, [first, second]) = self.short_text_of(*arguments.first()?).filter(|&(count, _)| count > 0)?;
        self.require_type(string, Type::STRING);
        let length = self.string_length(string);
        let mut position = if at_end { length } else { self.int(0) };
        if let Some(&given) = arguments.get(1) {
            let given = self.require_int32(given);
            let given = self.on_int(IntOp::Max, given, 0);
            position = self.emit(Op::Int(IntOp::Min), &[given, length]);
        }
        let start = if at_end { self.on_int(IntOp::Sub, position, count.into()) } else { position };
        let room = if at_end { position } else { self.emit(Op::Int(IntOp::Sub), &[length, position]) };
        let needed = self.int(count.into());
        let fits = self.emit(Op::IntCompare(Compare::LessOrEqual), &[needed, room]);
        let compare = |b: &mut Self| b.emit(Op::HasShortText { length: count }, &[string, start, first, second]);
        Some(self.choose(fits, compare, |b| b.graph.boolean(false)))
    }

    /// `slice`, `substring` or `substr`. The bounds are worked out here, where they are often constants.
    pub fn string_part(&mut self, method: Known, string: NodeId, arguments: &[NodeId]) -> NodeId {
        self.require_type(string, Type::STRING);
        let length = self.string_length(string);
        let zero = self.int(0);
        let [first, second] = [(0, zero), (1, length)].map(|(nth, default)| match arguments.get(nth) {
            Some(&given) if self.ty(given) != Type::UNDEFINED => self.require_int32(given),
            _ => default,
        });
        let clamp = |b: &mut Self, position: NodeId, least: NodeId, most: NodeId| {
            let position = b.emit(Op::Int(IntOp::Max), &[position, least]);
            b.emit(Op::Int(IntOp::Min), &[position, most])
        };
        let [start, count] = if matches!(method, Known::StringSubstring(_)) {
            let ends = [first, second].map(|position| clamp(self, position, zero, length));
            let [start, end] = [IntOp::Min, IntOp::Max].map(|op| self.emit(Op::Int(op), &ends));
            [start, self.emit(Op::Int(IntOp::Sub), &[end, start])]
        } else {
            let start = self.counted_from_either_end(first, length);
            let start = clamp(self, start, zero, length);
            let count = if matches!(method, Known::StringSubstr(_)) {
                let rest = self.emit(Op::Int(IntOp::Sub), &[length, start]);
                clamp(self, second, zero, rest)
            } else {
                let end = self.counted_from_either_end(second, length);
                let end = clamp(self, end, start, length);
                self.emit(Op::Int(IntOp::Sub), &[end, start])
            };
            [start, count]
        };
        let part = self.helper(Helper::Substring, &[string, start, count]);
        self.learn_length(part, count);
        part
    }

    /// A negative position counts from the end.
    fn counted_from_either_end(&mut self, position: NodeId, length: NodeId) -> NodeId {
        if position == length || self.graph.as_int(position).is_some_and(|position| position >= 0) {
            return position;
        }
        let sign = self.on_int(IntOp::Sar, position, 31);
        let from_end = self.emit(Op::Int(IntOp::And), &[length, sign]);
        self.emit(Op::Int(IntOp::Add), &[position, from_end])
    }

    pub fn learn_length(&mut self, string: NodeId, length: NodeId) {
        self.learn(|known| known.learn_derived(Derivation::Load(Access::STRING_LENGTH), string, length));
    }

    /// `String.fromCharCode`
    pub fn string_of_units(&mut self, codes: &[NodeId]) -> Option<NodeId> {
        let characters = codes.iter().take_while(|_| codes.len() <= MAX_CONCATENATED).map(|&code| {
            let code = self.truncated_operand(code, Operands::NUMBER);
            let unit = self.on_int(IntOp::And, code, 0xffff);
            self.char_string(unit)
        });
        let characters: Vec<_> = characters.collect();
        characters.into_iter().reduce(|so_far, next| self.concatenate(so_far, next, Operands::STRING))
    }

    /// `concat`, as compilers write for a template.
    pub fn concatenate_all(&mut self, string: NodeId, arguments: &[NodeId]) -> Option<NodeId> {
        (arguments.len() <= MAX_CONCATENATED).then(|| {
            self.require_type(string, Type::STRING);
            arguments
                .iter()
                .fold(string, |so_far, &next| self.concatenate(so_far, next, Operands::STRING | Operands::NUMBER))
        })
    }

    /// `===`, of operands that are known to have the type `ty`.
    pub fn strictly_equals(&mut self, operands: [NodeId; 2], ty: Type) -> NodeId {
        let [left, right] = operands;
        if let [Some(left), Some(right)] = operands.map(|operand| self.known(operand).and_then(Value::as_string)) {
            return self.graph.boolean(left.equals(self.vm, right));
        }
        if let [Some(left), Some(right)] = operands.map(|operand| self.character_of(operand)) {
            return self.emit(Op::IntCompare(Compare::Equal), &[left.code, right.code]);
        }
        for [value, constant] in [[left, right], [right, left]] {
            if let Some((length, [first, second])) = self.short_text_of(constant) {
                return self.emit(Op::IsShortText { length }, &[value, first, second]);
            }
        }
        self.emit(Op::StrictEquals(ty, ty), &operands)
    }

    pub fn compare_strings(&mut self, compare: Compare, operands: [NodeId; 2]) -> NodeId {
        let operands = operands.map(|operand| {
            self.require_type(operand, Type::STRING);
            self.emit_typed(Op::Refine, &[operand], Type::STRING)
        });
        if compare == Compare::Equal {
            return self.strictly_equals(operands, Type::STRING);
        }
        let characters = operands.map(|operand| self.character_of(operand));
        if let [Some(left), Some(right)] = characters {
            // Code points and code units are in the same order below the surrogates.
            let is_low =
                |other: Character| self.graph.as_int(other.code).is_some_and(|code| code < FIRST_SURROGATE.into());
            if !left.may_be_pair && !right.may_be_pair || is_low(left) || is_low(right) {
                return self.emit(Op::IntCompare(compare), &[left.code, right.code]);
            }
        }
        // As in `c >= "0"`, where the other is most likely one character too.
        let as_characters = |b: &mut Self| {
            let units = operands.map(|operand| {
                let length = b.string_length(operand);
                let zero = b.int(0);
                let one = b.int(1);
                b.require_ints(length, Compare::Equal, one, Reason::OutOfBounds);
                b.unit_at(operand, zero)
            });
            b.emit(Op::IntCompare(compare), &units)
        };
        let by_first_words = |b: &mut Self| {
            let words = operands.map(|operand| {
                b.require_kind(operand, Kind::Latin1String);
                b.emit(Op::FirstCharacters, &[operand])
            });
            let are_same = b.emit(Op::WordCompare(Compare::Equal), &words);
            b.require_that(are_same, false, Reason::Declined);
            b.emit(Op::WordCompare(Compare::Below), &words)
        };
        let in_general = |b: &mut Self| {
            let order = b.helper(Helper::CompareStrings, &operands);
            let zero = b.int(0);
            b.emit(Op::IntCompare(compare), &[order, zero])
        };
        match characters {
            [None, None] => self.attempt(by_first_words, in_general),
            _ => self.attempt(as_characters, in_general),
        }
    }

    pub fn create_string_iterator(&mut self, string: NodeId) -> NodeId {
        self.require_type(string, Type::STRING);
        let string = self.emit_typed(Op::Refine, &[string], Type::STRING);
        let shape = self.body().owner.realm.common_shape(self.vm, CommonShape::StringIterator);
        let fields = [self.word(Instance::<StringIterator>::payload_word()), string, self.int(0)];
        self.allocate_object(shape, &[], &fields)
    }

    pub fn step_through_string(&mut self, iterator: NodeId) -> NodeId {
        const STRING: Access = Access::new(StringIterator::STRING_OFFSET, Width::Tagged, Class::IMMUTABLE);
        const POSITION: Access = Access::new(StringIterator::POSITION_OFFSET, Width::Tagged, Class::COLLECTION);
        self.require_kind(iterator, Kind::StringIterator);
        let string = self.load(STRING, iterator, Type::STRING);
        let position = self.load(POSITION, iterator, Type::INT32);
        let length = self.string_length(string);
        let has_more = self.emit(Op::IntCompare(Compare::Less), &[position, length]);
        let ended = self.branch(has_more, true);
        let code = self.code_point_at(string, position);
        let value = self.string_of(Character { code, may_be_pair: true });
        let count = self.string_length(value);
        let after = self.emit(Op::Int(IntOp::Add), &[position, count]);
        self.store(POSITION, iterator, after);
        self.finish_step(value, ended)
    }
}
