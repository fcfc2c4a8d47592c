//! The macro that derives the opcodes, decoders, encoder and printer from the table of bytecodes.

/// What a bytecode does with the accumulator.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AccumulatorUse {
    None,
    Read,
    Write,
    Update,
}

macro_rules! bytecodes {
    (@accumulator none) => { super::AccumulatorUse::None };
    (@accumulator read) => { super::AccumulatorUse::Read };
    (@accumulator write) => { super::AccumulatorUse::Write };
    (@accumulator update) => { super::AccumulatorUse::Update };
    ($($(#[doc = $doc:literal])* $name:ident { $($field:ident: $kind:ident),* } $accumulator:ident;)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[repr(u8)]
        pub enum Opcode {
            $($(#[doc = $doc])* $name,)*
        }

        impl Opcode {
            /// Every opcode, in the order of their numbers.
            pub const ALL: &[Opcode] = &[$(Opcode::$name),*];

            pub fn name(self) -> &'static str {
                [$(stringify!($name)),*][self as usize]
            }

            /// Its operands as its row has them, and its comment.
            pub fn description(self) -> (&'static [&'static str], &'static str) {
                match self {
                    $(Opcode::$name => (&[$(concat!(stringify!($field), ": ", stringify!($kind))),*], concat!($($doc),*)),)*
                }
            }

            #[inline]
            pub fn accumulator_use(self) -> super::AccumulatorUse {
                const USES: &[super::AccumulatorUse] = &[$(bytecodes!(@accumulator $accumulator)),*];
                USES[self as usize]
            }

            /// Whether an operand is a jump's target.
            #[inline]
            pub fn has_target(self) -> bool {
                const JUMPS: &[bool] = &[$(false $(|| <$kind as Operand>::IS_TARGET)*),*];
                JUMPS[self as usize]
            }

            /// The length of the opcode and its operands, without any prefix.
            #[inline]
            pub const fn size(self, width: usize) -> usize {
                const SCALED: &[u8] = &[$((0 $(+ <$kind as Operand>::SCALED)*) as u8),*];
                const FIXED: &[u8] = &[$((1 $(+ <$kind as Operand>::FIXED)*) as u8),*];
                SCALED[self as usize] as usize * width + FIXED[self as usize] as usize
            }
        }

        /// A bytecode with its operands. Jump targets are absolute offsets, or labels before encoding.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Instr<T = BytecodeOffset> {
            $($(#[doc = $doc])* $name { $($field: <$kind as Operand>::Value<T>),* },)*
        }

        impl<T> Instr<T> {
            #[inline]
            pub fn opcode(&self) -> Opcode {
                match self {
                    $(Instr::$name { .. } => Opcode::$name,)*
                }
            }

            /// Visits the operands that name registers.
            #[inline]
            pub fn visit_registers(&mut self, mut visit: impl FnMut(RegOperand<'_>)) {
                match self {
                    $(Instr::$name { $($field),* } => {
                        $(if let Some(operand) = <$kind as Operand>::registers::<T>($field) {
                            visit(operand);
                        })*
                    })*
                }
            }

            #[inline]
            pub fn target_mut(&mut self) -> Option<&mut T> {
                match self {
                    $(Instr::$name { $($field),* } => None $(.or(<$kind as Operand>::target::<T>($field)))*,)*
                }
            }

            /// The narrowest width that holds every operand but a jump's distance.
            pub(super) fn width(&self) -> usize {
                width_of(match self {
                    $(Instr::$name { $($field),* } => 0 $(| <$kind as Operand>::magnitude::<T>($field))*,)*
                })
            }

            pub(super) fn encode_operands(&self, width: usize, distance: u32, out: &mut Vec<u8>) {
                match self {
                    $(Instr::$name { $($field),* } => {
                        $(<$kind as Operand>::encode::<T>($field, width, distance, out);)*
                    })*
                }
            }
        }

        impl Instr {
            /// Decodes the bytecode whose opcode is at `start`.
            pub(super) fn decode(bytes: &[u8], start: usize, width: usize) -> Instr {
                let mut end = start + 1;
                let mut next = |size: usize| {
                    end += size;
                    &bytes[end - size..end]
                };
                match Opcode::ALL[usize::from(bytes[start])] {
                    $(Opcode::$name => Instr::$name {
                        $($field: <$kind as Operand>::decode(
                            next(<$kind as Operand>::SCALED * width + <$kind as Operand>::FIXED),
                            width,
                            start as u32,
                        )),*
                    },)*
                }
            }
        }

        impl<T: std::fmt::Display> std::fmt::Display for Instr<T> {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.write_str(self.opcode().name())?;
                let mut separator = " ";
                match self {
                    $(Instr::$name { $($field),* } => {
                        $(
                            f.write_str(std::mem::replace(&mut separator, ", "))?;
                            <$kind as Operand>::print::<T>($field, f)?;
                        )*
                    })*
                }
                Ok(())
            }
        }

        /// The dispatch loop's view: one struct for each bytecode, decoded without checks at a width `W` of 1, 2
        /// or 4. A jump target decodes to the address to go on at, and feedback to the address of its byte.
        pub mod raw {
            use super::*;

            /// Steps over the operand at `*at`.
            ///
            /// # Safety
            /// `*at` points to an operand of kind `K` that was encoded at width `W`.
            #[inline(always)]
            unsafe fn next<K: Operand, const W: usize>(at: &mut *const u8) -> K::Raw {
                // SAFETY: the operand is there, and the step ends at most just past it.
                unsafe {
                    let operand = K::load::<W>(*at);
                    *at = at.add(K::SCALED * W + K::FIXED);
                    operand
                }
            }

            $(
                $(#[doc = $doc])*
                #[derive(Clone, Copy)]
                pub struct $name {
                    $(pub $field: <$kind as Operand>::Raw),*
                }

                impl $name {
                    /// The length of the opcode and its operands, without any prefix.
                    #[inline(always)]
                    pub const fn size<const W: usize>() -> usize {
                        const { Opcode::$name.size(W) }
                    }

                    /// # Safety
                    /// `pc` points to this bytecode's opcode, after any prefix, and `W` is the prefix's width.
                    #[inline(always)]
                    pub unsafe fn decode<const W: usize>(pc: *const u8) -> Self {
                        // SAFETY: the operands follow the opcode, in the order of the table.
                        unsafe {
                            let _at = &mut pc.add(1);
                            $name { $($field: next::<$kind, W>(_at)),* }
                        }
                    }
                }
            )*
        }
    };
}

pub(super) use bytecodes;
