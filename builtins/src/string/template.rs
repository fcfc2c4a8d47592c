//! The references in a replacement string, as 22.1.3.19.1 GetSubstitution reads them.

use super::TextOps;
use smallvec::SmallVec;
use upshift_vm::Text;

pub(super) const DOLLAR: Text<'static> = Text::Latin1(b"$");

#[derive(Clone, Copy)]
pub(super) enum Part {
    /// The template's own text, from a start to an end.
    Literal(u32, u32),
    Capture(u32),
    /// The group whose name lies there in the template.
    Named(u32, u32),
    /// The subject before the match.
    Before,
    After,
}

/// What a match has, which decides what is a reference.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct Referents {
    /// Including capture 0.
    pub captures: usize,
    pub has_groups: bool,
}

pub(super) type Parts = SmallVec<[Part; 8]>;

pub(super) fn parse(template: Text<'_>, referents: Referents, parts: &mut Parts) {
    parts.clear();
    let mut literal = 0;
    let mut position = 0;
    while position < template.len() {
        let Some((part, length)) = reference_at(template, position, referents) else {
            position += 1;
            continue;
        };
        if literal < position {
            parts.push(Part::Literal(literal as u32, position as u32));
        }
        parts.push(part);
        position += length;
        literal = position;
    }
    if literal < position {
        parts.push(Part::Literal(literal as u32, position as u32));
    }
}

/// With its length. A `$` that begins none stands for itself.
#[inline(always)]
fn reference_at(template: Text<'_>, dollar: usize, referents: Referents) -> Option<(Part, usize)> {
    let byte = |index| template.at(index).and_then(|unit| u8::try_from(unit).ok());
    if byte(dollar)? != b'$' {
        return None;
    }
    match byte(dollar + 1)? {
        b'$' => Some((Part::Literal(dollar as u32, dollar as u32 + 1), 2)),
        b'`' => Some((Part::Before, 2)),
        b'&' => Some((Part::Capture(0), 2)),
        b'\'' => Some((Part::After, 2)),
        first @ b'0'..=b'9' => {
            let first = usize::from(first - b'0');
            let second = byte(dollar + 2).filter(u8::is_ascii_digit);
            let both = second.map(|second| first * 10 + usize::from(second - b'0'));
            let (index, length) = both.filter(|&both| both < referents.captures).map_or((first, 2), |n| (n, 3));
            (1..referents.captures).contains(&index).then_some((Part::Capture(index as u32), length))
        }
        b'<' if referents.has_groups => {
            let close = template.find(Text::Latin1(b">"), dollar)?;
            Some((Part::Named(dollar as u32 + 2, close as u32), close + 1 - dollar))
        }
        _ => None,
    }
}
