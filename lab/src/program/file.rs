//! A program of the user's: as it is, or wrapped in a function that `js/repeat.js` calls again and again.

use std::path::{Path, PathBuf};

use serde_json::json;

use super::suite::Entry;
use super::{Files, Loader, Program, module};
use crate::{Error, Result, read, write};

const REPEAT: &str = include_str!("../../js/repeat.js");

impl Loader<'_> {
    /// `folder` is where it runs, if not in the working folder.
    pub(super) fn file(&self, entry: &Entry, folder: Option<&Path>) -> Result<Program> {
        let located = |path: &PathBuf| folder.map_or_else(|| path.clone(), |folder| folder.join(path));
        let text = read(&located(&entry.file))?;
        let path = std::path::absolute(located(&entry.file))?;
        let scripts: Vec<_> = entry.scripts.iter().flatten().map(located).collect();
        let iterations = self.workload.iterations.or(entry.iterations);
        let arguments = [&entry.arguments[..], &self.workload.arguments].concat();
        let mut subject =
            self.subject(&entry.name, &format!("{iterations:?} {arguments:?} {:?} {text}", entry.scripts));
        subject.fixed_time = entry.fixed_time;

        let is_copied = iterations.is_some() || entry.scripts.is_some();
        if is_copied && text.chars().take(2).any(|c| c == '\0') {
            let problem = "is UTF-32, or UTF-16 with no byte order mark; save it as UTF-8";
            return Err(Error::usage(format!("{} {problem}", path.display())));
        }
        // The file's lines keep their numbers.
        let body = text.strip_prefix("#!").map_or_else(|| text.clone(), |rest| format!("//{rest}"));
        let driver = super::prelude(iterations) + REPEAT;
        let files = match (&entry.scripts, iterations) {
            (None, None) => Files::Plain(path.clone()),
            (None, Some(_)) => Files::Plain(self.repeated(&path.canonicalize()?, &body, &driver)?),
            (Some(_), None) => self.in_shell(&driver, &scripts, &path, &body)?,
            (Some(_), Some(_)) => {
                self.in_shell(&driver, &scripts, &path, &format!("upshiftLab.repeat(function () {{ {body}\n}});\n"))?
            }
        };
        Ok(Program {
            folder: folder.map(Path::to_owned),
            arguments,
            is_driven: iterations.is_some(),
            inputs: scripts.into_iter().chain([path]).collect(),
            ..Program::new(subject, files)
        })
    }

    /// The file to run in place of `path`.
    fn repeated(&self, path: &Path, body: &str, driver: &str) -> Result<PathBuf> {
        let folder = self.own_folder()?;
        if let Some(copy) = module::repeated(path, body, driver, &folder)? {
            return Ok(copy);
        }
        let function = format!("function (exports, require, module, __filename, __dirname) {{ {body}\n}}");
        let main = folder.join("lab-driver.cjs");
        let given = json!({ "file": path.to_string_lossy(), "code": function });
        write(&main, format!("{driver}Object.assign(upshiftLab, {given});\n{}", include_str!("../../js/file.js")))?;
        Ok(main)
    }

    fn in_shell(&self, driver: &str, scripts: &[PathBuf], path: &Path, text: &str) -> Result<Files> {
        let folder = self.own_folder()?;
        let prelude = folder.join("lab-prelude.js");
        // So that tables give it the original's name.
        let copy = module::mirrored(&path.canonicalize()?, &folder);
        std::fs::create_dir_all(copy.with_file_name(""))?;
        write(&prelude, driver)?;
        write(&copy, text)?;
        let parts = [&[prelude], scripts, &[copy]].concat();
        let joined = folder.join("lab-joined.js");
        write(&joined, parts.iter().map(|part| read(part)).collect::<Result<Vec<_>>>()?.join("\n;"))?;
        Ok(Files::Scripts { parts, joined })
    }
}
