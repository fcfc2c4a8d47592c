//! Machine code as it grows, in two sections. Cold code is emitted where it branches off, while the allocator still knows
//! the registers there, but ends up behind all the hot code.

use std::ops::Range;

/// A place in the code that can be jumped to, perhaps before it is known.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Mark(u32);

#[derive(Clone, Copy, Default)]
struct Place {
    is_cold: bool,
    offset: u32,
}

/// An instruction that names a mark. `kind` is the emitter's own.
#[derive(Clone, Copy)]
struct Reference {
    place: Place,
    kind: u8,
    target: Option<Mark>,
}

#[derive(Default)]
struct Section {
    bytes: Vec<u8>,
    /// The bytes of a jump that may still be its last instruction, and the index of its reference.
    last_jump: Option<(Range<usize>, usize)>,
}

#[derive(Default)]
pub struct Buffer {
    current: Section,
    other: Section,
    is_cold: bool,
    marks: Vec<Place>,
    references: Vec<Reference>,
}

impl Buffer {
    pub fn with_capacity(bytes: usize) -> Buffer {
        let section = |bytes| Section { bytes: Vec::with_capacity(bytes), last_jump: None };
        Buffer {
            current: section(bytes),
            other: section(bytes / 3),
            marks: Vec::with_capacity(bytes / 24),
            references: Vec::with_capacity(bytes / 16),
            ..Buffer::default()
        }
    }

    #[inline]
    pub fn bytes(&mut self) -> &mut Vec<u8> {
        &mut self.current.bytes
    }

    pub fn is_cold(&self) -> bool {
        self.is_cold
    }

    /// Control must not be able to run off the end of the section that is left.
    pub fn switch_to(&mut self, is_cold: bool) {
        if std::mem::replace(&mut self.is_cold, is_cold) != is_cold {
            std::mem::swap(&mut self.current, &mut self.other);
        }
    }

    fn here(&self) -> Place {
        Place { is_cold: self.is_cold, offset: self.current.bytes.len() as u32 }
    }

    #[inline]
    pub fn new_mark(&mut self) -> Mark {
        self.marks.push(Place::default());
        Mark(self.marks.len() as u32 - 1)
    }

    /// A jump to here that has just been emitted is taken back.
    pub fn bind(&mut self, mark: Mark) {
        if let Some((jump, reference)) = self.current.last_jump.take()
            && jump.end == self.current.bytes.len()
            && self.references[reference].target.take_if(|target| *target == mark).is_some()
        {
            self.current.bytes.truncate(jump.start);
        }
        self.marks[mark.0 as usize] = self.here();
    }

    /// The bytes that come next name `target`.
    #[inline]
    pub fn refer(&mut self, kind: u8, target: Mark) {
        self.references.push(Reference { place: self.here(), kind, target: Some(target) });
    }

    /// The last `length` bytes, with the last reference, are a plain jump.
    pub fn note_jump(&mut self, length: usize) {
        let end = self.current.bytes.len();
        self.current.last_jump = Some((end - length..end, self.references.len() - 1));
    }

    /// Which section this is, and the offset in it.
    pub fn position(&self) -> (bool, u32) {
        (self.is_cold, self.here().offset)
    }

    /// Where the cold section will start.
    pub fn hot_length(&self) -> u32 {
        (if self.is_cold { &self.other } else { &self.current }).bytes.len() as u32
    }

    /// Joins the sections. `patch` gets the bytes from each reference on, its kind, and the distance to its target.
    pub fn finish(mut self, patch: impl Fn(&mut [u8], u8, i32) -> Result<(), String>) -> Result<Vec<u8>, String> {
        self.switch_to(false);
        let cold_start = self.hot_length();
        let offset = |place: Place| (place.offset + if place.is_cold { cold_start } else { 0 }) as i32;
        let mut bytes = self.current.bytes;
        bytes.extend_from_slice(&self.other.bytes);
        for Reference { place, kind, target } in self.references {
            if let Some(target) = target {
                patch(
                    &mut bytes[offset(place) as usize..],
                    kind,
                    offset(self.marks[target.0 as usize]) - offset(place),
                )?;
            }
        }
        Ok(bytes)
    }
}
