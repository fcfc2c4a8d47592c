//! B.2.2.2.1 CreateHTML

use super::this_string;
use upshift_vm::{Args, JsResult, StringBuilder, Vm};

/// The row of a method that wraps `this` in a tag.
macro_rules! html {
    ($name:literal, $tag:literal) => {
        Member::method($name, 0, |vm, args| html::create(vm, args, $tag, None))
    };
    ($name:literal, $tag:literal, $attribute:literal) => {
        Member::method($name, 1, |vm, args| html::create(vm, args, $tag, Some($attribute)))
    };
}
pub(super) use html;

pub(super) fn create(vm: &Vm, args: &Args<'_>, tag: &str, attribute: Option<&str>) -> JsResult {
    let content = this_string(vm, args)?;
    let mut text = StringBuilder::new();
    text.push_str(&format!("<{tag}"));
    if let Some(attribute) = attribute {
        text.push_str(&format!(" {attribute}=\""));
        for unit in args.get(0).to_js_string(vm)?.text(vm).units() {
            if unit == u16::from(b'"') { text.push_str("&quot;") } else { text.push_unit(unit) }
        }
        text.push_str("\"");
    }
    text.push_str(">");
    text.push(vm, content);
    text.push_str(&format!("</{tag}>"));
    Ok(text.finish(vm)?.into())
}
