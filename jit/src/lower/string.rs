//! Reading, comparing and making strings in line. It relies on the invariants of short strings: they are flat, as
//! narrow as they can be, and padded with zeros to a whole word.

use upshift_vm::{Header, JsString, Kind, ShapeId, ValueArray};

use super::Lowering;
use super::condition::Ends;
use crate::helpers::Helper;
use crate::ir::{NodeId, Op, Type, Width};
use crate::machine::{Address, BinaryOp, Condition, Label, MachineType, Temp, Test, UnaryOp};

impl Lowering<'_> {
    pub(super) fn char_code_at(&mut self, string: NodeId, index: NodeId) -> Temp {
        let string = self.tagged(string);
        let index = self.int(index);
        let done = self.m.join_label([MachineType::Int32]);
        let pair = self.m.label();
        let is_pair = self.test_kind(Test::AboveOrEqual, string, Kind::SliceString);
        self.m.jump_if(is_pair, pair);
        let unit = self.flat_char_code_at(string, index);
        self.m.jump_with(done, &[unit]);

        self.m.bind(pair);
        let [base, index] = self.place_in_base(string, index);
        let unit = self.flat_char_code_at(base, index);
        self.m.jump_with(done, &[unit]);
        self.m.bind_join(done)
    }

    /// The flat string under a slice or a rope, and the index there.
    fn place_in_base(&mut self, pair: Temp, index: Temp) -> [Temp; 2] {
        let is_rope = self.test_kind(Test::Equal, pair, Kind::RopeString);
        self.rarely(is_rope, |l, _| _ = l.call_rare(Helper::Flatten, &[pair]));
        let [base, start] = self.parts_of_slice(pair);
        [base, self.m.binary(BinaryOp::Add, start, index)]
    }

    fn parts_of_slice(&mut self, slice: Temp) -> [Temp; 2] {
        let base = self.m.load_word(slice, JsString::DATA_OFFSET);
        [base, self.m.load(Width::I32, Address::new(slice, JsString::DATA_OFFSET + 8))]
    }

    fn flat_char_code_at(&mut self, string: Temp, index: Temp) -> Temp {
        let is_latin1 = self.test_kind(Test::Equal, string, Kind::Latin1String);
        let unit = |width| move |l: &mut Self| l.m.load(width, characters(string).indexed(index, width));
        self.usually(is_latin1, MachineType::Int32, unit(Width::U8), unit(Width::U16))
    }

    pub(super) fn char_string(&mut self, table: NodeId, code: NodeId, may_be_pair: bool) -> Temp {
        let code = self.int(code);
        let is_in_table = self.m.test(Test::Below, code, 256);
        let cached = |l: &mut Self| {
            let table = l.tagged(table);
            l.m.load(Width::Word, Address::new(table, ValueArray::DATA_OFFSET).indexed(code, Width::Word))
        };
        self.usually(is_in_table, MachineType::Word, cached, |l| l.wide_char_string(code, may_be_pair))
    }

    fn wide_char_string(&mut self, code: Temp, may_be_pair: bool) -> Temp {
        const SIZE: usize = JsString::DATA_OFFSET + 8;
        let done = self.m.join_label([MachineType::Word]);
        let refill = self.m.cold_label();
        let mut length = self.m.int32(1);
        let mut units = code;
        if may_be_pair {
            let high = self.m.with_constant(BinaryOp::Shr, code, 10);
            let low = self.m.with_constant(BinaryOp::And, code, 0x3ff);
            let low = self.m.with_constant(BinaryOp::Shl, low, 16);
            let both = self.m.binary(BinaryOp::Or, high, low);
            let pair = self.m.with_constant(BinaryOp::Add, both, 0xdc00_0000 + 0xd800 - (0x10000 >> 10));
            let is_pair = self.m.test(Test::Above, code, 0xffff);
            let two = self.m.int32(2);
            length = self.m.select(is_pair, two, length);
            units = self.m.select(is_pair, pair, code);
        }
        let pointer = self.young_pointer();
        let string = self.take_memory(pointer, SIZE, refill);
        let header = self.m.word(Header::young_data_bits(ShapeId::STRING.0, Kind::Utf16String as u8, SIZE));
        let bits = self.m.int32(JsString::WIDE as i32);
        let units = self.m.unary(UnaryOp::ZeroExtend, units);
        self.m.store_word(header, string, 0);
        self.m.store(Width::I32, length, Address::new(string, JsString::LENGTH_OFFSET));
        self.m.store(Width::I32, bits, Address::new(string, JsString::BITS_OFFSET));
        self.m.store(Width::Word, units, characters(string));
        self.m.jump_with(done, &[string]);

        self.m.bind(refill);
        let code = self.m.unary(UnaryOp::ZeroExtend, code);
        let string = self.call_rare(Helper::WideCharString, &[code]);
        self.m.jump_with(done, &[string]);
        self.m.bind_join(done)
    }

    pub(super) fn first_characters(&mut self, string: NodeId) -> Temp {
        let string = self.tagged(string);
        let word = self.m.load(Width::Word, characters(string));
        self.m.unary(UnaryOp::SwapBytes, word)
    }

    /// The bytes of the two constants that hold a `ShortText`.
    fn block_of_text(&self, words: &[NodeId]) -> Vec<u8> {
        let bytes = |&word: &NodeId| match self.graph[word].op {
            Op::WordConstant(word) => word.to_le_bytes(),
            _ => unreachable!("the text is a constant"),
        };
        words.iter().flat_map(bytes).collect()
    }

    pub(super) fn jump_on_short_text(&mut self, inputs: &[NodeId], length: usize, ends: Ends) {
        let value = self.tagged(inputs[0]);
        if !self.graph[inputs[0]].ty.is(Type::CELL) {
            let is_cell = self.is_cell(value);
            self.m.jump_if(!is_cell, ends.no);
        }
        // Any cell is large enough for this load, and most strings fail here already.
        let has_other_length =
            self.m.test_field(Test::NotEqual, Width::I32, value, JsString::LENGTH_OFFSET, length as i64);
        self.m.jump_if(has_other_length, ends.no);
        let is_other = self.test_kind(Test::NotEqual, value, Kind::Latin1String);
        self.m.jump_if(is_other, ends.no);
        let block = self.block_of_text(&inputs[1..]);
        let same = self.has_bytes(characters(value), &block[..length.max(1).next_power_of_two()], ends);
        self.finish(Some(same), ends);
    }

    pub(super) fn jump_on_text_at(&mut self, inputs: &[NodeId], length: usize, ends: Ends) {
        let string = self.tagged(inputs[0]);
        let index = self.int(inputs[1]);
        let narrow = &self.block_of_text(&inputs[2..])[..length];
        let wide: Vec<u8> = narrow.iter().flat_map(|&unit| u16::from(unit).to_le_bytes()).collect();
        let pair = self.m.label();
        let flat = self.m.join_label([MachineType::Word, MachineType::Int32]);
        let is_pair = self.test_kind(Test::AboveOrEqual, string, Kind::SliceString);
        self.m.jump_if(is_pair, pair);
        self.m.jump_with(flat, &[string, index]);
        self.m.bind(pair);
        let place = self.place_in_base(string, index);
        self.m.jump_with(flat, &place);

        self.m.bind(flat);
        let [base, index] = [0, 1].map(|nth| self.m.function.params(flat)[nth]);
        let in_wide = self.m.cold_label();
        let is_wide = self.test_kind(Test::NotEqual, base, Kind::Latin1String);
        self.m.jump_if(is_wide, in_wide);
        let same = self.has_bytes(characters(base).indexed(index, Width::U8), narrow, ends);
        self.decide(same, ends);
        self.m.bind(in_wide);
        let same = self.has_bytes(characters(base).indexed(index, Width::U16), &wide, ends);
        self.finish(Some(same), ends);
    }

    /// Compares memory with some bytes, in the widest loads that fit; the last may overlap. The last test is the result.
    fn has_bytes(&mut self, start: Address, bytes: &[u8], ends: Ends) -> Condition {
        let width = [Width::U8, Width::U16, Width::I32, Width::Word][bytes.len().ilog2().min(3) as usize];
        let size = width.bytes() as usize;
        let test_at = |l: &mut Self, offset: usize| {
            let actual = l.m.load(width, Address { offset: start.offset + offset as i32, ..start });
            let expected = bytes[offset..offset + size].iter().rfold(0, |word, &byte| word << 8 | i64::from(byte));
            l.m.test(Test::Equal, actual, expected)
        };
        let last = bytes.len() - size;
        for offset in (0..last).step_by(size) {
            let same = test_at(self, offset);
            self.m.jump_if(!same, ends.no);
        }
        test_at(self, last)
    }

    /// For two strings at different addresses. Those that it cannot decide go to `unknown`, or on. It spends more
    /// code on them if strings `are_expected`.
    pub(super) fn tell_strings_apart(&mut self, strings: [Temp; 2], are_expected: bool, ends: Ends, unknown: Label) {
        let bits = strings.map(|string| self.m.load(Width::I32, Address::new(string, JsString::BITS_OFFSET)));
        let common = self.m.binary(BinaryOp::And, bits[0], bits[1]);
        let are_interned = self.m.test(Test::AnyBits, common, JsString::INTERNED.into());
        self.m.jump_if(are_interned, ends.no);
        let length = self.m.load(Width::I32, Address::new(strings[1], JsString::LENGTH_OFFSET));
        let field = Some((Width::I32, JsString::LENGTH_OFFSET as i32));
        self.m.jump_if(Condition { test: Test::NotEqual, left: strings[0], right: length, field }, ends.no);
        let longer = self.m.cold_label();
        for string in strings {
            let is_other = self.test_kind(Test::NotEqual, string, Kind::Latin1String);
            self.m.jump_if(is_other, if are_expected { longer } else { unknown });
        }
        let [left, right] = strings.map(|string| self.m.load(Width::Word, characters(string)));
        self.m.jump_if(Condition::new(Test::NotEqual, left, right), ends.no);
        if !are_expected {
            return;
        }
        let is_one_word = self.m.test(Test::BelowOrEqual, length, 8);
        self.m.jump_if(is_one_word, ends.yes);
        self.m.bind(longer);
        let either = self.m.binary(BinaryOp::Or, bits[0], bits[1]);
        let is_wide = self.m.test(Test::AnyBits, either, JsString::WIDE.into());
        self.m.jump_if(is_wide, unknown);
        let starts = strings.map(|string| self.start_of_latin1(string, unknown));
        self.compare_words(starts, length, ends);
    }

    /// An address from which the characters lie as they do in a flat string. It must not outlive a safepoint.
    fn start_of_latin1(&mut self, string: Temp, rope: Label) -> Temp {
        let is_flat = self.test_kind(Test::Equal, string, Kind::Latin1String);
        self.either(
            is_flat,
            MachineType::Word,
            |_| string,
            |l| {
                let is_rope = l.test_kind(Test::Equal, string, Kind::RopeString);
                l.m.jump_if(is_rope, rope);
                let [base, start] = l.parts_of_slice(string);
                let start = l.m.unary(UnaryOp::ZeroExtend, start);
                l.m.binary(BinaryOp::Add, base, start)
            },
        )
    }

    /// `length` is more than a word. It goes from the end, since long strings that differ often begin alike.
    fn compare_words(&mut self, starts: [Temp; 2], length: Temp, ends: Ends) {
        let step = self.m.loop_label([MachineType::Int32]);
        self.m.jump_with(step, &[length]);
        let end = self.m.bind_join(step);
        let before = |start| Address::new(start, JsString::DATA_OFFSET - 8).indexed(end, Width::U8);
        let [left, right] = starts.map(|start| self.m.load(Width::Word, before(start)));
        self.m.jump_if(Condition::new(Test::NotEqual, left, right), ends.no);
        let end = self.m.with_constant(BinaryOp::Sub, end, 8);
        let first_word = self.m.label();
        let is_done = self.m.test(Test::LessOrEqual, end, 8);
        self.m.jump_if(is_done, first_word);
        self.m.jump_with(step, &[end]);
        self.m.bind(first_word);
        let [left, right] = starts.map(|start| self.m.load(Width::Word, characters(start)));
        self.decide(Condition::new(Test::Equal, left, right), ends);
    }
}

fn characters(flat: Temp) -> Address {
    Address::new(flat, JsString::DATA_OFFSET)
}
