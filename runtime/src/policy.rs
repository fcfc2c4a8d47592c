//! The engine in which a policy script runs. `internal/policy.js` is its other half. All messages are JSON.

use std::cell::OnceCell;
use std::sync::mpsc::{Receiver, Sender};

use upshift_vm::{Args, Function, JsResult, Native, Vm, trace_fields};

use crate::report::Uncaught;
use crate::scheduler::Scheduler;
use crate::{bindings, library, node};

pub enum Reply {
    /// To the last request.
    Answer(String),
    /// The script waits for this property of its `f`, in place of a request.
    Question(String),
    /// The script's error has been printed, and nothing more is answered.
    Threw,
}

/// Engine state.
#[derive(Default)]
struct Link(OnceCell<(Receiver<String>, Sender<Reply>)>);
trace_fields!(Link {} untraced { 0 });

static ASK: Native = Native::new("ask", 1, ask);

fn ask(vm: &Vm, args: &Args<'_>) -> JsResult {
    let (requests, replies) = vm.state::<Link>().0.get().expect("`serve` has set it");
    _ = replies.send(Reply::Question(bindings::text(vm, args.get(0))?));
    bindings::string(vm, &requests.recv().map_err(|error| vm.error(error))?)
}

/// Has a fresh engine answer requests until there are no more. If the script throws, prints the error and returns.
pub fn serve(vm: &Vm, requests: Receiver<String>, replies: Sender<Reply>) {
    node::define_globals(vm);
    let (requests, replies) = vm.state::<Link>().0.get_or_init(|| (requests, replies));
    let answer_all = || -> JsResult<()> {
        library::call(vm, "internal/policy", "connect", &[Function::native(vm, &ASK, &[]).into()])?;
        for request in requests {
            let answer = library::call(vm, "internal/policy", "answer", &[bindings::string(vm, &request)?])?;
            Scheduler::of(vm).drain(vm)?;
            _ = replies.send(Reply::Answer(bindings::text(vm, answer)?));
        }
        Ok(())
    };
    if let Err(throw) = answer_all() {
        Uncaught::catch(vm, throw).print(vm);
        _ = replies.send(Reply::Threw);
    }
}
