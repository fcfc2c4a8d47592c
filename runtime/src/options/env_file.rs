//! Files of environment variables, as `--env-file` and `util.parseEnv` read them. Nothing in a value is substituted.

use std::io::ErrorKind;

use super::NodeOptions;
use crate::output::complain;

/// The variables of a file's text, in order.
pub fn parse(text: &str) -> Vec<(String, String)> {
    let text = text.trim_start_matches('\u{feff}').replace('\r', "");
    let mut variables = Vec::new();
    let mut rest = text.trim_start();
    while !rest.is_empty() {
        let (line, next_line) = rest.split_once('\n').unwrap_or((rest, ""));
        let Some((name, _)) = line.split_once('=').filter(|_| !line.starts_with('#')) else {
            rest = next_line.trim_start();
            continue;
        };
        let (value, after) = value_at(rest[name.len() + 1..].trim_start_matches([' ', '\t']));
        let name = name.strip_prefix("export ").unwrap_or(name).trim();
        if !name.is_empty() {
            variables.push((name.into(), value));
        }
        rest = after.split_once('\n').map_or("", |(_, next_line)| next_line).trim_start();
    }
    variables
}

/// The value with which `text` begins, and what follows it. Between quotation marks it may have several lines.
fn value_at(text: &str) -> (String, &str) {
    let (line, after_line) = text.split_at(text.find('\n').unwrap_or(text.len()));
    let Some(quote) = text.chars().next().filter(|first| "\"'`".contains(*first)) else {
        return (line.split('#').next().unwrap_or_default().trim().into(), after_line);
    };
    match text[1..].split_once(quote) {
        Some((value, after)) if quote == '"' => (value.replace("\\n", "\n"), after),
        Some((value, after)) => (value.into(), after),
        None => (line.into(), after_line),
    }
}

/// The variables of all the files that the options name. A later one overrides an earlier one.
pub fn load_all(options: &NodeOptions) -> Result<Vec<(String, String)>, String> {
    let mut variables = Vec::new();
    for (option, path) in options.given().filter(|(option, _)| option.starts_with("env-file")) {
        match std::fs::read(path) {
            Ok(bytes) => variables.extend(parse(&String::from_utf8_lossy(&bytes))),
            Err(error) if error.kind() != ErrorKind::NotFound => return Err(format!("cannot read {path}: {error}")),
            Err(_) if option == "env-file" => return Err(format!("{path}: not found")),
            Err(_) => complain(format_args!("{path} not found. Continuing without it.")),
        }
    }
    Ok(variables)
}
