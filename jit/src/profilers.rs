//! Telling profilers of new code: Linux `perf`, and the engine's own.

use std::io;
use std::path::Path;

use upshift_codegen::MachineCode;
use upshift_codegen::perf::{self, SourceLine};
use upshift_gc::CodeBlock;
use upshift_vm::flags::Flags;
use upshift_vm::{Code, Gc, Vm};

use crate::ir::PositionId;
use crate::listing;

/// Opens the files that the flags ask for, before any code is made.
pub fn open_perf_files(flags: &Flags) -> io::Result<()> {
    if flags.perf_basic_prof {
        perf::open_map()?;
    }
    if flags.perf_prof {
        perf::open_dump(Path::new(flags.perf_prof_path.as_deref().unwrap_or(".")))?;
    }
    Ok(())
}

/// Whether any of them wants to know where each instruction stems from.
pub fn want_locations(flags: &Flags) -> bool {
    flags.perf_prof || flags.cpu_prof
}

fn source_lines(vm: &Vm, code: &Code, machine_code: &MachineCode) -> Vec<SourceLine> {
    let function = code.function.reference();
    let prologue = (function.line > 0).then_some(SourceLine { offset: 0, file: function.file, line: function.line });
    let located = machine_code.locations.iter().filter_map(|(range, position)| {
        let site = listing::site(vm, code, PositionId(*position))?;
        Some(SourceLine { offset: range.start, file: site.file, line: site.line })
    });
    let mut lines: Vec<_> = prologue.into_iter().chain(located).collect();
    lines.dedup_by(|next, last| next.line == last.line && next.file == last.file);
    // `perf` ends its table at the last entry.
    let end = machine_code.bytes.len() as u32;
    lines.extend(lines.last().map(|last| SourceLine { offset: end, file: last.file.clone(), line: last.line }));
    lines
}

/// `code` has its tables, and is about to be installed in `block`.
pub fn announce(vm: &Vm, code: Gc<Code>, block: &CodeBlock, machine_code: &MachineCode) {
    if let Some(profiler) = &vm.profiler {
        profiler.add_code(code, block.address()..block.address() + block.size(), &machine_code.locations);
    }
    if vm.flags.perf_basic_prof || vm.flags.perf_prof {
        let function = code.function.reference();
        let unnamed = if code.function.label().is_empty() { "<anonymous>" } else { "" };
        let name = format!("{unnamed}{} {}:{}", listing::title(&code), function.file, function.line);
        let lines = if vm.flags.perf_prof { source_lines(vm, &code, machine_code) } else { Vec::new() };
        perf::record(block, &name, &lines);
    }
}
