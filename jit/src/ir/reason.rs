//! Why optimized code leaves.

macro_rules! reasons {
    ($($name:ident => $text:literal,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Reason {
            $(#[doc = $text] $name,)*
        }

        impl Reason {
            pub fn text(self) -> &'static str {
                [$($text),*][self as usize]
            }
        }
    };
}

reasons! {
    NeverRun => "this code had never run",
    WrongType => "wrong type",
    NotInt32 => "not an int32",
    Overflow => "int32 overflow",
    Inexact => "the result is not an int32",
    BigIntSize => "a BigInt outside the range that had been seen",
    WrongShape => "wrong shape",
    WrongKey => "wrong property key",
    WrongElementsKind => "wrong elements kind",
    OutOfBounds => "out of bounds",
    Hole => "a missing element",
    WrongCallTarget => "wrong call target",
    Uninitialized => "an uninitialized variable",
    Proxy => "a proxy in the prototype chain",
    Declined => "a quick path does not apply",
    Hoisted => "a check that was moved out of this loop",
    AfterCall => "an exception for a handler that had never run",
    Climb => "a higher tier has code for this loop",
    Forced => "forced by --deopt-every-n-times",
}
