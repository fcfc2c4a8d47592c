//! Running an ES module again and again.
//!
//! To import it anew would compile it anew, and no iteration would be warm. So a copy runs, in which all but the imports is
//! the body of one function:
//!
//! ```text
//! import { a } from "./a.js";         async function upshiftLabBody() { ;
//! export const b = await a();         ;      const b = await a();
//!                                     }
//!                                     import { a } from "./a.js";
//!                                     upshiftLab.repeat(upshiftLabBody);
//! ```
//!
//! The copy must find what the original would, on any engine, and the user's folders are not ours to write in. So it lies
//! in a mirror of the folders above the original, whose every other entry is a link to the real one.

use std::path::{Path, PathBuf};

use serde_json::{Value as Json, json};
use upshift_frontend::ast::{ModuleLink, StmtKind};
use upshift_frontend::{Arena, Name, Options, Parsed, Source, Span, parse_function_body, parse_module};

use crate::{Error, Result, read, write};

/// The folder that stands for the root.
const MIRROR: &str = "upshift-lab-mirror";
/// Half of the main thread's.
const PARSER_STACK: usize = 4 << 20;

/// The path for which one in a mirror stands. Any other stands for itself.
pub fn original(path: &str) -> &str {
    path.split_once(MIRROR).map_or(path, |(_, original)| original)
}

/// The place of an absolute path in the mirror that `folder` holds.
pub fn mirrored(path: &Path, folder: &Path) -> PathBuf {
    folder.join(MIRROR).join(path.strip_prefix("/").unwrap_or(path))
}

/// Writes the copy into `folder` and returns its path, unless the file is CommonJS.
pub fn repeated(path: &Path, text: &str, driver: &str, folder: &Path) -> Result<Option<PathBuf>> {
    let source = Source::from(text);
    let stack_limit = (&raw const source).addr().saturating_sub(PARSER_STACK);
    let options = Options { stack_limit, allow_natives: true, ..Options::default() };
    let is_declared = is_declared_module(path);
    if !is_declared.unwrap_or_else(|| parse_function_body(&source, &[], &options).is_err()) {
        return Ok(None);
    }
    let arena = Arena::new();
    let parsed = parse_module(&arena, &source, &options).map_err(|error| {
        Error::new(format!("{}:{}: {error}", path.display(), source.line_column(error.span.start).line))
    })?;
    let (body, links) = take_apart(&parsed);

    let driver_path = folder.join("lab-driver.mjs");
    write(&driver_path, driver)?;
    let copy = mirror(path, folder)?;
    let [driver_path, path] = [&*driver_path, path].map(|path| json!(path.to_string_lossy()));
    let start = format!("globalThis.upshiftLab.repeatModule(upshiftLabBody, import.meta, {path});");
    write(&copy, format!("async function upshiftLabBody() {{ {body}\n}}\nimport {driver_path};\n{links}{start}\n"))?;
    Ok(Some(copy))
}

/// By Node's rule: the extension, or else the nearest `package.json`. Where both are silent, the syntax decides.
fn is_declared_module(path: &Path) -> Option<bool> {
    match path.extension().and_then(|extension| extension.to_str()) {
        Some("mjs") => Some(true),
        Some("cjs") => Some(false),
        _ => {
            let manifest = path.ancestors().skip(1).find_map(|folder| read(&folder.join("package.json")).ok())?;
            serde_json::from_str::<Json>(&manifest).ok()?["type"].as_str().map(|kind| kind == "module")
        }
    }
}

/// The text without `import` and `export`, in which lines keep their numbers, and the statements that load other modules.
fn take_apart(parsed: &Parsed<'_>) -> (String, String) {
    let text = |start, end| parsed.source.slice(Span::new(start, end)).to_string();
    let blank = |text: &str| text.replace(|letter| !matches!(letter, '\n' | '\r'), " ").replacen(' ', ";", 1);
    let mut exports = parsed.module.iter().flat_map(|module| &module.local_exports);
    let has_nameless_default = exports.any(|export| export.local == Name::DEFAULT_EXPORT);
    let mut body = String::new();
    let mut links = String::new();
    let mut done = 0;
    for statement in parsed.body {
        let Span { start, end } = statement.span;
        let whole = || text(start, end);
        let replacement = match statement.kind {
            StmtKind::ModuleLink(ModuleLink::ExportNamed { from: None, .. }) => blank(&whole()),
            StmtKind::ModuleLink(_) => {
                links += &format!("{};\n", whole());
                blank(&whole())
            }
            StmtKind::Export { declaration, is_default } if !(is_default && has_nameless_default) => {
                blank(&text(start, declaration.span.start)) + &text(declaration.span.start, end)
            }
            StmtKind::Export { .. } | StmtKind::ExportDefault { .. } => {
                let whole = whole();
                let (keyword, value) = whole.split_once("default").expect("it is a default export");
                // After the comma, a function or a class is an expression.
                format!("{}     0,{value};", blank(keyword))
            }
            _ => continue,
        };
        body += &(text(done, start) + &replacement);
        done = end;
    }
    (body + &text(done, parsed.source.len() as u32), links)
}

/// Returns the place of `file` in the mirror, which is left free.
fn mirror(file: &Path, scratch: &Path) -> Result<PathBuf> {
    let mirrored = |path: &Path| mirrored(path, scratch);
    for (below, folder) in file.ancestors().zip(file.ancestors().skip(1)) {
        std::fs::create_dir_all(mirrored(folder))?;
        // A folder may let us pass, and not let us list it.
        let entries = folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path());
        for entry in entries.filter(|entry| entry != below) {
            std::os::unix::fs::symlink(&entry, mirrored(&entry))?;
        }
    }
    Ok(mirrored(file))
}
