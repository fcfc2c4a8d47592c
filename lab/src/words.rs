//! The words of a configuration, and the files that they name.

use std::path::Path;

use crate::Result;

/// The flags whose values are files to read.
const FILE_FLAGS: [&str; 8] = [
    "--policy",
    "--thresholds",
    "--replay-schedule",
    "--replay_schedule",
    "--load-profile",
    "--load_profile",
    "--env-file",
    "--env-file-if-exists",
];
/// Those whose values are modules to run first. Only one that begins with `./` or `../` is named from the working folder.
const MODULE_FLAGS: [&str; 3] = ["--require", "-r", "--import"];

/// Each of upshift's options as one word: `-r a.js` becomes `--require=a.js`.
pub fn joined(words: impl Iterator<Item = String>) -> Vec<String> {
    let mut options: Vec<String> = Vec::new();
    for word in words {
        match (options.last_mut(), word.as_str()) {
            (_, "-r") => options.push("--require".into()),
            (_, "-C") => options.push("--conditions".into()),
            (Some(last), _) if !word.starts_with('-') && last.starts_with("--") && !last.contains('=') => {
                *last = format!("{last}={word}");
            }
            _ => options.push(word),
        }
    }
    options
}

pub fn is_preload(word: &str) -> bool {
    word.split_once('=').is_some_and(|(flag, _)| MODULE_FLAGS.contains(&flag))
}

/// Whether `value` names, from the working folder, a file to read. `flag` is the one before it, if any.
fn names_file(flag: &str, value: &str) -> bool {
    if MODULE_FLAGS.contains(&flag) {
        return value.starts_with("./") || value.starts_with("../");
    }
    let path = Path::new(value);
    let is_surely_path = flag != "--policy" && FILE_FLAGS.contains(&flag);
    path.is_file() && (is_surely_path || value.contains('/') || path.extension().is_some())
}

/// A flag that reads a file, and its value.
fn reading_flag(word: &str) -> Option<(&str, &str)> {
    word.split_once('=').filter(|(flag, _)| FILE_FLAGS.contains(flag) || MODULE_FLAGS.contains(flag))
}

/// Whether the word by itself names a file to read.
pub fn is_input(word: &str) -> bool {
    let (flag, value) = reading_flag(word).unwrap_or(("", word));
    names_file(flag, value)
}

/// Words that still name their files in another working folder.
pub fn anchored(words: &[String]) -> Result<Vec<String>> {
    let mut anchored = Vec::new();
    let mut previous = "";
    for word in words {
        let (flag, value) = reading_flag(word).unwrap_or((previous, word));
        anchored.push(match names_file(flag, value) {
            true => format!("{}{}", &word[..word.len() - value.len()], std::path::absolute(value)?.display()),
            false => word.clone(),
        });
        previous = word;
    }
    Ok(anchored)
}
