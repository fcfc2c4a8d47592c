//! The files that a study's trials have read, so that trials from before and after an edit are never pooled.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use serde::{Deserialize, Serialize};

use crate::program::digest;
use crate::{Error, Result};

/// In place of the digest of a file that changed during the only trial that has had it. It equals no digest.
const UNSETTLED: &str = "unsettled";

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

/// The time of a file's last change, in nanoseconds of Unix time.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub struct Stamp(pub u128);

impl Stamp {
    fn at(time: SystemTime) -> Stamp {
        Stamp(time.duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default().as_nanos())
    }

    pub fn of(path: &Path) -> Option<Stamp> {
        path.metadata().and_then(|file| file.modified()).ok().map(Stamp::at)
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Sighting {
    /// With its length. It is read again only if those differ.
    Input(Stamp, u64),
    /// It changed during the trial that began at `start`. The next trial tells who did that: a program that makes a file
    /// makes it again, or has made it before loading it. `is_stale` if the trial may have had an older version.
    Written { start: SystemTime, stamp: Stamp, is_stale: bool },
}

/// Gathers [`Inputs`] while a study runs.
#[derive(Default)]
pub struct Watch {
    pub inputs: Inputs,
    seen: BTreeMap<PathBuf, Sighting>,
}

impl Watch {
    /// Notes a file of the trial that began at `start`, and that found it as `found`. Fails if an earlier trial had
    /// another version.
    pub fn note(&mut self, path: &Path, start: SystemTime, found: Option<Stamp>) -> Result<()> {
        let Some(file) = path.metadata().ok().filter(|file| file.is_file()) else { return Ok(()) };
        let path = std::path::absolute(path)?;
        let Some(name) = path.to_str() else { return Ok(()) };
        let stamp = Stamp::at(file.modified()?);
        let input = Sighting::Input(stamp, file.len());
        let is_stale = found.is_some_and(|found| found != stamp);
        let is_written = is_stale || (Stamp::at(start)..=Stamp::at(SystemTime::now())).contains(&stamp);
        let written = Sighting::Written { start, stamp, is_stale };
        let changed = || Error::new(format!("{name} changed while the study ran, so further trials would not compare"));
        match self.seen.get_mut(&path) {
            Some(earlier) if *earlier == input => return Ok(()),
            Some(Sighting::Written { start: then, is_stale: was_stale, .. }) if *then == start => {
                *was_stale |= is_stale;
                return Ok(());
            }
            Some(earlier @ Sighting::Written { .. }) if is_written => {
                *earlier = written;
                self.inputs.0.remove(name);
                return Ok(());
            }
            Some(Sighting::Written { stamp: then, is_stale: false, .. }) if *then == stamp => {
                self.inputs.0.remove(name);
            }
            Some(Sighting::Written { .. }) => {
                self.inputs.0.insert(name.into(), UNSETTLED.into());
                return Err(changed());
            }
            None if is_written && !self.inputs.0.contains_key(name) => {
                self.inputs.0.insert(name.into(), UNSETTLED.into());
                self.seen.insert(path, written);
                return Ok(());
            }
            _ => {}
        }
        let Ok(now) = std::fs::read(&path).map(digest) else { return Ok(()) };
        if *self.inputs.0.entry(name.into()).or_insert_with(|| now.clone()) != now {
            return Err(changed());
        }
        self.seen.insert(path, input);
        Ok(())
    }
}
