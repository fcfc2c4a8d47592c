//! What a trial runs: a file, one of our benchmarks, or a program of a suite.

mod file;
mod module;
mod suite;

use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::json;
use sha2::{Digest, Sha256};

use crate::cli::Workload;
use crate::results::Subject;
use crate::{Error, Result, read, write};
pub use module::original;
use suite::{Entry, Suite};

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
    /// Whether its scores are in JetStream's words.
    pub is_jetstream: bool,
    /// The user's files that it was made from.
    pub inputs: Vec<PathBuf>,
}

impl Program {
    fn new(subject: Subject, files: Files) -> Program {
        Program {
            subject,
            folder: None,
            files,
            arguments: Vec::new(),
            is_driven: true,
            is_jetstream: false,
            inputs: Vec::new(),
        }
    }
}

fn prelude(iterations: Option<u32>) -> String {
    format!("{}upshiftLab.iterations = {};\n", include_str!("../js/prelude.js"), json!(iterations))
}

pub enum Files {
    /// It runs as each engine runs a file.
    Plain(PathBuf),
    /// Classic scripts in one global scope, and the same in one file for engines that take only one.
    Scripts { parts: Vec<PathBuf>, joined: PathBuf },
}

pub fn digest(bytes: impl AsRef<[u8]>) -> String {
    Sha256::digest(bytes)[..8].iter().map(|byte| format!("{byte:02x}")).collect()
}

/// Writes what the programs need into `scratch`.
pub struct Loader<'a> {
    pub workload: &'a Workload,
    pub scratch: &'a Path,
    pub engine: &'a Path,
    pub checks_output: bool,
}

/// Applies `--only` and `--skip`, and remembers the names that they could have had.
struct Choice<'a> {
    workload: &'a Workload,
    offered: Vec<String>,
}

impl Choice<'_> {
    fn wants(&mut self, name: &str) -> bool {
        self.wants_any(&[name])
    }

    /// Of a program that goes by each of these names.
    fn wants_any(&mut self, names: &[&str]) -> bool {
        for name in names {
            if !self.offered.iter().any(|known| known == name) {
                self.offered.push((*name).into());
            }
        }
        let is_in = |list: &[String]| list.iter().any(|listed| names.contains(&listed.as_str()));
        (self.workload.only.is_empty() || is_in(&self.workload.only)) && !is_in(&self.workload.skip)
    }
}

impl Loader<'_> {
    pub fn load(&self) -> Result<Vec<Program>> {
        let Workload { files, suites, only, skip, .. } = self.workload;
        let mut programs = Vec::new();
        let mut choice = Choice { workload: self.workload, offered: Vec::new() };
        for file in files {
            let entry = Entry { name: file.to_string_lossy().into(), file: file.clone(), ..Entry::default() };
            programs.push(self.file(&entry, None)?);
        }
        for suite in suites {
            programs.extend(match suite.split_once('=').filter(|_| !Path::new(suite).exists()) {
                Some((name, folder)) => self.known_suite(name, folder, &mut choice)?,
                None => Suite::read(Path::new(suite))?.load(self, |name| choice.wants(name))?,
            });
        }
        if files.is_empty() && suites.is_empty() {
            self.refuse_arguments("the benchmarks")?;
            for (name, text) in BENCHMARKS.into_iter().filter(|(name, _)| choice.wants(name)) {
                programs.push(self.benchmark(name, text)?);
            }
        }
        let offered = choice.offered;
        match only.iter().chain(skip).find(|name| !offered.contains(name)) {
            Some(_) if offered.is_empty() => {
                Err(Error::usage("--only and --skip choose among a suite's programs, not files"))
            }
            Some(name) => Err(Error::usage(format!("no program is named '{name}'; there are {}", offered.join(", ")))),
            None if programs.is_empty() => Err(Error::usage("no program is left to run")),
            None => Ok(programs),
        }
    }

    fn known_suite(&self, suite: &str, folder: &str, choice: &mut Choice<'_>) -> Result<Vec<Program>> {
        self.refuse_arguments(suite)?;
        let folder = Path::new(folder)
            .canonicalize()
            .map_err(|error| Error::usage(format!("the suite {suite} is ABSENT: cannot open {folder}: {error}")))?;
        match suite {
            "octane-scores" if self.workload.iterations.is_some() => {
                Err(Error::usage("Octane chooses its own iterations for its scores; use octane=FOLDER"))
            }
            "octane" | "octane-scores" => {
                let wanted = OCTANE.into_iter().filter(|(name, _)| choice.wants(name));
                wanted.map(|(name, files)| self.octane(&folder, name, files, suite == "octane-scores")).collect()
            }
            "jetstream" => {
                let names = self.jetstream_tests(&folder)?.into_iter().filter(|name| choice.wants(name));
                Ok(names.map(|name| self.jetstream(&folder, name)).collect())
            }
            "operations" => {
                let mut programs = Vec::new();
                for (file, names) in self.operations(&folder)? {
                    let family = file.file_stem().unwrap_or_default().to_string_lossy();
                    for name in names.iter().filter(|name| choice.wants_any(&[&family, name])) {
                        programs.push(self.operation(&file, name, &format!("{family}/{name}"))?);
                    }
                }
                Ok(programs)
            }
            _ => Err(Error::usage(format!(
                "unknown suite '{suite}': expected a suite file, octane, octane-scores, jetstream or operations"
            ))),
        }
    }

    fn refuse_arguments(&self, suite: &str) -> Result<()> {
        match self.workload.arguments.first() {
            Some(first) => Err(Error::usage(format!("the programs of {suite} take no arguments, such as '{first}'"))),
            None => Ok(()),
        }
    }

    fn subject(&self, name: &str, text: &str) -> Subject {
        let digest = digest(format!("{:?} {text}", self.workload.iterations));
        Subject { name: name.into(), digest, checks_output: self.checks_output, ..Subject::default() }
    }

    /// A new one each time.
    fn own_folder(&self) -> Result<PathBuf> {
        Ok(tempfile::tempdir_in(self.scratch)?.keep())
    }

    /// The files lie in a folder of their own, so that events and schedules have short names that stay the same.
    fn scripts(&self, name: &str, mut parts: Vec<(String, String)>) -> Result<Program> {
        let folder = self.own_folder()?;
        parts.insert(0, ("lab-prelude.js".into(), prelude(self.workload.iterations)));
        parts.iter().try_for_each(|(file, text)| write(&folder.join(file), text))?;
        let whole = parts.iter().map(|(_, text)| text.as_str()).collect::<Vec<_>>().join("\n");
        let joined = PathBuf::from("lab-joined.js");
        write(&folder.join(&joined), &whole)?;
        let files = Files::Scripts { parts: parts.into_iter().map(|(file, _)| file.into()).collect(), joined };
        Ok(Program { folder: Some(folder), ..Program::new(self.subject(name, &whole), files) })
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

    /// If `is_scored`, it runs for Octane's own time, and not for a fixed amount of work.
    fn octane(&self, folder: &Path, name: &str, files: &[&str], is_scored: bool) -> Result<Program> {
        let own = [name];
        let files = ["base"].iter().chain(if files.is_empty() { &own } else { files }).map(|file| format!("{file}.js"));
        let inputs = files.clone().map(|file| folder.join(file)).collect();
        let mut parts =
            files.map(|file| read(&folder.join(&file)).map(|text| (file, text))).collect::<Result<Vec<_>>>()?;
        let driver = if is_scored { include_str!("../js/octane-scores.js") } else { include_str!("../js/octane.js") };
        parts.push(("lab-driver.js".into(), driver.into()));
        let mut program = Program { is_driven: !is_scored, inputs, ..self.scripts(name, parts)? };
        program.subject.fixed_time = is_scored;
        Ok(program)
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
        let driver = format!(
            "{}Object.assign(upshiftLab, {which});\n{}",
            prelude(self.workload.iterations),
            include_str!("../js/operation.js")
        );
        let path = self.scratch.join(format!("operation-{}.cjs", digest(&driver)));
        write(&path, driver)?;
        let subject = Subject { is_operation: true, ..self.subject(label, &read(file)?) };
        Ok(Program { inputs: vec![file.into()], ..Program::new(subject, Files::Plain(path)) })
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
        let left_out = list("--tag=workertests")?;
        let unpack = ["-e", include_str!("../js/jetstream-unpack.js")];
        if !Command::new(self.engine).args(unpack).current_dir(folder).status()?.success() {
            return Err(Error::new(format!("cannot unpack JetStream's inputs in {}", folder.display())));
        }
        Ok(list("--tag=all")?.into_iter().filter(|name| !left_out.contains(name)).collect())
    }

    /// It checks its own results, and prints times.
    fn jetstream(&self, folder: &Path, name: String) -> Program {
        let mut arguments = vec!["--no-prefetch".into(), format!("--test={name}")];
        if let Some(count) = self.workload.iterations {
            arguments.extend([format!("--iteration-count={count}"), "--worst-case-count=1".into()]);
        }
        let subject = Subject { checks_output: false, ..self.subject(&name, "") };
        let files = Files::Scripts { parts: vec!["cli.js".into()], joined: "cli.js".into() };
        Program {
            folder: Some(folder.into()),
            arguments,
            is_driven: false,
            is_jetstream: true,
            ..Program::new(subject, files)
        }
    }
}
