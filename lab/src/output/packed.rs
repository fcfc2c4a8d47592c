//! Data in a page. It is compressed, and as base64 none of it can be taken for markup. `unpack` in `common.js` reads it.

use maud::{Markup, PreEscaped, html};
use serde_json::Value as Json;
use zlib_rs::{DeflateConfig, ReturnCode, compress_bound, compress_slice};

pub fn packed(value: &Json) -> Markup {
    let text = value.to_string();
    let mut buffer = vec![0; compress_bound(text.len())];
    let (bytes, status) = compress_slice(&mut buffer, text.as_bytes(), DeflateConfig::default());
    assert_eq!(status, ReturnCode::Ok, "the buffer has room for any outcome");
    html! { script type="application/octet-stream" { (PreEscaped(base64_simd::STANDARD.encode_to_string(bytes))) } }
}
