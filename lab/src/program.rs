//! What a trial runs: a file, one of our benchmarks, or a program of a suite.

use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::json;
use sha2::{Digest, Sha256};

use crate::cli::Workload;
use crate::results::Subject;
use crate::{Error, Result, read, write};

macro_rules! benchmarks {
    ($($name:literal)*) => { [$(($name, include_str!(concat!("../../benchmarks/", $name, ".js")))),*] };
}

const BENCHMARKS: [(&str, &str); 13] = benchmarks! {
    "arrays" "bigints" "classes" "closures" "collections" "iterators" "json" "objects" "phases" "promises" "regexps"
    "strings" "typed-arrays"
};

/// Each program's name, and its files if they are not just that name.
const OCTANE: [(&str, &[&str]); 15] = [
    ("richards", &[]),
    ("deltablue", &[]),
    ("crypto", &[]),
    ("raytrace", &[]),
    ("earley-boyer", &[]),
    ("regexp", &[]),
    ("splay", &[]),
    ("navier-stokes", &[]),
    ("pdfjs", &[]),
    ("mandreel", &[]),
    ("gbemu", &["gbemu-part1", "gbemu-part2"]),
    ("code-load", &[]),
    ("box2d", &[]),
    ("zlib", &["zlib", "zlib-data"]),
    ("typescript", &["typescript", "typescript-input", "typescript-compiler"]),
];

pub struct Program {
    pub subject: Subject,
    /// Where it runs, if not in the working folder.
    pub folder: Option<PathBuf>,
    pub files: Files,
    pub arguments: Vec<String>,
    /// Whether it fails unless it reports its iterations.
    pub is_driven: bool,
}

pub enum Files {
    /// It runs as each engine runs a file.
    Plain(PathBuf),
    /// Classic scripts in one global scope, and the same in one file for engines that take only one.
    Scripts { parts: Vec<PathBuf>, joined: PathBuf },
}

pub fn digest(bytes: impl AsRef<[u8]>) -> String {
    format!("{:.16x}", Sha256::digest(bytes))
}

/// Writes what the programs need into `scratch`.
pub struct Loader<'a> {
    pub workload: &'a Workload,
    pub scratch: &'a Path,
    pub engine: &'a Path,
    pub checks_output: bool,
}

impl Loader<'_> {
    pub fn load(&self) -> Result<Vec<Program>> {
        let Workload { files, suites, only, .. } = self.workload;
        let mut programs = Vec::new();
        let mut offered = Vec::new();
        let mut is_wanted = |name: &str| {
            offered.push(name.to_owned());
            only.is_empty() || only.iter().any(|wanted| wanted == name)
        };
        for (index, path) in files.iter().enumerate() {
            programs.push(self.file(path, index)?);
        }
        for (suite, folder) in suites {
            let folder = Path::new(folder)
                .canonicalize()
                .map_err(|error| Error::usage(format!("the suite {suite} is ABSENT: cannot open {folder}: {error}")))?;
            match suite.as_str() {
                "octane" => {
                    for (name, files) in OCTANE.into_iter().filter(|(name, _)| is_wanted(name)) {
                        programs.push(self.octane(&folder, name, files)?);
                    }
                }
                "jetstream" => {
                    let names = self.jetstream_tests(&folder)?.into_iter().filter(|name| is_wanted(name));
                    programs.extend(names.map(|name| self.jetstream(&folder, name)));
                }
                "operations" => {
                    for (file, names) in self.operations(&folder)? {
                        let family = file.file_stem().unwrap_or_default().to_string_lossy();
                        let is_family_wanted = is_wanted(&family);
                        for name in names.iter().filter(|name| is_wanted(name) || is_family_wanted) {
                            programs.push(self.operation(&file, name, &format!("{family}/{name}"))?);
                        }
                    }
                }
                _ => {
                    return Err(Error::usage(format!(
                        "unknown suite '{suite}': expected octane, jetstream or operations"
                    )));
                }
            }
        }
        if files.is_empty() && suites.is_empty() {
            for (name, text) in BENCHMARKS.into_iter().filter(|(name, _)| is_wanted(name)) {
                programs.push(self.benchmark(name, text)?);
            }
        }
        match only.iter().find(|name| !offered.contains(name)) {
            Some(_) if offered.is_empty() => Err(Error::usage("--only chooses among a suite's programs, not files")),
            Some(name) => Err(Error::usage(format!("no program is named '{name}'; there are {}", offered.join(", ")))),
            None => Ok(programs),
        }
    }

    fn subject(&self, name: &str, text: &str) -> Subject {
        let digest = digest(format!("{:?} {text}", self.workload.iterations));
        Subject { name: name.into(), digest, checks_output: self.checks_output, is_operation: false }
    }

    fn prelude(&self) -> String {
        format!("{}upshiftLab.iterations = {};\n", include_str!("../js/prelude.js"), json!(self.workload.iterations))
    }

    fn file(&self, path: &Path, index: usize) -> Result<Program> {
        let text = read(path)?;
        let subject = self.subject(&path.to_string_lossy(), &text);
        let mut file = std::path::absolute(path)?;
        let is_driven = self.workload.iterations.is_some();
        if is_driven {
            if path.extension().is_some_and(|extension| extension == "mjs") {
                return Err(Error::usage(format!("--iterations cannot run the ES module {} again", path.display())));
            }
            let place = json!({ "file": file.to_string_lossy(), "folder": file.parent().map(Path::to_string_lossy) });
            let body = text.strip_prefix("#!").map_or_else(|| text.clone(), |rest| format!("//{rest}"));
            // The file's lines keep their numbers.
            let wrapped = format!(
                "function upshiftLabBody(exports, require, module, __filename, __dirname) {{ {body}\n}}\n{}\
                 Object.assign(upshiftLab, {place}, {{ body: upshiftLabBody }});\n{}",
                self.prelude(),
                include_str!("../js/file.js"),
            );
            let folder = self.scratch.join(format!("file-{index}"));
            std::fs::create_dir_all(&folder)?;
            file = folder.join(path.file_name().unwrap_or_default()).with_extension("cjs");
            write(&file, wrapped)?;
        }
        Ok(Program { subject, folder: None, files: Files::Plain(file), arguments: Vec::new(), is_driven })
    }

    /// The files lie in a folder of their own, so that events and schedules have short names that stay the same.
    fn scripts(&self, name: &str, mut parts: Vec<(String, String)>) -> Result<Program> {
        let folder = self.scratch.join(name);
        std::fs::create_dir_all(&folder)?;
        parts.insert(0, ("lab-prelude.js".into(), self.prelude()));
        parts.iter().try_for_each(|(file, text)| write(&folder.join(file), text))?;
        let whole = parts.iter().map(|(_, text)| text.as_str()).collect::<Vec<_>>().join("\n");
        let joined = PathBuf::from("lab-joined.js");
        write(&folder.join(&joined), &whole)?;
        let files = Files::Scripts { parts: parts.into_iter().map(|(file, _)| file.into()).collect(), joined };
        Ok(Program {
            subject: self.subject(name, &whole),
            folder: Some(folder),
            files,
            arguments: vec![],
            is_driven: true,
        })
    }

    fn benchmark(&self, name: &str, text: &str) -> Result<Program> {
        // Each is a CommonJS module, whose variables are not globals.
        let module = |text: &str| format!("(function () {{ {text}}})();\n");
        let parts = vec![
            ("lab-driver.js".into(), include_str!("../js/benchmarks.js").into()),
            ("harness.js".into(), module(include_str!("../../benchmarks/harness.js"))),
            (format!("{name}.js"), module(text)),
        ];
        self.scripts(name, parts)
    }

    fn octane(&self, folder: &Path, name: &str, files: &[&str]) -> Result<Program> {
        let own = [name];
        let files = ["base"].iter().chain(if files.is_empty() { &own } else { files }).map(|file| format!("{file}.js"));
        let mut parts =
            files.map(|file| read(&folder.join(&file)).map(|text| (file, text))).collect::<Result<Vec<_>>>()?;
        parts.push(("lab-driver.js".into(), include_str!("../js/octane.js").into()));
        self.scripts(name, parts)
    }

    /// Each file of a folder, or that one file, with the names that it exports.
    fn operations(&self, place: &Path) -> Result<Vec<(PathBuf, Vec<String>)>> {
        let mut files = vec![place.to_owned()];
        if place.is_dir() {
            files = place.read_dir()?.map(|entry| Ok(entry?.path())).collect::<Result<_>>()?;
            files.retain(|file| file.extension().is_some_and(|extension| extension == "js" || extension == "cjs"));
            files.sort();
        }
        let names = |file: PathBuf| {
            let code = format!("JSON.stringify(Object.keys(require({})))", json!(file.to_string_lossy()));
            let output = Command::new(self.engine).args(["--print", &code]).output()?;
            let problem =
                || format!("{} exports no operations: {}", file.display(), String::from_utf8_lossy(&output.stderr));
            let names = serde_json::from_slice(&output.stdout).ok().filter(|names: &Vec<String>| !names.is_empty());
            let names = names.ok_or_else(|| Error::usage(problem()))?;
            Ok((file, names))
        };
        files.into_iter().map(names).collect()
    }

    fn operation(&self, file: &Path, name: &str, label: &str) -> Result<Program> {
        let which = json!({ "file": file.to_string_lossy(), "name": name });
        let driver =
            format!("{}Object.assign(upshiftLab, {which});\n{}", self.prelude(), include_str!("../js/operation.js"));
        let path = self.scratch.join(format!("operation-{}.cjs", digest(&driver)));
        write(&path, driver)?;
        let subject = Subject { is_operation: true, ..self.subject(label, &read(file)?) };
        Ok(Program { subject, folder: None, files: Files::Plain(path), arguments: Vec::new(), is_driven: true })
    }

    fn jetstream_tests(&self, folder: &Path) -> Result<Vec<String>> {
        let list = |tags: &str| -> Result<Vec<String>> {
            let arguments = ["--shell", "cli.js", "--", "--no-prefetch", "--dump-test-list", tags];
            let output = Command::new(self.engine).args(arguments).current_dir(folder).output()?;
            if !output.status.success() {
                let problem = String::from_utf8_lossy(&output.stderr);
                return Err(Error::usage(format!("JetStream is ABSENT from {}: {problem}", folder.display())));
            }
            Ok(String::from_utf8_lossy(&output.stdout).lines().map(String::from).collect())
        };
        let left_out = list("--tag=wasm,intl,workertests")?;
        // This one is tagged as JavaScript, but it loads a WebAssembly module.
        let is_possible = |name: &String| !left_out.contains(name) && name != "source-map-wtb";
        Ok(list("--tag=all")?.into_iter().filter(is_possible).collect())
    }

    /// It checks its own results, and prints times.
    fn jetstream(&self, folder: &Path, name: String) -> Program {
        let mut arguments = vec!["--no-prefetch".into(), format!("--test={name}")];
        if let Some(count) = self.workload.iterations {
            arguments.extend([format!("--iteration-count={count}"), "--worst-case-count=1".into()]);
        }
        Program {
            subject: Subject { checks_output: false, ..self.subject(&name, "") },
            folder: Some(folder.into()),
            files: Files::Scripts { parts: vec!["cli.js".into()], joined: "cli.js".into() },
            arguments,
            is_driven: false,
        }
    }
}
