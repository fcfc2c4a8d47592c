//! What `--print-ir` and `--record-listings` show of a compilation.

use upshift_codegen::{MachineCode, instructions};
use upshift_vm::events::{Event, Site, Stage};
use upshift_vm::{Code, StackFrame, Vm};

use crate::ir::PositionId;

/// The graph after one stage.
pub struct Snapshot {
    pub stage: &'static str,
    pub lines: Vec<(String, Option<PositionId>)>,
}

pub fn title(code: &Code) -> String {
    let entry = code.osr_offset.map(|at| format!(" (OSR at {at})")).unwrap_or_default();
    format!("{}{entry} [{}]", code.function.label(), code.tier.name())
}

/// What a builtin does is shown at the program's call of it.
pub fn site(vm: &Vm, code: &Code, position: PositionId) -> Option<Site> {
    let positions = code.positions.get()?;
    let mut callers = std::iter::successors(positions.get(position.index()), |at| positions.get(at.caller? as usize));
    let at = callers.find(|at| at.function.user_script().is_some())?;
    Some(StackFrame::from(*at).site(vm))
}

pub fn text(snapshots: &[Snapshot]) -> String {
    let lines = |snapshot: &Snapshot| snapshot.lines.iter().map(|(line, _)| format!("{line}\n")).collect::<String>();
    snapshots.iter().map(|snapshot| format!("-- after {}\n{}", snapshot.stage, lines(snapshot))).collect()
}

/// Cranelift prints an instruction's location before it, as `@` and hexadecimal digits.
fn clif_line(line: &str) -> (String, Option<PositionId>) {
    let located = line.strip_prefix('@').and_then(|rest| rest.split_once(' '));
    match located.and_then(|(digits, text)| Some((u32::from_str_radix(digits, 16).ok()?, text))) {
        Some((position, text)) => (format!("    {}", text.trim_start()), Some(PositionId(position))),
        None if line.starts_with(' ') => (format!("    {}", line.trim_start()), None),
        None => (line.into(), None),
    }
}

pub fn emit(vm: &Vm, code: &Code, mut snapshots: Vec<Snapshot>, machine_code: &MachineCode) {
    if let Some(clif) = &machine_code.clif {
        snapshots.push(Snapshot { stage: "cranelift", lines: clif.lines().map(clif_line).collect() });
    }
    let locations = &machine_code.locations;
    let lines = instructions(&machine_code.bytes, 0).into_iter().map(|(offset, text)| {
        let at = locations.get(locations.partition_point(|(range, _)| range.end <= offset));
        (format!("{offset:5x}  {text}"), at.filter(|(range, _)| range.contains(&offset)).map(|at| PositionId(at.1)))
    });
    snapshots.push(Snapshot { stage: "machine-code", lines: lines.collect() });

    let positions = code.positions.get().expect("the graph is built");
    let stages = snapshots.into_iter().map(|Snapshot { stage, lines }| Stage {
        name: stage,
        lines: lines.into_iter().map(|(text, position)| (text, position.and_then(|at| site(vm, code, at)))).collect(),
    });
    let mut functions: Vec<_> = positions.iter().map(|at| at.function).collect();
    functions.sort_by_key(|function| (*function != code.function, function.id.0));
    functions.dedup();
    vm.events.emit(Event::Listing {
        function: code.function.reference(),
        tier: Some(code.tier),
        osr: code.osr_offset.is_some(),
        sources: functions.iter().filter_map(|function| function.excerpt()).collect(),
        stages: stages.collect(),
    });
}
