//! The functions that Cranelift calls where the processor has no instruction, such as rounding without SSE4.1.

use cranelift_codegen::ir::LibCall;

pub(crate) fn address(call: LibCall) -> Option<*const u8> {
    macro_rules! rounding {
        ($float:ident, $method:ident) => {{
            extern "C" fn round(x: $float) -> $float {
                x.$method()
            }
            round as *const u8
        }};
    }
    Some(match call {
        LibCall::CeilF32 => rounding!(f32, ceil),
        LibCall::CeilF64 => rounding!(f64, ceil),
        LibCall::FloorF32 => rounding!(f32, floor),
        LibCall::FloorF64 => rounding!(f64, floor),
        LibCall::TruncF32 => rounding!(f32, trunc),
        LibCall::TruncF64 => rounding!(f64, trunc),
        LibCall::NearestF32 => rounding!(f32, round_ties_even),
        LibCall::NearestF64 => rounding!(f64, round_ties_even),
        LibCall::Memcpy => libc::memcpy as *const u8,
        LibCall::Memmove => libc::memmove as *const u8,
        LibCall::Memset => libc::memset as *const u8,
        LibCall::Memcmp => libc::memcmp as *const u8,
        _ => return None,
    })
}
