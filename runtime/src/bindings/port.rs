//! Channels between engines. A message is a flat list, which `internal/clone.js` makes from any value.

use std::cell::RefCell;
use std::collections::{BTreeMap, VecDeque};
use std::sync::{Arc, Mutex, MutexGuard};

use upshift_vm::typed_array::{ArrayBuffer, SharedMemory};
use upshift_vm::{Args, Intrinsic, JsResult, JsString, List, Member, Portable, Portables, Text, Value, Vm};

use super::bytes::view;
use super::{array, handle, items, state_of};
use crate::event_loop::Notifier;
use crate::scheduler::{Scheduler, Task};

pub static MEMBERS: &[Member] = &[
    Member::method("createPair", 0, |vm, _| {
        let [first, second] = [Arc::<Mailbox>::default(), Arc::default()];
        let ports =
            [(first.clone(), second.clone()), (second, first)].map(|(own, peer)| Port { own, peer: Peer::One(peer) });
        Ok(array(vm, &ports.map(|port| port.into_value(vm))))
    }),
    Member::method("joinGroup", 1, |vm, args| {
        let name = super::text(vm, args.get(0))?;
        let own = Arc::<Mailbox>::default();
        groups().entry(name.clone()).or_default().push(own.clone());
        Ok(Port { own, peer: Peer::Group(name) }.into_value(vm))
    }),
    Member::method("post", 2, post),
    Member::method("postToGroup", 2, |vm, args| {
        broadcast(&super::text(vm, args.get(0))?, None, pack_all(vm, args.get(1))?);
        Ok(Value::UNDEFINED)
    }),
    Member::method("receive", 1, receive),
    Member::method("listen", 3, |vm, args| {
        let (token, notifier) = Scheduler::of(vm).expect(vm, Task::new(vm, args.get(1), args.get(2), &[]), false)?;
        notifier.notify();
        with(vm, args.get(0), |port| port.own.lock().notifier = Some(notifier))?;
        Ok(token.0.into())
    }),
    // The listener calls it first. It gives whether the channel has closed, with nothing left to receive.
    Member::method("acknowledge", 1, |vm, args| {
        let has_ended = with(vm, args.get(0), |port| {
            let mut own = port.own.lock();
            own.is_notified = false;
            own.is_closed && own.messages.is_empty()
        })?;
        Ok(has_ended.unwrap_or(true).into())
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
    Portable(Arc<dyn Portable>),
    Port(Option<Port>),
}

impl Item {
    /// A port cannot be in two places, and the library sends one only to a group of one member.
    fn copy(&self) -> Item {
        match self {
            Item::Immediate(bits) => Item::Immediate(*bits),
            Item::Latin1(units) => Item::Latin1(units.clone()),
            Item::Utf16(units) => Item::Utf16(units.clone()),
            Item::Bytes(bytes) => Item::Bytes(bytes.clone()),
            Item::Shared(memory) => Item::Shared(memory.clone()),
            Item::Portable(object) => Item::Portable(object.clone()),
            Item::Port(_) => Item::Port(None),
        }
    }
}

#[derive(Default)]
struct Contents {
    messages: VecDeque<Vec<Item>>,
    notifier: Option<Notifier>,
    /// The loop has been woken and has not answered, so waking it again would only cost a system call.
    is_notified: bool,
    is_closed: bool,
}

#[derive(Default)]
struct Mailbox(Mutex<Contents>);

impl Mailbox {
    fn lock(&self) -> MutexGuard<'_, Contents> {
        self.0.lock().expect("no holder panics")
    }

    fn deliver(&self, message: Vec<Item>) {
        let mut contents = self.lock();
        if contents.is_closed {
            // The ports in it take this lock as they close.
            return drop((contents, message));
        }
        contents.messages.push_back(message);
        if contents.messages.len() == 1 && !std::mem::replace(&mut contents.is_notified, true) {
            contents.notifier.iter().for_each(Notifier::notify);
        }
    }
}

/// The mailboxes of each group in the process, such as a `BroadcastChannel`, by its name.
fn groups() -> MutexGuard<'static, BTreeMap<String, Vec<Arc<Mailbox>>>> {
    static GROUPS: Mutex<BTreeMap<String, Vec<Arc<Mailbox>>>> = Mutex::new(BTreeMap::new());
    GROUPS.lock().expect("no holder panics")
}

enum Peer {
    One(Arc<Mailbox>),
    Group(String),
}

/// One end of a channel, or one member of a group. Dropping an end closes both.
pub struct Port {
    own: Arc<Mailbox>,
    peer: Peer,
}

impl Drop for Port {
    fn drop(&mut self) {
        self.own.lock().is_closed = true;
        match &self.peer {
            Peer::One(peer) => {
                let mut peer = peer.lock();
                peer.is_closed = true;
                peer.notifier.iter().for_each(Notifier::notify);
            }
            Peer::Group(name) => {
                let mut groups = groups();
                let members = groups.get_mut(name).expect("it is a member");
                members.retain(|member| !Arc::ptr_eq(member, &self.own));
                if members.is_empty() {
                    groups.remove(name);
                }
            }
        }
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
        _ if let Some(object) = Portables::find(vm, value) => Item::Portable(object),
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
        Item::Portable(object) => object.revive(vm)?,
        Item::Port(port) => handle(vm, Slot::new(port)),
    })
}

fn pack_all(vm: &Vm, list: Value) -> JsResult<Vec<Item>> {
    items(vm, list)?.iter().map(|&value| pack(vm, value)).collect()
}

/// To each member but the `sender`.
fn broadcast(name: &str, sender: Option<&Arc<Mailbox>>, message: Vec<Item>) {
    let mut members = groups().get(name).cloned().unwrap_or_default();
    members.retain(|member| !sender.is_some_and(|sender| Arc::ptr_eq(member, sender)));
    if let Some((last, rest)) = members.split_last() {
        rest.iter().for_each(|member| member.deliver(message.iter().map(Item::copy).collect()));
        last.deliver(message);
    }
}

/// `post(port, list)`
fn post(vm: &Vm, args: &Args<'_>) -> JsResult {
    let message = pack_all(vm, args.get(1))?;
    with(vm, args.get(0), |port| match &port.peer {
        Peer::One(peer) => peer.deliver(message),
        Peer::Group(name) => broadcast(name, Some(&port.own), message),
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
