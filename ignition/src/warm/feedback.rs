//! The feedback that a profile keeps: what native code had to exit to learn, and which sites ended megamorphic.
//!
//! Shapes and call targets are objects of one run, so they are gathered anew. What is restored only widens feedback, and goes
//! only where the function's own bytecode has a place for it.

use std::collections::BTreeMap;

use upshift_vm::Tier;
use upshift_vm::ic::SiteFlags;

use super::format::SavedFunction;
use crate::Body;
use crate::bytecode::{BytecodeOffset, Decoder, Opcode};

/// The offset of each operator, and that of the byte with the kinds of its operands, which is its last. Other feedback bytes are
/// left alone, since not all are guarded guesses.
fn operators(bytes: &[u8]) -> impl Iterator<Item = (u32, usize)> {
    use Opcode::*;
    let is_operator = |opcode| {
        let is_binary = matches!(opcode, Add | Sub | Mul | Div | Mod | Exp | BitOr | BitXor | BitAnd | Shl | Sar | Shr);
        let has_int = matches!(opcode, AddInt | SubInt | MulInt | BitOrInt | BitAndInt | ShlInt | SarInt | ShrInt);
        let is_ordering = matches!(opcode, TestLess | TestGreater | TestLessOrEqual | TestGreaterOrEqual);
        is_binary || has_int || is_ordering || matches!(opcode, Inc | Dec | Negate | TestEqual | TestStrictEqual)
    };
    let found = Decoder::new(bytes).filter(move |(_, instr, _)| is_operator(instr.opcode()));
    found.map(|(offset, _, next)| (offset.0, next.index() - 1))
}

pub fn save(body: &Body, saved: &mut SavedFunction) {
    let sites = (0..).zip(&body.property_sites);
    let is_megamorphic = |flags: SiteFlags| flags.contains(SiteFlags::MEGAMORPHIC);
    saved.megamorphic = sites.filter(|(_, site)| is_megamorphic(site.flags())).map(|(index, _)| index).collect();

    let mut exits = BTreeMap::<u32, [u8; 2]>::new();
    for (&(offset, tier), &count) in body.exits.borrow().iter() {
        exits.entry(offset.0).or_default()[tier as usize] = count;
    }
    if exits.is_empty() {
        return;
    }
    let bytes = &body.unit.code.bytes;
    // All of them, since the interpreter has gone on from each exit and widened those that follow.
    saved.operands =
        operators(bytes).map(|(offset, at)| (offset, bytes[at])).filter(|&(_, kinds)| kinds != 0).collect();
    saved.exits = exits.into_iter().map(|(offset, [maglev, turbofan])| (offset, maglev, turbofan)).collect();
}

pub fn restore_operands(saved: &SavedFunction, bytes: &mut [u8]) {
    if saved.operands.is_empty() {
        return;
    }
    let kinds: BTreeMap<u32, u8> = saved.operands.iter().copied().collect();
    let changes: Vec<_> = operators(bytes).filter_map(|(offset, at)| Some((at, *kinds.get(&offset)?))).collect();
    changes.into_iter().for_each(|(at, kinds)| bytes[at] |= kinds);
}

pub fn restore_sites(saved: &SavedFunction, body: &Body) {
    let sites = saved.megamorphic.iter().filter_map(|&index| body.property_sites.get(index as usize));
    sites.for_each(|site| site.expect_many_shapes());

    let mut exits = body.exits.borrow_mut();
    for &(offset, maglev, turbofan) in &saved.exits {
        exits.insert((BytecodeOffset(offset), Tier::Maglev), maglev);
        exits.insert((BytecodeOffset(offset), Tier::TurboFan), turbofan);
    }
}
