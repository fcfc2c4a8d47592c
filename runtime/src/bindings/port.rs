//! Channels between engines. A message is a flat list, which `internal/clone.js` makes from any value.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::sync::{Arc, Mutex, MutexGuard};

use upshift_vm::typed_array::{ArrayBuffer, SharedMemory};
use upshift_vm::{Args, Intrinsic, JsResult, JsString, List, Member, Text, Value, Vm};

use super::bytes::view;
use super::{array, handle, items, state_of};
use crate::event_loop::Notifier;
use crate::scheduler::{Scheduler, Task};

pub static MEMBERS: &[Member] = &[
    Member::method("createPair", 0, |vm, _| {
        let [first, second] = [Arc::<Mailbox>::default(), Arc::default()];
        let ports = [Port { own: first.clone(), peer: second.clone() }, Port { own: second, peer: first }];
        Ok(array(vm, &ports.map(|port| port.into_value(vm))))
    }),
    Member::method("post", 2, post),
    Member::method("receive", 1, receive),
    Member::method("listen", 3, |vm, args| {
        let (token, notifier) = Scheduler::of(vm).expect(vm, Task::new(vm, args.get(1), args.get(2), &[]), false)?;
        notifier.notify();
        with(vm, args.get(0), |port| port.own.lock().notifier = Some(notifier))?;
        Ok(token.0.into())
    }),
    Member::method("close", 1, |vm, args| Port::take(vm, args.get(0)).map(|_| Value::UNDEFINED)),
];

enum Item {
    /// A value that is no cell.
    Immediate(u64),
    Latin1(Vec<u8>),
    Utf16(Vec<u16>),
    Bytes(Vec<u8>),
    Shared(Arc<SharedMemory>),
    Port(Option<Port>),
}

#[derive(Default)]
struct Contents {
    messages: VecDeque<Vec<Item>>,
    notifier: Option<Notifier>,
    is_closed: bool,
}

#[derive(Default)]
struct Mailbox(Mutex<Contents>);

impl Mailbox {
    fn lock(&self) -> MutexGuard<'_, Contents> {
        self.0.lock().expect("no holder panics")
    }
}

/// One end of a channel. Dropping it closes both.
pub struct Port {
    own: Arc<Mailbox>,
    peer: Arc<Mailbox>,
}

impl Drop for Port {
    fn drop(&mut self) {
        self.own.lock().is_closed = true;
        let mut peer = self.peer.lock();
        peer.is_closed = true;
        peer.notifier.iter().for_each(Notifier::notify);
    }
}

/// Empty once the port has been closed or sent away.
type Slot = RefCell<Option<Port>>;

impl Port {
    pub fn into_value(self, vm: &Vm) -> Value {
        handle(vm, Slot::new(Some(self)))
    }

    pub fn take(vm: &Vm, value: Value) -> JsResult<Option<Port>> {
        Ok(state_of::<Slot>(vm, value)?.0.take())
    }
}

fn with<T>(vm: &Vm, port: Value, body: impl FnOnce(&Port) -> T) -> JsResult<Option<T>> {
    Ok(state_of::<Slot>(vm, port)?.0.borrow().as_ref().map(body))
}

fn pack(vm: &Vm, value: Value) -> JsResult<Item> {
    Ok(match (value.as_string().map(|string| string.text(vm)), value.as_array_buffer()) {
        _ if !value.is_cell() => Item::Immediate(value.bits()),
        (Some(Text::Latin1(units)), _) => Item::Latin1(units.into()),
        (Some(Text::Utf16(units)), _) => Item::Utf16(units.into()),
        (_, Some(buffer)) if let Some(memory) = buffer.shared() => Item::Shared(memory.clone()),
        (_, Some(_)) => Item::Bytes((*view(vm, value)?).into()),
        _ => Item::Port(Port::take(vm, value)?),
    })
}

fn unpack(vm: &Vm, item: Item) -> JsResult {
    Ok(match item {
        // SAFETY: it was such a value in the other engine.
        Item::Immediate(bits) => unsafe { Value::from_bits(bits) },
        Item::Latin1(units) => JsString::new(vm, Text::Latin1(&units)).into(),
        Item::Utf16(units) => JsString::new(vm, Text::Utf16(&units)).into(),
        Item::Bytes(bytes) => ArrayBuffer::from_bytes(vm, &bytes)?.into(),
        Item::Shared(memory) => {
            ArrayBuffer::from_shared(vm, vm.intrinsic(Intrinsic::SharedArrayBufferPrototype), memory).into()
        }
        Item::Port(port) => handle(vm, Slot::new(port)),
    })
}

/// `post(port, list)`
fn post(vm: &Vm, args: &Args<'_>) -> JsResult {
    let message = items(vm, args.get(1))?.iter().map(|&value| pack(vm, value)).collect::<JsResult<Vec<_>>>()?;
    with(vm, args.get(0), |port| {
        let mut peer = port.peer.lock();
        if peer.is_closed {
            // The ports in it take this lock as they close.
            return drop((peer, message));
        }
        peer.messages.push_back(message);
        peer.notifier.iter().filter(|_| peer.messages.len() == 1).for_each(Notifier::notify);
    })?;
    Ok(Value::UNDEFINED)
}

/// Gives a message; or `undefined` if none is there yet, and `null` if none ever will be.
fn receive(vm: &Vm, args: &Args<'_>) -> JsResult {
    let next = with(vm, args.get(0), |port| {
        let mut own = port.own.lock();
        own.messages.pop_front().ok_or(if own.is_closed { Value::NULL } else { Value::UNDEFINED })
    })?;
    let message = match next.unwrap_or(Err(Value::NULL)) {
        Ok(message) => message,
        Err(nothing) => return Ok(nothing),
    };
    let mut values = List::<Value>::new(vm);
    for item in message {
        let value = unpack(vm, item)?;
        values.push(vm, value);
    }
    Ok(array(vm, &values))
}
