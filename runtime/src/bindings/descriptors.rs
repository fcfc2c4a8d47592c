//! The descriptors that the loop watches: sockets, pipes and terminals. None of them blocks.
//!
//! A failure is a negative `errno` and no exception, since `EAGAIN` is the usual answer. An engine owns its descriptors,
//! so a worker that is terminated leaves none open.

use std::cell::RefCell;
use std::io::{self, IoSlice, IoSliceMut};
use std::mem::MaybeUninit;
use std::os::fd::{AsFd, AsRawFd, BorrowedFd, OwnedFd, RawFd};

use mio::Interest;
use mio::unix::SourceFd;
use rustc_hash::FxHashMap;
use rustix::event::{PollFd, PollFlags, Timespec};
use rustix::fs::{FileType, Mode, OFlags};
use rustix::net::{self, RecvAncillaryBuffer, RecvAncillaryMessage, SendAncillaryBuffer, SendAncillaryMessage};
use rustix::termios::{self, OptionalActions, OutputModes, Termios};
use upshift_vm::events::Cost;
use upshift_vm::{Args, JsResult, Member, Value, Vm, trace_fields};

use super::bytes::{buffer, encoded, view};
use super::error::number_of;
use super::{array, handle, items, state_of};
use crate::codec::Encoding;
use crate::inherited;
use crate::scheduler::{Scheduler, Task};

const READ_SIZE: usize = 64 << 10;
/// The system refuses more pieces in one write.
const MOST_PIECES: usize = 1024;
const MOST_JOINED_BYTES: usize = 8 << 10;

pub static MEMBERS: &[Member] = &[
    Member::method("watch", 3, watch).costs(Cost::system_calls(1)),
    Member::method("close", 1, |vm, args| {
        args.get(0).as_int().and_then(|fd| vm.state::<Owned>().open.borrow_mut().remove(&fd)).inspect(|fd| {
            // A copy of it may live on in another process, and would keep sending events.
            Scheduler::of(vm).with_loop(|event_loop| event_loop.unwatch(&mut SourceFd(&fd.as_raw_fd())));
        });
        Ok(Value::UNDEFINED)
    })
    .costs(Cost::system_calls(1)),
    Member::method("read", 2, read).costs(Cost::system_calls(1)),
    Member::method("write", 3, write).costs(Cost::system_calls(1)),
    Member::method("receiveWithDescriptor", 1, receive_with_descriptor),
    Member::method("sendWithDescriptor", 3, send_with_descriptor),
    Member::method("reopen", 1, |vm, args| Ok(answer(reopen(foreign(vm, args.get(0))?).map(|fd| adopt(vm, fd))))),
    Member::method("wait", 3, wait),
    Member::method("windowSize", 1, |vm, args| {
        let size = termios::tcgetwinsize(foreign(vm, args.get(0))?);
        Ok(size.map_or(Value::UNDEFINED, |size| {
            array(vm, &[size.ws_col, size.ws_row].map(|count| Value::int(count.into())))
        }))
    }),
    Member::method("enterRawMode", 1, |vm, args| {
        Ok(answer(enter_raw_mode(foreign(vm, args.get(0))?).map(|modes| handle(vm, modes))))
    }),
    Member::method("setModes", 2, |vm, args| {
        let modes = state_of::<Termios>(vm, args.get(1))?.0.clone();
        Ok(done(termios::tcsetattr(foreign(vm, args.get(0))?, OptionalActions::Drain, &modes).map_err(Into::into)))
    }),
];

#[derive(Default)]
struct Owned {
    open: RefCell<FxHashMap<RawFd, OwnedFd>>,
    scratch: RefCell<Vec<u8>>,
    joined: RefCell<Vec<u8>>,
}
trace_fields!(Owned {} untraced { open, scratch, joined });

pub fn adopt(vm: &Vm, fd: impl Into<OwnedFd>) -> Value {
    let fd = fd.into();
    let number = fd.as_raw_fd();
    vm.state::<Owned>().open.borrow_mut().insert(number, fd);
    Value::int(number)
}

/// `body` must not adopt a descriptor.
pub fn with<T>(vm: &Vm, fd: Value, body: impl FnOnce(BorrowedFd<'_>) -> io::Result<T>) -> io::Result<T> {
    let open = vm.state::<Owned>().open.borrow();
    body(fd.as_int().and_then(|fd| open.get(&fd)).ok_or(rustix::io::Errno::BADF)?.as_fd())
}

/// A descriptor that the program names, such as its standard input.
pub fn foreign<'a>(vm: &Vm, fd: Value) -> JsResult<BorrowedFd<'a>> {
    // SAFETY: it is not negative, and a closed one fails with EBADF.
    Ok(unsafe { BorrowedFd::borrow_raw(fd.to_int32(vm)? & i32::MAX) })
}

pub fn answer(result: io::Result<Value>) -> Value {
    result.unwrap_or_else(|error| Value::int(-number_of(&error)))
}

pub fn done(result: io::Result<()>) -> Value {
    answer(result.map(|()| Value::int(0)))
}

/// `watch(fd, callback, this)` gives a token. The callback gets the bits of what has become ready since its last call.
fn watch(vm: &Vm, args: &Args<'_>) -> JsResult {
    let fd = args.get(0).to_int32(vm)?;
    let scheduler = Scheduler::of(vm);
    let mut status = Ok(());
    let token = scheduler.schedule(vm, Task::new(vm, args.get(1), args.get(2), &[]), |event_loop, token| {
        status =
            event_loop.watch(token, &mut SourceFd(&fd), Interest::READABLE | Interest::WRITABLE | Interest::PRIORITY);
    })?;
    Ok(answer(status.map(|()| token.0.into()).inspect_err(|_| scheduler.cancel(token))))
}

/// Lends `fill` room for one read, and makes a Buffer of what it has filled.
pub fn receive(vm: &Vm, fd: Value, fill: impl FnOnce(BorrowedFd<'_>, &mut [u8]) -> io::Result<usize>) -> JsResult {
    let slot = &vm.state::<Owned>().scratch;
    let mut scratch = slot.take();
    scratch.resize(READ_SIZE, 0);
    let result = match with(vm, fd, |fd| fill(fd, &mut scratch)) {
        Ok(count) => buffer(vm, &scratch[..count]),
        Err(error) => Ok(answer(Err(error))),
    };
    slot.replace(scratch);
    result
}

/// `read(fd, isSocket)`. An empty Buffer is the end. The calls for sockets skip the system's layer of files.
fn read(vm: &Vm, args: &Args<'_>) -> JsResult {
    receive(vm, args.get(0), |fd, room| match args.get(1).to_boolean() {
        true => Ok(net::recv(fd, room, net::RecvFlags::empty())?.0),
        false => Ok(rustix::io::read(fd, room)?),
    })
}

/// Sends pieces that are short enough to be worth joining, with no allocation. It gives `None` for longer ones.
fn send_joined(vm: &Vm, fd: Value, pieces: &[[Value; 2]]) -> JsResult<Option<Value>> {
    let mut joined = vm.state::<Owned>().joined.borrow_mut();
    joined.clear();
    for &[data, encoding] in pieces {
        // Encoding a long string only to drop it would be costly.
        if data.as_string().is_some_and(|string| string.len() > MOST_JOINED_BYTES) {
            return Ok(None);
        }
        let piece = encoded(vm, data, Encoding::of(encoding))?;
        if joined.len() + piece.len() > MOST_JOINED_BYTES {
            return Ok(None);
        }
        joined.extend_from_slice(&piece);
    }
    Ok(Some(match with(vm, fd, |fd| Ok(net::send(fd, &joined, net::SendFlags::empty())?)) {
        Ok(count) if count == joined.len() => count.into(),
        Ok(count) => array(vm, &[count.into()]),
        Err(error) if error.kind() == io::ErrorKind::WouldBlock => array(vm, &[Value::int(0)]),
        Err(error) => answer(Err(error)),
    }))
}

/// `write(fd, [data, encoding, ...], isSocket)` gives the number of bytes if it wrote them all, and else an array of that
/// number.
fn write(vm: &Vm, args: &Args<'_>) -> JsResult {
    let list = items(vm, args.get(1))?;
    // Flattening a string may collect, so that comes before any bytes are borrowed.
    list.iter().filter_map(|item| item.as_string()).for_each(|string| _ = string.text(vm));
    if args.get(2).to_boolean()
        && let Some(result) = send_joined(vm, args.get(0), list.as_chunks().0)?
    {
        return Ok(result);
    }
    let pieces = list.as_chunks().0.iter().map(|&[data, encoding]| encoded(vm, data, Encoding::of(encoding)));
    let pieces = pieces.collect::<JsResult<Vec<_>>>()?;
    let mut written = 0;
    for batch in pieces.chunks(MOST_PIECES) {
        let slices: Vec<_> = batch.iter().map(|piece| IoSlice::new(piece)).collect();
        let count = match with(vm, args.get(0), |fd| Ok(rustix::io::writev(fd, &slices)?)) {
            Err(error) if error.kind() == io::ErrorKind::WouldBlock => 0,
            Err(error) => return Ok(answer(Err(error))),
            Ok(count) => count,
        };
        written += count;
        if count < batch.iter().map(|piece| piece.len()).sum::<usize>() {
            return Ok(array(vm, &[written.into()]));
        }
    }
    Ok(written.into())
}

/// Gives what `read` does, and the descriptor that came with it, if any.
fn receive_with_descriptor(vm: &Vm, args: &Args<'_>) -> JsResult {
    let mut space = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(1))];
    let mut control = RecvAncillaryBuffer::new(&mut space);
    let bytes = receive(vm, args.get(0), |fd, room| {
        Ok(net::recvmsg(fd, &mut [IoSliceMut::new(room)], &mut control, net::RecvFlags::CMSG_CLOEXEC)?.bytes)
    })?;
    let passed = control.drain().find_map(|message| match message {
        RecvAncillaryMessage::ScmRights(mut fds) => fds.next(),
        _ => None,
    });
    Ok(array(vm, &[bytes, passed.map_or(Value::UNDEFINED, |fd| adopt(vm, fd))]))
}

/// `sendWithDescriptor(fd, bytes, passed)` gives the number of bytes written.
fn send_with_descriptor(vm: &Vm, args: &Args<'_>) -> JsResult {
    let passed = [foreign(vm, args.get(2))?];
    let bytes = view(vm, args.get(1))?;
    let mut space = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(1))];
    let mut control = SendAncillaryBuffer::new(&mut space);
    control.push(SendAncillaryMessage::ScmRights(&passed));
    let send =
        |fd: BorrowedFd<'_>| Ok(net::sendmsg(fd, &[IoSlice::new(&bytes)], &mut control, net::SendFlags::empty())?);
    Ok(answer(with(vm, args.get(0), send).map(Value::from)))
}

/// A copy that does not block. A terminal is opened afresh, since the shell shares the original and expects it to block.
fn reopen(fd: BorrowedFd<'_>) -> io::Result<OwnedFd> {
    if FileType::from_raw_mode(rustix::fs::fstat(fd)?.st_mode) == FileType::CharacterDevice {
        let flags = OFlags::RDWR | OFlags::NOCTTY | OFlags::NONBLOCK | OFlags::CLOEXEC;
        if let Ok(own) = termios::ttyname(fd, Vec::new()).and_then(|name| rustix::fs::open(name, flags, Mode::empty()))
        {
            return Ok(own);
        }
    }
    inherited::remember_flags(fd)?;
    let copy = fd.try_clone_to_owned()?;
    rustix::io::ioctl_fionbio(&copy, true)?;
    Ok(copy)
}

/// `wait(readers, writers, milliseconds)` blocks until one is ready, for the synchronous calls.
fn wait(vm: &Vm, args: &Args<'_>) -> JsResult {
    let mut entries = Vec::new();
    for (list, flags) in [(args.get(0), PollFlags::IN), (args.get(1), PollFlags::OUT)] {
        for &fd in items(vm, list)? {
            entries.push(PollFd::from_borrowed_fd(foreign(vm, fd)?, flags));
        }
    }
    let time = Timespec::try_from(std::time::Duration::from_millis(args.get(2).to_length(vm)?)).ok();
    if rustix::event::poll(&mut entries, time.as_ref()) == Ok(0) {
        vm.events.meter().zip(time.and_then(|time| time.try_into().ok())).inspect(|(meter, time)| meter.wait(*time));
    }
    Ok(Value::UNDEFINED)
}

/// Returns the modes that the terminal had.
fn enter_raw_mode(terminal: BorrowedFd<'_>) -> io::Result<Termios> {
    let before = inherited::remember_modes(terminal)?;
    let mut modes = before.clone();
    modes.make_raw();
    modes.output_modes |= OutputModes::OPOST | OutputModes::ONLCR;
    termios::tcsetattr(terminal, OptionalActions::Drain, &modes)?;
    Ok(before)
}
