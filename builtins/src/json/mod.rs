//! 25.5 The JSON Object

mod parse;
mod quote;
mod revive;
mod stringify;
mod template;

use crate::string::{TextOps, with_units};
use parse::Parser;
use upshift_vm::events::{Cost, Size};
use upshift_vm::{
    Args, Attributes, Base, Field, Gc, Instance, Intrinsic, IntrinsicSpec, JsResult, JsString, Kind, Layout, Member,
    Object, PropertyKey, Shape, Value, Vm, trace_fields,
};

pub static INTRINSICS: &[IntrinsicSpec] = &[IntrinsicSpec {
    id: Intrinsic::Json,
    base: Base::Object(Some(Intrinsic::ObjectPrototype)),
    members: &[
        Member::method("isRawJSON", 1, |_, args| Ok(args.get(0).as_instance::<RawJson>().is_some().into())),
        Member::method("parse", 2, json_parse).costs(Cost::steps(30).per(Size::Argument(0), 1.0)),
        Member::method("rawJSON", 1, raw_json),
        Member::method("stringify", 3, stringify::stringify).costs(Cost::steps(40).per(Size::Result, 1.2)),
        Member::string_tag("JSON"),
    ],
}];

/// 25.5.1.1 ParseJSON
pub fn parse(vm: &Vm, source: Gc<JsString>) -> JsResult {
    with_units!(source.text(vm), units => Parser::new(vm, units, &mut ()).parse())
}

/// 25.5.1 JSON.parse ( text \[ , reviver ] )
fn json_parse(vm: &Vm, args: &Args<'_>) -> JsResult {
    let source = args.get(0).to_js_string(vm)?;
    match args.get(1).as_function() {
        Some(reviver) => revive::parse_and_revive(vm, source, reviver),
        None => parse(vm, source),
    }
}

/// \[\[IsRawJSON]], with the text that its frozen property has.
struct RawJson(Field<Gc<JsString>>);
trace_fields!(RawJson { 0 });

/// JSON.rawJSON ( text )
fn raw_json(vm: &Vm, args: &Args<'_>) -> JsResult {
    let source = args.get(0).to_js_string(vm)?;
    let ends = [0, source.len().saturating_sub(1)].map(|index| source.text(vm).at(index));
    if ends.into_iter().flatten().any(parse::is_whitespace) || parse(vm, source)?.is_object() {
        return Err(vm.syntax_error("Invalid value for JSON.rawJSON"));
    }
    let shape = Shape::root(vm, None, Layout::of(Kind::Instance));
    let object = Instance::with_shape(vm, shape, RawJson(Field::new(source))).object();
    object.put(vm, vm.key("rawJSON"), source, Attributes::ENUMERABLE);
    object.ordinary_prevent_extensions(vm);
    Ok(object.into())
}

/// The object that holds the outermost value, under the empty key, for a reviver or a replacer.
fn root_holder(vm: &Vm, value: Value) -> Gc<Object> {
    let holder = Object::new(vm);
    holder.put(vm, PropertyKey::from_string(vm, vm.empty_string()), value, Attributes::DEFAULT);
    holder
}
