//! The options of a command line, of `NODE_OPTIONS` and of a worker's `execArgv`.
//!
//! An option is one of three things: one of [Node's](node), which the library reads; one of the engine's [`Flags`]; or
//! [another name](foreign) that Node or V8 knows, which is translated, or refused with the reason.

pub(crate) mod env_file;
mod foreign;
mod node;

use lexopt::{Arg, Parser};
use upshift_vm::flags::Flags;

pub use node::NodeOptions;
pub(crate) use node::{Setting, names};

/// An option as it was written, without its dashes.
#[derive(Clone)]
struct Given {
    name: String,
    value: Option<String>,
}

#[derive(Clone, Default)]
pub struct Options {
    pub flags: Flags,
    pub node: NodeOptions,
    given: Vec<Given>,
}

impl Options {
    /// What `--help` says of Node's options, and of V8's names for the engine's flags.
    pub fn help() -> String {
        node::help() + &foreign::help()
    }

    /// The long name of the option that `parser` has just given.
    pub fn name_of(option: Arg<'_>) -> Result<String, String> {
        match option {
            Arg::Long(name) => Ok(name.replace('_', "-")),
            Arg::Short('c') => Ok("check".into()),
            Arg::Short('C') => Ok("conditions".into()),
            Arg::Short('i') => Ok("interactive".into()),
            Arg::Short('r') => Ok("require".into()),
            Arg::Short(letter) => Err(format!("unknown option -{letter}; flags begin with two dashes (see --help)")),
            Arg::Value(word) => Err(format!("'{}' is not an option", word.display())),
        }
    }

    /// Takes the option `name`, with its value from `parser`. Only Node's options may have that in the next word.
    pub fn read(&mut self, name: String, parser: &mut Parser) -> Result<(), String> {
        let value = match node::takes_value(&name) || name.starts_with("cpu-prof-") {
            true => Some(parser.value().map_err(|_| format!("--{name} requires an argument"))?),
            false => parser.optional_value(),
        };
        self.set(Given { name, value: value.map(|value| value.to_string_lossy().into_owned()) })
    }

    /// Takes words that must all be options.
    pub(crate) fn read_all(&mut self, words: &[String]) -> Result<(), String> {
        let mut parser = Parser::from_args(words);
        while let Some(option) = parser.next().map_err(|error| error.to_string())? {
            let name = Options::name_of(option)?;
            if COMMANDS.contains(&name.as_str()) {
                return Err(format!("--{name} is only allowed on the command line"));
            }
            self.read(name, &mut parser)?;
        }
        Ok(())
    }

    fn set(&mut self, given: Given) -> Result<(), String> {
        let value = given.value.as_deref();
        if !self.node.set(&given.name, value)? {
            foreign::set(&mut self.flags, &given.name, value)?;
        }
        self.given.push(given);
        Ok(())
    }

    /// Reads the files of `--env-file`, and puts `NODE_OPTIONS` before the options that have been read.
    pub fn with_environment(mut self) -> Result<Options, String> {
        let variables = env_file::load_all(&self.node)?;
        let from_file = || variables.iter().rfind(|(name, _)| name == "NODE_OPTIONS").map(|(_, text)| text.clone());
        if let Some(text) = std::env::var("NODE_OPTIONS").ok().or_else(from_file) {
            let command_line = std::mem::take(&mut self).given;
            let read = split(&text).and_then(|words| self.read_all(&words));
            read.map_err(|problem| format!("in NODE_OPTIONS: {problem}"))?;
            command_line.into_iter().try_for_each(|given| self.set(given))?;
        }
        for (variable, name) in SWITCHES_IN_ENVIRONMENT {
            if std::env::var_os(variable).is_some_and(|value| value == "1") {
                self.node.set(name, None)?;
            }
        }
        self.node.variables = variables;
        Ok(self)
    }
}

pub(crate) const SWITCHES_IN_ENVIRONMENT: [(&str, &str); 2] =
    [("NODE_PENDING_DEPRECATION", "pending-deprecation"), ("NODE_PRESERVE_SYMLINKS", "preserve-symlinks")];

/// The options that say what to run.
const COMMANDS: &[&str] =
    &["check", "eval", "help", "interactive", "module", "print", "shell", "test", "version", "watch", "watch-path"];

/// The words of `NODE_OPTIONS`. Unlike a shell's, only double quotes group them, and a backslash escapes only in those.
pub(crate) fn split(text: &str) -> Result<Vec<String>, String> {
    let mut words = Vec::new();
    let mut word = String::new();
    let mut is_quoted = false;
    let mut letters = text.chars();
    while let Some(letter) = letters.next() {
        match letter {
            '"' => is_quoted = !is_quoted,
            '\\' if is_quoted => word.extend(letters.next()),
            _ if letter.is_ascii_whitespace() && !is_quoted => words.push(std::mem::take(&mut word)),
            _ => word.push(letter),
        }
    }
    if is_quoted {
        return Err("a quotation mark is not closed".into());
    }
    words.push(word);
    words.retain(|word| !word.is_empty());
    Ok(words)
}
