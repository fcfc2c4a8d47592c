//! Opening a `.node` file, and having it register.
//!
//! Every symbol is bound at once, whatever the flags ask. So an add-on that needs more than this process has fails here, with an
//! error that says what, and not with the death of the process at some later call. A file is never closed: threads of its own
//! may be running in it.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::ffi::{CString, c_char, c_int, c_uint};
use std::fs::File;
use std::os::unix::fs::FileExt;
use std::sync::Mutex;

use libloading::os::unix::{Library, RTLD_LAZY, RTLD_NOW};
use upshift_runtime::addons::call_library;
use upshift_vm::{JsResult, Name, Value, Vm};

use crate::addons::Addons;
use crate::cleanup::Hook;
use crate::env::{Env, Version};
use crate::handles::Handle;
use crate::{errors, uv};

type Register = extern "C" fn(&Env, exports: Handle) -> Handle;

/// The start of `napi_module`.
#[repr(C)]
struct Module {
    version: c_int,
    flags: c_uint,
    filename: *const c_char,
    register: Option<Register>,
}

thread_local! {
    /// What the constructors of the file that is being opened have registered.
    static REGISTERED: Cell<Option<Option<Register>>> = const { Cell::new(None) };
}

/// The older way to register: from a constructor, which runs only when the process first opens the file.
#[unsafe(no_mangle)]
extern "C" fn napi_module_register(module: Option<&Module>) {
    REGISTERED.set(module.map(|module| module.register));
}

/// What an add-on needs, by how the name of a symbol that it lacks begins.
const NEEDS: &[(&[&str], &str)] = &[
    (
        &["_ZN2v8", "_ZNK2v8", "_ZTVN2v8", "_ZN4node", "_ZNK4node", "_ZTVN4node", "node_module_register"],
        "it uses the C++ API of V8 or Node, and only add-ons that keep to Node-API can be loaded",
    ),
    (&["uv_"], "it uses a function of libuv that is not implemented"),
    (&["napi_", "node_api_"], "it uses a function of Node-API that this program does not export"),
];

fn explain(problem: &str) -> String {
    let symbol = problem.split_once("undefined symbol: ").map_or("", |(_, symbol)| symbol);
    let need = NEEDS.iter().find(|(prefixes, _)| prefixes.iter().any(|prefix| symbol.starts_with(prefix)));
    need.map_or(problem.into(), |(_, need)| format!("{problem}: {need}"))
}

/// Whether a 64-bit ELF file ends before one of its segments does, as after a download that broke off. The system's loader would
/// map it all the same, and die of `SIGBUS`.
fn is_cut_short(filename: &str) -> Option<bool> {
    use libc::{Elf64_Ehdr, Elf64_Phdr};
    use std::mem::offset_of;
    let file = File::open(filename).ok()?;
    let word = |offset: u64| {
        let mut bytes = [0; 8];
        file.read_exact_at(&mut bytes, offset).ok().map(|()| u64::from_le_bytes(bytes))
    };
    word(0)?.to_le_bytes().starts_with(b"\x7fELF\x02\x01").then_some(())?;
    let table = word(offset_of!(Elf64_Ehdr, e_phoff) as u64)?;
    let count = word(offset_of!(Elf64_Ehdr, e_phnum) as u64)? as u16;
    let length = file.metadata().ok()?.len();
    for index in 0..usize::from(count) {
        let field = |offset: usize| word(table.checked_add((index * size_of::<Elf64_Phdr>() + offset) as u64)?);
        if field(offset_of!(Elf64_Phdr, p_offset))?.saturating_add(field(offset_of!(Elf64_Phdr, p_filesz))?) > length {
            return Some(true);
        }
    }
    Some(false)
}

fn open(filename: &str, flags: c_int) -> Result<(Register, Version), String> {
    /// Those that have used the older way, by the handle of their file. The lock also keeps other threads from loading meanwhile.
    static CONSTRUCTED: Mutex<BTreeMap<usize, Option<Register>>> = Mutex::new(BTreeMap::new());

    if is_cut_short(filename) == Some(true) {
        return Err(format!("{filename}: file too short"));
    }
    let mut constructed = CONSTRUCTED.lock().expect("no holder panics");
    // SAFETY: a program that loads an add-on trusts its code.
    let opened = unsafe { Library::open(Some(filename), flags & !RTLD_LAZY | RTLD_NOW) };
    let registered = REGISTERED.take();
    let handle = opened.map_err(|error| explain(&error.to_string()))?.into_raw();
    constructed.extend(registered.map(|register| (handle.addr(), register)));
    if let Some(register) = constructed.get(&handle.addr()) {
        return Ok((register.ok_or("Module has no declared entry point.")?, Version::DEFAULT));
    }
    // SAFETY: it is that library, and Node-API gives these symbols their types.
    unsafe {
        let library = std::mem::ManuallyDrop::new(Library::from_raw(handle));
        let register = library.get::<Register>(b"napi_register_module_v1");
        let register = register.map_err(|_| format!("Module did not self-register: '{filename}'."))?;
        let version = library.get::<extern "C" fn() -> Version>(b"node_api_module_get_api_version_v1");
        Ok((*register, version.map_or(Version::DEFAULT, |version| version())))
    }
}

/// `process.dlopen`. Each call gives the add-on a new environment.
pub fn load(vm: &Vm, module: Value, filename: &str, flags: i32) -> JsResult<()> {
    let exports = module.get(vm, vm.name(Name::exports))?.to_object(vm)?.into();
    let opened = open(filename, flags);
    let (register, version) =
        opened.map_err(|problem| errors::throw_coded(vm, "ERR_DLOPEN_FAILED", vm.error(problem)))?;
    if version > Version::NEWEST && version != Version::EXPERIMENTAL {
        let [Version(needed), Version(newest)] = [version, Version::NEWEST];
        return Err(
            vm.error(format_args!("{filename} requires Node-API version {needed}, and the newest here is {newest}"))
        );
    }
    let url = call_library(vm, "fileUrl", &[vm.string(filename).into()])?.to_js_string(vm)?.to_string();
    let addons = Addons::attach(vm);
    addons.mailbox.open(vm)?;
    uv::adopt_thread(vm);
    let env = Env::create(vm, version, CString::new(url).unwrap_or_default());
    addons.cleanup.add(Hook::Finalizers(env));
    match env.enter(|| env.optional(register(env, env.handle(exports))))? {
        Some(replacement) if replacement != exports => module.set(vm, vm.name(Name::exports), replacement, false),
        _ => Ok(()),
    }
}
