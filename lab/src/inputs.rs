//! The files that a study's trials have read, so that trials from before and after an edit are never pooled.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use serde::{Deserialize, Serialize};

use crate::program::digest;
use crate::{Error, Result};

/// The digest of each file, by its absolute path.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Inputs(BTreeMap<String, String>);

impl Inputs {
    /// A file that is no longer as it was.
    pub fn edited(&self) -> Option<&str> {
        let is_edited =
            |(path, known): &(&String, &String)| !std::fs::read(path).is_ok_and(|now| digest(now) == **known);
        self.0.iter().find(is_edited).map(|(path, _)| path.as_str())
    }

    /// A file of which the two have read different versions.
    pub fn conflict(&self, other: &Inputs) -> Option<&str> {
        let differs = |(path, own): &(&String, &String)| other.0.get(*path).is_some_and(|theirs| theirs != *own);
        self.0.iter().find(differs).map(|(path, _)| path.as_str())
    }

    pub fn absorb(&mut self, other: Inputs) {
        self.0.extend(other.0);
    }

    pub fn paths(&self) -> impl Iterator<Item = &String> {
        self.0.keys()
    }
}

#[derive(PartialEq)]
enum Sighting {
    /// With the time of its last change, and its length. It is read again only if those differ.
    Input(SystemTime, u64),
    /// A trial wrote it, so its changes are the program's own doing.
    Output,
}

/// Gathers [`Inputs`] while a study runs.
#[derive(Default)]
pub struct Watch {
    pub inputs: Inputs,
    seen: BTreeMap<PathBuf, Sighting>,
}

impl Watch {
    /// Notes a file of the trial that began at `start`. Fails if an earlier trial had another version.
    pub fn note(&mut self, path: &Path, start: SystemTime) -> Result<()> {
        let Some(file) = path.metadata().ok().filter(|file| file.is_file()) else { return Ok(()) };
        let path = std::path::absolute(path)?;
        let modified = file.modified()?;
        let sighting = Sighting::Input(modified, file.len());
        if self.seen.get(&path).is_some_and(|earlier| [&sighting, &Sighting::Output].contains(&earlier)) {
            return Ok(());
        }
        let Some(name) = path.to_str() else { return Ok(()) };
        if !self.inputs.0.contains_key(name) && (start..=SystemTime::now()).contains(&modified) {
            self.seen.insert(path, Sighting::Output);
            return Ok(());
        }
        let Ok(now) = std::fs::read(&path).map(digest) else { return Ok(()) };
        if *self.inputs.0.entry(name.into()).or_insert_with(|| now.clone()) != now {
            return Err(Error::new(format!("{name} changed while the study ran, so further trials would not compare")));
        }
        self.seen.insert(path, sighting);
        Ok(())
    }
}
