//! Files. Each function takes a callback first, or `undefined` to do its work at once.

use std::ffi::OsString;
use std::fs::{self, File, Metadata};
use std::io::{self, Read, Write};
use std::mem::ManuallyDrop;
use std::os::fd::{AsRawFd, FromRawFd, IntoRawFd};
use std::os::unix::ffi::OsStringExt;
use std::os::unix::fs::{
    self as unix, DirBuilderExt, FileExt, FileTypeExt, MetadataExt, OpenOptionsExt, PermissionsExt,
};
use std::path::PathBuf;
use std::time::UNIX_EPOCH;

use rustix::fs::{self as system, Access, AtFlags, CWD, Mode, OFlags, Timespec, Timestamps, inotify};
use upshift_vm::{Args, JsResult, Member, Value, Vm};

use super::bytes::encoded;
use super::descriptors::{self, with};
use super::error::{OrThrow, number_of};
use crate::codec::Encoding;
use crate::pool::{Data, perform};

/// How an argument becomes something that another thread can have.
trait Argument: Sized + Send + 'static {
    fn read(vm: &Vm, value: Value) -> JsResult<Self>;

    /// What an error's message shows of it.
    fn shown(&self) -> Option<String> {
        None
    }
}

macro_rules! arguments {
    ($($type:ty: |$vm:ident, $value:ident| $read:expr;)*) => {$(
        impl Argument for $type {
            fn read($vm: &Vm, $value: Value) -> JsResult<$type> {
                Ok($read)
            }
        }
    )*};
}

/// The program's descriptor, which stays open.
type Open = ManuallyDrop<File>;

arguments! {
    u32: |vm, value| value.to_uint32(vm)?;
    f64: |vm, value| value.to_number(vm)?;
    bool: |_vm, value| value.to_boolean();
    Vec<u8>: |vm, value| encoded(vm, value, Encoding::Utf8)?.into_owned();
    // SAFETY: as in Node, a program may name any descriptor. It is not negative, and a closed one fails with EBADF.
    Open: |vm, value| ManuallyDrop::new(unsafe { File::from_raw_fd(value.to_int32(vm)? & i32::MAX) });
}

impl Argument for PathBuf {
    fn read(vm: &Vm, value: Value) -> JsResult<PathBuf> {
        Ok(OsString::from_vec(Argument::read(vm, value)?).into())
    }

    fn shown(&self) -> Option<String> {
        Some(self.to_string_lossy().into())
    }
}

impl From<()> for Data {
    fn from((): ()) -> Data {
        Data::Undefined
    }
}

impl From<usize> for Data {
    fn from(number: usize) -> Data {
        Data::Number(number as f64)
    }
}

/// A name is a Buffer for those who ask, since it need not be UTF-8.
fn name(name: impl Into<OsString>, as_bytes: bool) -> Data {
    let bytes = name.into().into_vec();
    if as_bytes { Data::Buffer(bytes) } else { Data::Text(bytes) }
}

/// An exact count is given as its digits.
fn count(count: impl Into<i128>, is_exact: bool) -> Data {
    let count = count.into();
    if is_exact { Data::Text(count.to_string().into()) } else { Data::Number(count as f64) }
}

/// In the order of the fields of `Stats`. Exact times are in nanoseconds, and others in milliseconds.
fn stats(file: Metadata, is_exact: bool) -> Data {
    let born = file.created().ok().and_then(|time| time.duration_since(UNIX_EPOCH).ok()).unwrap_or_default();
    let counts = [
        file.dev(),
        file.mode().into(),
        file.nlink(),
        file.uid().into(),
        file.gid().into(),
        file.rdev(),
        file.blksize(),
        file.ino(),
        file.size(),
        file.blocks(),
    ];
    let times = [
        (file.atime(), file.atime_nsec()),
        (file.mtime(), file.mtime_nsec()),
        (file.ctime(), file.ctime_nsec()),
        (born.as_secs() as i64, born.subsec_nanos().into()),
    ];
    if !is_exact {
        let times = times.map(|(seconds, nanos)| seconds as f64 * 1e3 + nanos as f64 / 1e6);
        return Data::Numbers([&counts.map(|count| count as f64)[..], &times].concat());
    }
    let times = times.map(|(seconds, nanos)| i128::from(seconds) * 1_000_000_000 + i128::from(nanos));
    Data::List(counts.map(i128::from).into_iter().chain(times).map(|each| count(each, true)).collect())
}

macro_rules! calls {
    ($($name:literal $(as $syscall:literal)? ($($parameter:ident: $type:ty),*) => $work:expr;)*) => {
        pub static MEMBERS: &[Member] = &[
            $(Member::method($name, 0, |vm, args| {
                let mut values = (1..).map(|index| args.get(index));
                $(let $parameter = <$type as Argument>::read(vm, values.next().expect("it is endless"))?;)*
                let paths = [$($parameter.shown()),*].into_iter().flatten().collect();
                let syscall = [$($syscall,)? $name][0];
                perform(vm, args.get(0), (syscall, paths), move || $work.map(Data::from).map_err(io::Error::from))
            }),)*
            Member::method("failToRead", 1, |vm, args| {
                Err(io::Error::from_raw_os_error(args.get(0).to_int32(vm)?)).or_throw(vm, "read")
            }),
            Member::method("createWatcher", 0, |vm, _| {
                let flags = inotify::CreateFlags::CLOEXEC | inotify::CreateFlags::NONBLOCK;
                Ok(descriptors::adopt(vm, inotify::init(flags).map_err(io::Error::from).or_throw(vm, "watch")?))
            }),
            Member::method("addWatch", 2, add_watch),
            Member::method("removeWatch", 2, |vm, args| {
                let watch = args.get(1).to_int32(vm)?;
                Ok(descriptors::done(with(vm, args.get(0), |watcher| Ok(inotify::remove_watch(watcher, watch)?))))
            }),
        ];
    };
}

calls! {
    "open"(path: PathBuf, flags: u32, mode: u32) => {
        let opened = system::open(&path, OFlags::from_bits_retain(flags) | OFlags::CLOEXEC, Mode::from_raw_mode(mode));
        opened.map(|file| file.into_raw_fd() as usize)
    };
    // SAFETY: the program asks for it.
    "close"(file: Open) => if unsafe { libc::close(file.as_raw_fd()) } == 0 { Ok(()) } else { Err(io::Error::last_os_error()) };
    "read"(file: Open, length: u32, position: f64) => read(&file, length as usize, position);
    "readAll" as "read"(file: Open, as_text: bool) => read_all(&file, as_text);
    // One job for three calls. It gives the number of an error that is not the opening's.
    "readPath" as "open"(path: PathBuf, as_text: bool) => File::open(path).map(|file| {
        read_all(&file, as_text).unwrap_or_else(|error| Data::Number(number_of(&error).into()))
    });
    "write"(file: Open, bytes: Vec<u8>, position: f64) => if position < 0.0 { (&*file).write(&bytes) } else { file.write_at(&bytes, position as u64) };
    "writeAll" as "write"(file: Open, bytes: Vec<u8>) => (&*file).write_all(&bytes);
    "stat"(path: PathBuf, is_exact: bool, may_be_absent: bool) => unless_absent(fs::metadata(path), is_exact, may_be_absent);
    "lstat"(path: PathBuf, is_exact: bool, may_be_absent: bool) => unless_absent(fs::symlink_metadata(path), is_exact, may_be_absent);
    "fstat"(file: Open, is_exact: bool) => file.metadata().map(|file| stats(file, is_exact));
    "statfs"(path: PathBuf, is_exact: bool) => system::statfs(&path).map(|it| {
        let counts = [it.f_type as u64, it.f_bsize as u64, it.f_frsize as u64, it.f_blocks, it.f_bfree, it.f_bavail, it.f_files, it.f_ffree];
        Data::List(counts.map(|each| count(each, is_exact)).into())
    });
    "access"(path: PathBuf, mode: u32) => system::access(&path, Access::from_bits_retain(mode));
    "exists" as "access"(path: PathBuf) => io::Result::Ok(system::access(&path, Access::EXISTS).map_or(0, |()| 1usize));
    "scandir"(path: PathBuf, as_bytes: bool) => list(path, as_bytes);
    "mkdir"(path: PathBuf, mode: u32) => fs::DirBuilder::new().mode(mode).create(path);
    "mkdtemp"(template: PathBuf, as_bytes: bool) => {
        let mut path = template.into_os_string().into_vec();
        path.push(0);
        // SAFETY: the path ends in a zero.
        let failed = unsafe { libc::mkdtemp(path.as_mut_ptr().cast()) }.is_null();
        path.pop();
        if failed { Err(io::Error::last_os_error()) } else { Ok(name(OsString::from_vec(path), as_bytes)) }
    };
    "rmdir"(path: PathBuf) => fs::remove_dir(path);
    "removeAll" as "rm"(path: PathBuf) => fs::remove_dir_all(path);
    "unlink"(path: PathBuf) => fs::remove_file(path);
    "rename"(from: PathBuf, to: PathBuf) => fs::rename(from, to);
    "copyfile"(from: PathBuf, to: PathBuf, mode: u32) => copy(from, to, CopyMode::from_bits_truncate(mode));
    "link"(from: PathBuf, to: PathBuf) => fs::hard_link(from, to);
    "symlink"(target: PathBuf, path: PathBuf) => unix::symlink(target, path);
    "readlink"(path: PathBuf, as_bytes: bool) => fs::read_link(path).map(|target| name(target, as_bytes));
    "realpath"(path: PathBuf, as_bytes: bool) => fs::canonicalize(path).map(|real| name(real, as_bytes));
    "chmod"(path: PathBuf, mode: u32) => fs::set_permissions(path, PermissionsExt::from_mode(mode));
    "fchmod"(file: Open, mode: u32) => file.set_permissions(PermissionsExt::from_mode(mode));
    "chown"(path: PathBuf, user: u32, group: u32) => unix::chown(path, Some(user), Some(group));
    "lchown"(path: PathBuf, user: u32, group: u32) => unix::lchown(path, Some(user), Some(group));
    "fchown"(file: Open, user: u32, group: u32) => unix::fchown(&*file, Some(user), Some(group));
    "utime"(path: PathBuf, read: f64, written: f64) => system::utimensat(CWD, &path, &times(read, written), AtFlags::empty());
    "lutime"(path: PathBuf, read: f64, written: f64) => system::utimensat(CWD, &path, &times(read, written), AtFlags::SYMLINK_NOFOLLOW);
    "futime"(file: Open, read: f64, written: f64) => system::futimens(&*file, &times(read, written));
    "ftruncate"(file: Open, length: f64) => file.set_len(length as u64);
    "fsync"(file: Open) => file.sync_all();
    "fdatasync"(file: Open) => file.sync_data();
}

/// A negative position means the file's own.
fn read(mut file: &File, length: usize, position: f64) -> io::Result<Data> {
    let mut bytes = vec![0; length];
    let count = if position < 0.0 { file.read(&mut bytes) } else { file.read_at(&mut bytes, position as u64) }?;
    bytes.truncate(count);
    Ok(Data::Buffer(bytes))
}

fn read_all(mut file: &File, as_text: bool) -> io::Result<Data> {
    /// Most files are smaller, and are read without asking for their size.
    const FIRST_READ: u64 = 32 << 10;
    let mut contents = Vec::with_capacity(FIRST_READ as usize);
    if file.take(FIRST_READ).read_to_end(&mut contents)? as u64 == FIRST_READ {
        file.read_to_end(&mut contents)?;
    }
    Ok(if as_text { Data::Text(contents) } else { Data::Buffer(contents) })
}

fn unless_absent(result: io::Result<Metadata>, is_exact: bool, may_be_absent: bool) -> io::Result<Data> {
    match result {
        Err(error) if may_be_absent && matches!(error.raw_os_error(), Some(libc::ENOENT | libc::ENOTDIR)) => {
            Ok(Data::Undefined)
        }
        result => result.map(|file| stats(file, is_exact)),
    }
}

/// Each name, in order, and then the bits of its type.
fn list(path: PathBuf, as_bytes: bool) -> io::Result<Data> {
    let describe = |entry: fs::DirEntry| {
        let kind = entry.file_type()?;
        let kinds = [
            (kind.is_dir(), libc::S_IFDIR),
            (kind.is_symlink(), libc::S_IFLNK),
            (kind.is_fifo(), libc::S_IFIFO),
            (kind.is_socket(), libc::S_IFSOCK),
            (kind.is_char_device(), libc::S_IFCHR),
            (kind.is_block_device(), libc::S_IFBLK),
        ];
        Ok((entry.file_name(), kinds.iter().find(|kind| kind.0).map_or(libc::S_IFREG, |kind| kind.1)))
    };
    let mut entries = fs::read_dir(path)?.map(|entry| describe(entry?)).collect::<io::Result<Vec<_>>>()?;
    entries.sort();
    Ok(Data::List(
        entries.into_iter().flat_map(|(own, kind)| [name(own, as_bytes), Data::Number(kind.into())]).collect(),
    ))
}

bitflags::bitflags! {
    /// The `COPYFILE_` constants.
    struct CopyMode: u32 {
        const EXCLUSIVE = 1;
        const CLONE = 2;
        const MUST_CLONE = 4;
    }
}

fn copy(from: PathBuf, to: PathBuf, mode: CopyMode) -> io::Result<()> {
    let source = File::open(from)?;
    let original = source.metadata()?;
    if original.is_dir() {
        return Err(io::Error::from_raw_os_error(libc::EISDIR));
    }
    let is_new = fs::symlink_metadata(&to).is_err();
    let mut options = File::options();
    options.write(true).create(true).truncate(false).mode(original.mode());
    let mut target = options.create_new(mode.contains(CopyMode::EXCLUSIVE)).open(&to)?;
    let existing = target.metadata()?;
    // Copying a file onto itself would empty it.
    if (existing.dev(), existing.ino()) == (original.dev(), original.ino()) {
        return Ok(());
    }
    let mut fill = || {
        // The permissions come first, or others could read a secret meanwhile. A device keeps its own.
        if existing.is_file() {
            target.set_permissions(original.permissions())?;
        }
        if mode.intersects(CopyMode::CLONE | CopyMode::MUST_CLONE) {
            match system::ioctl_ficlone(&target, &source) {
                Ok(()) => return target.set_len(original.len()),
                Err(error) if mode.contains(CopyMode::MUST_CLONE) => return Err(error.into()),
                Err(_) => {}
            }
        }
        if existing.is_file() {
            target.set_len(0)?;
        }
        // A device may have no end, and counts as empty.
        let most = if original.file_type().is_char_device() { 0 } else { u64::MAX };
        io::copy(&mut (&source).take(most), &mut target).map(drop)
    };
    let result = fill();
    if result.is_err() && is_new {
        _ = fs::remove_file(&to);
    }
    result
}

/// From seconds.
fn times(read: f64, written: f64) -> Timestamps {
    let time = |seconds: f64| Timespec {
        tv_sec: seconds.floor() as i64,
        tv_nsec: ((seconds - seconds.floor()) * 1e6).round().min(999_999.0) as i64 * 1000,
    };
    Timestamps { last_access: time(read), last_modification: time(written) }
}

/// `addWatch(watcher, path)` gives the number by which events name the path.
fn add_watch(vm: &Vm, args: &Args<'_>) -> JsResult {
    use inotify::WatchFlags as On;
    let path = <PathBuf as Argument>::read(vm, args.get(1))?;
    let changes = On::ATTRIB | On::MODIFY | On::CREATE | On::DELETE | On::DELETE_SELF | On::MOVE | On::MOVE_SELF;
    let added = with(vm, args.get(0), |watcher| Ok(inotify::add_watch(watcher, &path, changes)?));
    Ok(added.or_throw_at(vm, "watch", &path.to_string_lossy())?.into())
}
