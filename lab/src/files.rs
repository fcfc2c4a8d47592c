//! Writing the files that the user has named, without losing what they held.

use std::fs::Permissions;
use std::io::Write;
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::Path;

use crate::{Error, Result, tell};

fn unwritable(path: &Path, error: std::io::Error) -> Error {
    Error::new(format!("cannot write {}: {error}", path.display()))
}

/// A device or a pipe has nothing to lose, and neither has an empty file.
pub fn has_contents(path: &Path) -> bool {
    path.metadata().is_ok_and(|file| file.is_file() && file.len() > 0)
}

/// Fails if `out` is one of `inputs`, under any name.
pub fn refuse_inputs(out: &Path, inputs: impl IntoIterator<Item = impl AsRef<Path>>) -> Result<()> {
    let identity =
        |path: &Path| path.metadata().ok().filter(|file| file.is_file()).map(|file| (file.dev(), file.ino()));
    match identity(out) {
        Some(own) if inputs.into_iter().any(|input| identity(input.as_ref()) == Some(own)) => {
            Err(Error::usage(format!("{} is one of the files to read; it is left as it is", out.display())))
        }
        _ => Ok(()),
    }
}

/// Copies a file to `NAME.~N~`, as `cp --backup=numbered` would.
pub fn back_up(path: &Path) -> Result<()> {
    let mut names = (1..).map(|number| path.with_added_extension(format!("~{number}~")));
    let backup = names.find(|name| name.symlink_metadata().is_err()).expect("numbers do not run out");
    std::fs::copy(path, &backup).map_err(|error| unwritable(&backup, error))?;
    tell(format_args!("The earlier {} is kept as {}.", path.display(), backup.display()));
    Ok(())
}

/// Writes a file, and keeps a backup of any other contents that it had.
pub fn publish(path: &Path, contents: impl AsRef<[u8]>) -> Result<()> {
    if has_contents(path) && !std::fs::read(path).is_ok_and(|earlier| earlier == contents.as_ref()) {
        back_up(path)?;
    }
    replace(path, contents.as_ref())
}

/// The file is whole even if the process ends meanwhile. A link to it stays a link.
pub fn replace(path: &Path, contents: &[u8]) -> Result<()> {
    let attempt = || {
        let permissions = match path.metadata() {
            Ok(file) if !file.is_file() => return std::fs::write(path, contents),
            Ok(file) => file.permissions(),
            Err(_) => Permissions::from_mode(0o666),
        };
        let target = path.canonicalize().or_else(|_| std::path::absolute(path))?;
        let mut draft =
            tempfile::Builder::new().permissions(permissions).tempfile_in(target.parent().unwrap_or(&target))?;
        draft.write_all(contents)?;
        draft.persist(&target).map(drop).map_err(|failure| failure.error)
    };
    attempt().map_err(|error| unwritable(path, error))
}
