//! Symmetric ciphers.

use std::cell::RefCell;

use upshift_crypto::cipher::{self, Cipher};
use upshift_vm::{Args, JsResult, Member, Value, Vm};

use super::{deliver, owned, throw};
use crate::bindings::bytes::{allocate, change, encoded, prototype, view};
use crate::bindings::{handle, state_of, text};
use crate::codec::Encoding;

type State = RefCell<Cipher>;

pub static MEMBERS: &[Member] = &[
    // `create(family, mode, key, iv, encrypts)`
    Member::method("create", 5, |vm, args| {
        let family = text(vm, args.get(0))?;
        let mode = text(vm, args.get(1))?;
        let cipher =
            Cipher::new(&family, &mode, &view(vm, args.get(2))?, &view(vm, args.get(3))?, args.get(4).to_boolean());
        Ok(handle(vm, State::new(cipher.map_err(|error| throw(vm, error))?)))
    }),
    Member::method("update", 3, update),
    Member::method("setPadding", 2, |vm, args| {
        state_of::<State>(vm, args.get(0))?.0.borrow_mut().pads = args.get(1).to_boolean();
        Ok(Value::UNDEFINED)
    }),
    Member::method("addAssociated", 2, |vm, args| {
        let added = state_of::<State>(vm, args.get(0))?.0.borrow_mut().add_associated(&view(vm, args.get(1))?);
        added.map(|()| Value::UNDEFINED).map_err(|error| throw(vm, error))
    }),
    // `finish(cipher, expected tag)`
    Member::method("finish", 2, |vm, args| {
        let last = state_of::<State>(vm, args.get(0))?.0.borrow_mut().finish(&view(vm, args.get(1))?);
        deliver(vm, last)
    }),
    // `wrap(key, input, pads, encrypts)`
    Member::method("wrap", 4, |vm, args| {
        let key = owned(vm, args.get(0))?;
        deliver(vm, cipher::wrap(&key, &owned(vm, args.get(1))?, args.get(2).to_boolean(), args.get(3).to_boolean()))
    }),
];

/// `update(cipher, data, encoding)`
fn update(vm: &Vm, args: &Args<'_>) -> JsResult {
    let state = state_of::<State>(vm, args.get(0))?;
    let prototype = prototype(vm)?;
    let input = encoded(vm, args.get(1), Encoding::of(args.get(2)))?;
    let length = state.0.borrow().output_length(input.len());
    let output = allocate(vm, prototype, length)?.into();
    let outcome = change(vm, output, |bytes| state.0.borrow_mut().update(&input, bytes))?;
    outcome.map(|()| output).map_err(|error| throw(vm, error))
}
