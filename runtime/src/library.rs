//! The modules of `runtime/js`, each compiled when it is first required.
//!
//! A module is the body of a function of `exports`, `require`, `module` and `binding`. Its `require` gives other
//! modules of this table, and `binding(NAME)` a table of [`crate::bindings`]. Programs cannot name those in `internal/`.

use upshift_ignition::compile;
use upshift_vm::{
    Args, Attributes, Descriptor, Field, Function, Gc, JsResult, Name, Native, Object, Script, Trace, Tracer, Value,
    Vm, trace_fields,
};

use crate::bindings;

macro_rules! modules {
    ($($name:literal)*) => {
        const MODULES: &[(&str, &str)] = &[$(($name, include_str!(concat!("../js/", $name, ".js")))),*];
    };
}

modules! {
    "assert" "async_hooks" "buffer" "child_process" "cluster" "console" "crypto" "dgram" "diagnostics_channel" "dns" "events"
    "fs" "fs/promises" "http" "https" "module" "net" "os" "path" "path/win32" "perf_hooks" "process" "punycode"
    "querystring" "readline" "readline/promises" "stream" "stream/consumers" "stream/web" "string_decoder" "timers" "timers/promises" "tls" "tty" "url" "util"
    "util/types" "repl" "v8" "vm" "worker_threads" "zlib"

    "internal/abort" "internal/assertion-error" "internal/buffer-numbers" "internal/channel" "internal/clone" "internal/deadline"
    "internal/deep-equal" "internal/dns-resolver"
    "internal/dom-exception" "internal/encoding" "internal/encodings" "internal/errors" "internal/esm"
    "internal/event-target" "internal/format" "internal/frames" "internal/handle" "internal/inspect" "internal/key-object"
    "internal/glob" "internal/layout"
    "internal/legacy-url" "internal/lifecycle" "internal/main" "internal/parse-args" "internal/policy"
    "internal/port" "internal/resolve" "internal/signals" "internal/spawn" "internal/stdio"
    "internal/search-params" "internal/system-errors" "internal/table" "internal/url" "internal/worker"

    "internal/async-tracker" "internal/broadcast" "internal/channel-framing" "internal/exec-argv" "internal/given-code"
    "internal/loader/chain" "internal/loader/facade" "internal/loader/hooks" "internal/loader/lookups"
    "internal/loader/source-map" "internal/loader/source-maps" "internal/loader/thread" "internal/loader/typescript"
    "internal/perf/entries" "internal/perf/histogram" "internal/perf/loop" "internal/perf/observer"
    "internal/perf/resources" "internal/perf/timeline" "internal/perf/timerify" "internal/process/credentials"
    "internal/process/env" "internal/process/extras" "internal/process/usage" "internal/process/warnings"
    "internal/repl/command" "internal/repl/commands" "internal/repl/complete" "internal/repl/evaluate"
    "internal/repl/server" "internal/startup" "internal/thread-errors" "internal/v8/deserializer" "internal/v8/format"
    "internal/v8/serializer" "internal/vm/importers" "internal/vm/modules" "internal/vm/scripts"

    "internal/fs/copy" "internal/fs/entries" "internal/fs/inotify" "internal/fs/operations" "internal/fs/streams"
    "internal/fs/trees" "internal/fs/watch"
    "internal/http/agent" "internal/http/client" "internal/http/incoming" "internal/http/names" "internal/http/outgoing"
    "internal/http/parser" "internal/http/response" "internal/http/server" "internal/net/server" "internal/net/socket"
    "internal/http/connection" "internal/http/options" "internal/net/addresses" "internal/net/dial" "internal/net/listener"
    "internal/diagnostics/active" "internal/diagnostics/channel" "internal/diagnostics/tracing"
    "internal/test/assertions" "internal/test/call" "internal/test/command" "internal/test/context"
    "internal/test/definition" "internal/test/discovery" "internal/test/failure" "internal/test/file"
    "internal/test/group" "internal/test/harness" "internal/test/index" "internal/test/mock/timers"
    "internal/test/mock/tracker" "internal/test/outputs" "internal/test/reporters/dot" "internal/test/reporters/index"
    "internal/test/reporters/junit" "internal/test/reporters/spec" "internal/test/reporters/tap"
    "internal/test/reporters/words" "internal/test/root" "internal/test/run" "internal/test/selection"
    "internal/test/settings" "internal/test/snapshots" "internal/test/suite" "internal/test/test" "internal/test/wire"
    "internal/web/blob" "internal/web/cloning" "internal/web/fetch/body" "internal/web/fetch/download"
    "internal/web/fetch/exchange" "internal/web/fetch/fetch" "internal/web/fetch/form-data" "internal/web/fetch/headers"
    "internal/web/fetch/local" "internal/web/fetch/multipart" "internal/web/fetch/request" "internal/web/fetch/response"
    "internal/web/file-blob" "internal/web/idl" "internal/web/object-urls" "internal/web/streams/byte-controller"
    "internal/web/streams/byte-source" "internal/web/streams/compression" "internal/web/streams/default-source"
    "internal/web/streams/file" "internal/web/streams/from-node" "internal/web/streams/pipe"
    "internal/web/streams/queue" "internal/web/streams/readable" "internal/web/streams/readable-core"
    "internal/web/streams/readers" "internal/web/streams/source" "internal/web/streams/status"
    "internal/web/streams/strategies" "internal/web/streams/tee" "internal/web/streams/text"
    "internal/web/streams/to-node" "internal/web/streams/transform" "internal/web/streams/writable"
    "internal/web/streams/writable-core"
    "internal/http/head" "internal/loader/package-map" "internal/watch-mode" "internal/deprecations"
    "internal/process/binding" "internal/perf/collections" "internal/perf/network" "internal/v8/statistics"
    "internal/v8/gc-profiler" "internal/thread-messages" "internal/transfers" "internal/web/streams/transfer"
    "internal/fs/handle" "internal/web/navigator" "internal/web/socket/events" "internal/web/socket/frames"
    "internal/web/socket/client" "internal/tls/pkcs12" "internal/sea"
    "internal/tls/x509"
    "internal/addons"
    "internal/tls/authorities" "internal/tls/certificate" "internal/tls/ciphers" "internal/tls/constants"
    "internal/tls/context" "internal/tls/server" "internal/tls/socket"
    "internal/async-emitter" "internal/call-text" "internal/crypto/cipher" "internal/crypto/cipher-names"
    "internal/crypto/common" "internal/crypto/constants" "internal/crypto/dh" "internal/crypto/ecdh"
    "internal/crypto/hash" "internal/crypto/jwk" "internal/crypto/kdf" "internal/crypto/key-formats"
    "internal/crypto/keygen" "internal/crypto/lazy-transform" "internal/crypto/pem" "internal/crypto/primes"
    "internal/crypto/random" "internal/crypto/signature" "internal/diff" "internal/event-promises"
    "internal/fs/arguments" "internal/fs/glob" "internal/fs/utf8-stream" "internal/mime" "internal/transcode"
    "internal/webcrypto/asymmetric" "internal/webcrypto/crypto" "internal/webcrypto/key" "internal/webcrypto/key-data"
    "internal/webcrypto/parameters" "internal/webcrypto/subtle" "internal/webcrypto/symmetric" "internal/zlib/codec"
    "internal/zlib/constants" "internal/zlib/formats"
    "internal/readline/editor" "internal/readline/history" "internal/readline/interface" "internal/readline/keys"
    "internal/streams/base" "internal/streams/duplex" "internal/streams/finished" "internal/streams/iteration"
    "internal/streams/pipe" "internal/streams/pipeline" "internal/streams/readable" "internal/streams/writable"
}

/// The `module` object of each row that has begun to load.
struct Loaded([Field; MODULES.len()]);

impl Default for Loaded {
    fn default() -> Loaded {
        Loaded(std::array::from_fn(|_| Field::default()))
    }
}

impl Trace for Loaded {
    fn trace(&self, tracer: &mut Tracer) {
        self.0.trace(tracer);
    }
}

fn index_of(name: &str) -> Option<usize> {
    MODULES.iter().position(|row| row.0 == name)
}

pub fn public_names() -> impl Iterator<Item = &'static str> {
    MODULES.iter().map(|row| row.0).filter(|name| !name.starts_with("internal/"))
}

pub fn is_loaded(vm: &Vm, name: &str) -> bool {
    index_of(name).is_some_and(|index| vm.state::<Loaded>().0[index].get().is_object())
}

/// The `module` object of a module. All realms share the first one's library.
fn module(vm: &Vm, name: &str) -> JsResult {
    let index = index_of(name).ok_or_else(|| vm.error(format_args!("The library has no module '{name}'")))?;
    let slot = &vm.state::<Loaded>().0[index];
    if slot.get().is_undefined() {
        // A load that ran out of stack is tried again.
        vm.in_realm(vm.first_realm(), || load(vm, MODULES[index], slot)).inspect_err(|_| {
            slot.init(Value::UNDEFINED);
            vm.state::<Names>().modules.init(None);
        })?;
    }
    Ok(slot.get())
}

/// The exports of a module.
pub fn require(vm: &Vm, name: &str) -> JsResult {
    module(vm, name)?.get(vm, vm.name(Name::exports))
}

/// What `require` and `binding` have given, by name. The library calls both on its hot paths, so that it can load lazily.
#[derive(Default)]
struct Names {
    modules: Field<Option<Gc<Object>>>,
    bindings: Field<Option<Gc<Object>>>,
}
trace_fields!(Names { modules, bindings });

fn remembered(
    vm: &Vm,
    table: &Field<Option<Gc<Object>>>,
    name: Value,
    find: impl FnOnce(&str) -> JsResult,
) -> JsResult {
    let key = name.to_property_key(vm)?;
    if let Some(known) = table.get().and_then(|table| table.ordinary_get_own_property(vm, key)) {
        return Ok(known.value);
    }
    let found = find(&bindings::text(vm, name)?)?;
    let known = table.get().unwrap_or_else(|| Object::with_prototype(vm, None));
    known.put(vm, key, found, Attributes::DEFAULT);
    table.init(Some(known));
    Ok(found)
}

/// One of the exports of a module.
pub fn export(vm: &Vm, module: &str, name: &str) -> JsResult {
    require(vm, module)?.get(vm, vm.key(name))
}

/// Calls one of the exports of a module.
pub fn call(vm: &Vm, module: &str, name: &str, arguments: &[Value]) -> JsResult {
    vm.call(export(vm, module, name)?, Value::UNDEFINED, arguments)
}

fn load(vm: &Vm, (name, text): (&str, &str), slot: &Field) -> JsResult<()> {
    static REQUIRE: Native = Native::new("require", 1, |vm, args| {
        let module = remembered(vm, &vm.state::<Names>().modules, args.get(0), |name| module(vm, name))?;
        module.get_cached(vm, vm.name(Name::exports))
    });
    static BINDING: Native = Native::new("binding", 1, |vm, args| {
        remembered(vm, &vm.state::<Names>().bindings, args.get(0), |name| bindings::get(vm, name))
    });

    let script = Script { name: format!("node:{name}"), source: text.into(), internal: true };
    let body = compile::function_body(vm, script, &["exports", "require", "module", "binding"])?;
    let module = Object::new(vm);
    let exports = Object::new(vm);
    module.put(vm, vm.name(Name::exports), exports, Attributes::DEFAULT);
    slot.init(module.into());
    let [require, binding] = [&REQUIRE, &BINDING].map(|native| Function::native(vm, native, &[]).into());
    body.call(vm, Value::UNDEFINED, &[exports.into(), require, module.into(), binding]).map(drop)
}

/// A row for a global whose value is a module, or one of its exports.
macro_rules! lazy_global {
    ($name:literal, $module:literal) => {
        lazy_global!($name, |vm| $crate::library::require(vm, $module))
    };
    ($name:literal from $module:literal) => {
        lazy_global!($name, |vm| $crate::library::export(vm, $module, $name))
    };
    ($name:literal, $compute:expr) => {{
        use upshift_vm::{JsResult, Member, MemberValue, Native, Vm};
        const COMPUTE: fn(&Vm) -> JsResult = $compute;
        let get = Native::new($name, 0, |vm, args| $crate::library::settle_global(vm, args, $name, COMPUTE(vm)?));
        let set = Native::new($name, 1, |vm, args| $crate::library::settle_global(vm, args, $name, args.get(0)));
        Member::new($name, MemberValue::Accessor(Some(get), Some(set)))
    }};
}
pub(crate) use lazy_global;

/// Makes a lazy global a plain property, unless the program has replaced or frozen it.
pub fn settle_global(vm: &Vm, args: &Args<'_>, name: &str, value: Value) -> JsResult {
    let global = vm.global();
    let key = vm.key(name);
    let accessor = global.get_own_property(vm, key)?.and_then(|property| property.accessor());
    if accessor.is_some_and(|accessor| [accessor.getter(), accessor.setter()].contains(&args.callee.into())) {
        global.define_own_property(vm, key, &Descriptor::data(value, Attributes::METHOD))?;
    }
    Ok(value)
}
