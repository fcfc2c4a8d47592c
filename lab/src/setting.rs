//! What a command line means where it is run: the files behind its relative names, and the variables that engines read.
//!
//! The plan has the names, and [`Inputs`](crate::inputs::Inputs) has the contents of the files. This ties the two together.

use std::collections::BTreeMap;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::Result;
use crate::program::{Program, digest};
use crate::results::Config;

/// Those that change what an engine loads or how it runs. JavaScriptCore's options, `JSC_*`, count too.
const VARIABLES: [&str; 9] = [
    "LD_PRELOAD",
    "NODE_COMPILE_CACHE",
    "NODE_ENV",
    "NODE_OPTIONS",
    "NODE_PATH",
    "NODE_PENDING_DEPRECATION",
    "NODE_PRESERVE_SYMLINKS",
    "NODE_V8_COVERAGE",
    "UV_THREADPOOL_SIZE",
];

/// A digest of each thing, by the words for it in a message.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Setting(BTreeMap<String, String>);

impl Setting {
    /// Programs that lie in `scratch` are the same from any folder.
    pub fn here(programs: &[Program], configs: &[Config], scratch: &Path) -> Result<Setting> {
        let mut setting = BTreeMap::new();
        for (name, value) in std::env::vars_os().filter(|(_, value)| !value.is_empty()) {
            let name = name.to_string_lossy();
            if VARIABLES.contains(&&*name) || name.starts_with("JSC_") {
                setting.insert(name.into(), digest(value.as_encoded_bytes()));
            }
        }
        let working_folder = std::env::current_dir()?;
        for program in programs {
            let folder = program.folder.as_ref().unwrap_or(&working_folder);
            let own = program.inputs.iter().chain([folder]).filter(|path| !path.starts_with(scratch));
            setting.insert(format!("the folder of {}", program.subject.name), places(own.cloned()));
        }
        for config in configs {
            for (word, path) in config.words.iter().zip(files_of(config)) {
                // A file that a flag writes may not be there yet, so only a path is known to be one beforehand.
                let is_known = path.is_absolute() || crate::words::is_input(word);
                if is_known {
                    setting.insert(format!("the file behind '{word}'"), places([path].into_iter()));
                }
            }
        }
        Ok(Setting(setting))
    }

    /// Something that is not the same in both.
    pub fn difference<'a>(&'a self, other: &'a Setting) -> Option<&'a str> {
        self.0.keys().chain(other.0.keys()).find(|what| self.0.get(*what) != other.0.get(*what)).map(String::as_str)
    }
}

fn places(paths: impl Iterator<Item = PathBuf>) -> String {
    let whole: Vec<_> = paths.map(|path| std::path::absolute(&path).unwrap_or(path)).collect();
    digest(format!("{whole:?}"))
}

/// The file that a word names, if it names one: itself, or its value.
pub fn file_in(word: &str) -> PathBuf {
    word.split_once('=').map_or(word, |(_, value)| value).into()
}

/// For each word. In an engine's command any may be found through `PATH`, as in `taskset 1 node`.
pub fn files_of(config: &Config) -> impl Iterator<Item = PathBuf> {
    let command = |word: &str| (config.flags.is_none() && !word.contains('/')).then(|| on_path(word)).flatten();
    config.words.iter().map(move |word| command(word).unwrap_or_else(|| file_in(word)))
}

fn on_path(name: &str) -> Option<PathBuf> {
    let can_run =
        |path: &PathBuf| path.metadata().is_ok_and(|file| file.is_file() && file.permissions().mode() & 0o111 != 0);
    let found = std::env::split_paths(&std::env::var_os("PATH")?).map(|folder| folder.join(name)).find(can_run)?;
    found.canonicalize().ok()
}
