//! A suite file, which names programs, their arguments and their set-up. `docs/lab.md` describes it.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde::Deserialize;
use serde_json::Value as Json;

use super::{Loader, Program};
use crate::results::Size;
use crate::{Error, Result, read, tell};

const VERSION: u64 = 1;
/// Of the suite file in a folder.
const USUAL_NAME: &str = "suite.json";

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Suite {
    #[serde(default)]
    setup: Vec<Step>,
    programs: Vec<Entry>,
    /// The file's own.
    #[serde(skip)]
    folder: PathBuf,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Step {
    run: String,
    /// If this exists, the step is done.
    creates: Option<PathBuf>,
}

/// One program, with paths from the suite's folder.
#[derive(Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Entry {
    pub name: String,
    pub file: PathBuf,
    pub arguments: Vec<String>,
    pub iterations: Option<u32>,
    /// If there is such a list, these and then the file run as classic scripts in each engine's shell.
    pub scripts: Option<Vec<PathBuf>>,
    pub sizes: Vec<u64>,
    pub fixed_time: bool,
}

impl Suite {
    pub fn read(place: &Path) -> Result<Suite> {
        let path = if place.is_dir() { place.join(USUAL_NAME) } else { place.to_owned() };
        let refuse = |problem: String| Error::usage(format!("the suite {} {problem}", path.display()));
        let mut json: Json =
            serde_json::from_str(&read(&path)?).map_err(|error| refuse(format!("is not JSON: {error}")))?;
        let version = json.as_object_mut().and_then(|fields| fields.remove("version")).unwrap_or_default();
        if version != VERSION {
            return Err(refuse(format!("has \"version\": {version}, and this upshift reads {VERSION}")));
        }
        let mut suite = Suite::deserialize(json).map_err(|error| refuse(format!("is wrong: {error}")))?;
        suite.folder = path.canonicalize()?.with_file_name("");
        if suite.programs.is_empty() {
            return Err(refuse("has no programs".into()));
        }
        let mut names = BTreeSet::new();
        for (number, entry) in (1..).zip(&mut suite.programs) {
            let stem = entry.file.file_stem().ok_or_else(|| refuse(format!("names no file for program {number}")))?;
            if entry.name.is_empty() {
                entry.name = stem.to_string_lossy().into();
            }
            if !names.insert(entry.name.clone()) {
                return Err(refuse(format!("is wrong: two programs are named '{}'", entry.name)));
            }
            if entry.iterations == Some(0) || !entry.sizes.is_sorted_by(|smaller, larger| smaller < larger) {
                return Err(refuse(format!("is wrong at {}: iterations start at 1, and sizes must rise", entry.name)));
            }
        }
        Ok(suite)
    }

    fn set_up(&self) -> Result<()> {
        for Step { run, creates } in &self.setup {
            if creates.as_ref().is_some_and(|path| self.folder.join(path).exists()) {
                continue;
            }
            tell(format_args!("Setting up {}: {run}", self.folder.display()));
            let mut command = Command::new("sh");
            command.args(["-c", run]).current_dir(&self.folder).stdin(Stdio::null()).stdout(std::io::stderr());
            let status = command.status()?;
            if !status.success() {
                return Err(Error::new(format!("the set-up `{run}` ended with {status}")));
            }
        }
        Ok(())
    }

    pub fn load(&self, loader: &Loader<'_>, mut is_wanted: impl FnMut(&str) -> bool) -> Result<Vec<Program>> {
        let wanted: Vec<_> = self.programs.iter().filter(|entry| is_wanted(&entry.name)).collect();
        if !wanted.is_empty() {
            self.set_up()?;
        }
        let mut programs = Vec::new();
        for entry in wanted {
            if entry.sizes.is_empty() {
                programs.push(loader.file(entry, Some(&self.folder))?);
            }
            for &count in &entry.sizes {
                let mut sized = Entry { name: format!("{}/{count}", entry.name), ..entry.clone() };
                sized.arguments.push(count.to_string());
                let mut program = loader.file(&sized, Some(&self.folder))?;
                program.subject.size = Some(Size { family: entry.name.clone(), count });
                programs.push(program);
            }
        }
        Ok(programs)
    }
}
