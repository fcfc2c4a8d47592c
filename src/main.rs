//! The `upshift` command. `docs/usage.md` describes it.

mod command;
mod syntax;

use std::io;
use std::process::exit;

use command::Command;
use upshift::Flags;
use upshift_runtime::options::Options;
use upshift_runtime::output::{Stream, complain};

#[global_allocator]
static ALLOCATOR: upshift_runtime::Allocator = upshift_runtime::Allocator;

/// The standard library allocates before `main`.
#[used]
#[unsafe(link_section = ".init_array")]
static PREPARE_ALLOCATOR: extern "C" fn() = upshift_runtime::Allocator::prepare;

/// As in Node.
const BAD_COMMAND_LINE: i32 = 9;

/// No thread goes on beside one that has left the heap or a lock half changed.
fn abort_on_panic() {
    let report = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        report(panic);
        std::process::abort()
    }));
}

fn main() {
    abort_on_panic();

    let command = Command::parse(std::env::args_os().skip(1)).unwrap_or_else(|error| {
        complain(error);
        exit(BAD_COMMAND_LINE)
    });
    exit(execute(command).unwrap_or_else(|error| {
        if error.kind() != io::ErrorKind::BrokenPipe {
            complain(error);
        }
        1
    }))
}

fn execute(command: Command) -> io::Result<i32> {
    let print = |text: String| Stream::Out.write(text.as_bytes()).map(|()| 0);
    match command {
        Command::Help => print(command::USAGE.to_owned() + &Flags::help() + &Options::help()),
        Command::Version => print(format!("upshift {}\n", env!("CARGO_PKG_VERSION"))),
        Command::ListPasses => print(upshift::pass_names().join("\n") + "\n"),
        Command::Lab(words) => Ok(upshift_lab::main(words)),
        Command::PrintSyntax(flags, program) => {
            upshift::on_engine_thread(flags, |flags| syntax::print(&flags, &program.inputs))?
        }
        Command::Run(flags, program) => upshift::run_and_exit(flags, &program).map(|never| match never {}),
    }
}
