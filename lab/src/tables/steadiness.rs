//! The tables of warm-up: which processes settle, when, and what moved them.

use super::comparison::{figure_cells, start_row};
use super::{ABSENT, Cell, Table, millis, name};
use crate::analysis::{Analysis, Measure};
use crate::results::{ConfigId, ProgramId};
use crate::statistics::median;
use crate::steady_state::{Agreement, Class, Course, LEAST_ITERATIONS};

fn classes(courses: &[Course]) -> Vec<Class> {
    courses.iter().map(|course| course.class).collect()
}

/// Such as `bad inconsistent: 27 warm-up, 3 slowdown`.
fn described(courses: &[Course]) -> String {
    let classes = classes(courses);
    let tally = |class: Class| {
        let count = classes.iter().filter(|&&each| each == class).count();
        (count > 0).then(|| format!("{count} {}", class.name()))
    };
    match Agreement::of(&classes) {
        None => format!("none: fewer than {LEAST_ITERATIONS} iterations"),
        Some(Agreement::All(class)) => class.name().into(),
        Some(mixed) => {
            format!("{}: {}", mixed.name(), Class::ALL.into_iter().filter_map(tally).collect::<Vec<_>>().join(", "))
        }
    }
}

fn starts(courses: &[Course]) -> impl Iterator<Item = usize> + Clone {
    courses.iter().filter_map(|course| course.steady_from)
}

fn usual_start(courses: &[Course]) -> Option<usize> {
    median(starts(courses).map(|start| start as f64)).map(|start| start.ceil() as usize)
}

/// The median, and the range if there is one. People count from 1.
fn start_cell(courses: &[Course]) -> Cell {
    match (usual_start(courses), starts(courses).min(), starts(courses).max()) {
        (Some(usual), Some(low), Some(high)) if low < high => {
            format!("iteration {} ({} to {})", usual + 1, low + 1, high + 1).into()
        }
        (Some(usual), ..) => format!("iteration {}", usual + 1).into(),
        _ => ABSENT.into(),
    }
}

pub fn by_program(analysis: &Analysis<'_>) -> Table {
    let plan = analysis.plan;
    let head = ["program", "configuration", "class", "steady from", "warm-up", "ratio", "steady iteration", "ratio"];
    let mut table = Table::new("Warm-up and steady state", head);
    for program in plan.program_ids() {
        let courses: Vec<_> = plan.config_ids().map(|config| analysis.courses(program, config)).collect();
        // Warm-up is the same iterations for every configuration, so that its ratio compares the same work.
        let split = courses.iter().filter_map(|courses| usual_start(courses)).max().unwrap_or(0);
        for (config, courses) in plan.config_ids().zip(&courses) {
            if analysis.samples(program, config).all(|sample| sample.iterations.len() < 2) {
                continue;
            }
            let mut row = start_row(analysis, program, config);
            row.push(described(courses).into());
            if usual_start(courses).is_some() {
                row.push(start_cell(courses));
                let measures = [Measure::WarmUp(split), Measure::Steady];
                row.extend(measures.into_iter().flat_map(|measure| figure_cells(analysis, (program, measure), config)));
            }
            table.rows.push(row);
        }
    }
    table
}

/// How many programs and processes of each configuration are in each class.
pub fn census(analysis: &Analysis<'_>) -> Table {
    let kinds =
        Class::ALL.map(Agreement::All).into_iter().chain([Agreement::GoodInconsistent, Agreement::BadInconsistent]);
    let head = ["configuration"].into_iter().chain(kinds.clone().map(Agreement::name));
    let mut table = Table::new("Programs by class", head.chain(["always steady", "steady processes"]));
    for config in analysis.plan.config_ids() {
        let programs = analysis.plan.program_ids().map(|program| classes(&analysis.courses(program, config)));
        let programs: Vec<_> = programs.filter(|classes| !classes.is_empty()).collect();
        if programs.len() < 2 {
            continue;
        }
        let count = |kind| programs.iter().filter(|classes| Agreement::of(classes) == Some(kind)).count();
        let always = programs.iter().filter(|classes| !classes.contains(&Class::NoSteadyState)).count();
        let processes = programs.concat();
        let steady = processes.iter().filter(|&&class| class != Class::NoSteadyState).count();
        let mut row = vec![name(analysis, config)];
        row.extend(kinds.clone().map(|kind| count(kind).to_string().into()));
        row.extend([
            format!("{always} of {}", programs.len()).into(),
            format!("{steady} of {}", processes.len()).into(),
        ]);
        table.rows.push(row);
    }
    table
}

pub fn changepoints(analysis: &Analysis<'_>) -> Table {
    let head = ["program", "configuration", "iteration", "from", "to", "behind it"];
    let mut table = Table::new("Changepoints of the recorded processes", head);
    for program in analysis.plan.program_ids() {
        for config in analysis.plan.config_ids() {
            table.rows.extend(changepoint_rows(analysis, program, config));
        }
    }
    table
}

/// One for each cause.
fn changepoint_rows(analysis: &Analysis<'_>, program: ProgramId, config: ConfigId) -> Vec<Vec<Cell>> {
    let mut rows = Vec::new();
    for change in analysis.recorded(program, config).into_iter().flat_map(|(_, profile)| &profile.changes) {
        let mut causes = change.causes.iter().map(|cause| cause.text.as_str());
        let mut row = start_row(analysis, program, config);
        row.push(change.iteration.saturating_add(1).to_string().into());
        row.extend([change.before_ms, change.after_ms].map(|ms| millis(Some(ms))));
        let indent = row.len();
        row.push(causes.next().unwrap_or("no compilation, deoptimization or collection").into());
        rows.push(row);
        rows.extend(causes.map(|cause| (0..indent).map(|_| Cell::default()).chain([cause.into()]).collect()));
    }
    rows
}
