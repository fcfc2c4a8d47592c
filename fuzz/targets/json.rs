//! `JSON.parse` accepts what `serde_json` does, and `JSON.stringify` gives the same data back.

#![no_main]

use serde_json::Value as Json;
use upshift_ignition::Ignition;
use upshift_tiering::{Tiering, policy};
use upshift_vm::events::Events;
use upshift_vm::flags::Flags;
use upshift_vm::{Gc, Host, Intrinsic, JsResult, Object, Vm};

struct NoHost;

impl Host for NoHost {
    fn now(&self, _: &Vm) -> f64 {
        0.0
    }

    fn track_rejection(&self, _: &Vm, _: Gc<Object>, _: bool) {}

    fn out_of_memory(&self, _: &Vm, _: upshift_vm::Shortage) -> ! {
        panic!("the heap is full")
    }
}

thread_local! {
    static ENGINE: &'static Vm = {
        let flags = Flags::default();
        let events = Events::new(&flags).expect("it opens no file");
        let tiering = Tiering::new(policy::built_in(&flags).expect("the default is built in"), None);
        Box::leak(Vm::new(flags, events, &upshift_builtins::LIBRARY, Box::new(Ignition::new(tiering, Default::default())), Box::new(NoHost)))
    };
}

fn round_trip(vm: &Vm, text: &str) -> JsResult<String> {
    let call =
        |name, argument| upshift_vm::Value::from(vm.intrinsic(Intrinsic::Json)).invoke(vm, vm.key(name), &[argument]);
    Ok(call("stringify", call("parse", vm.string(text).into())?)?.to_js_string(vm)?.to_string())
}

/// `serde_json` keeps integers exact, and JavaScript does not.
fn same(left: &Json, right: &Json) -> bool {
    match (left, right) {
        (Json::Array(a), Json::Array(b)) => a.len() == b.len() && a.iter().zip(b).all(|(a, b)| same(a, b)),
        (Json::Object(a), Json::Object(b)) => a.len() == b.len() && a.iter().all(|(key, a)| same(a, &right[key])),
        (Json::Number(a), Json::Number(b)) => a.as_f64() == b.as_f64(),
        _ => left == right,
    }
}

libfuzzer_sys::fuzz_target!(|text: &str| {
    let ours = ENGINE.with(|vm| round_trip(vm, text).map_err(|throw| vm.catch(throw)).ok());
    // Skipping a value checks only the grammar. Reading one also refuses lone surrogates, huge numbers and depth.
    assert_eq!(ours.is_some(), serde_json::from_str::<serde::de::IgnoredAny>(text).is_ok());
    if let (Some(ours), Ok(theirs)) = (ours, serde_json::from_str(text)) {
        assert!(same(&serde_json::from_str(&ours).expect("it is JSON"), &theirs), "{ours}");
    }
});
