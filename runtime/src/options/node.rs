//! Node's own options. Each is a row here, and the library reads it with `binding('process').option(NAME)`.

use std::fmt::Write;

use Kind::{Choice, List, Off, On, Text};

#[derive(Clone, Copy)]
enum Kind {
    /// A switch, by its default.
    On,
    Off,
    /// It takes a value, and the last one counts. The text is for `--help`.
    Text(&'static str),
    Choice(&'static [&'static str]),
    /// It takes a value, and all of them count.
    List(&'static str),
}

#[rustfmt::skip]
const ROWS: &[(&str, Kind, &str)] = &[
    ("require", List("MODULE"), "load a CommonJS module before the program (also -r)"),
    ("import", List("MODULE"), "load an ES module before the program"),
    ("loader", List("MODULE"), "register the hooks of this module, as module.register does"),
    ("check", Off, "check the program's syntax, without running it (also -c)"),
    ("input-type", Choice(&["commonjs", "module", "commonjs-typescript", "module-typescript"]), "what -e and standard input hold"),
    ("conditions", List("NAME"), "one more condition for a package's exports and imports (also -C)"),
    ("preserve-symlinks", Off, "name a module by the path at which it was found, and not by its real one"),
    ("preserve-symlinks-main", Off, "likewise for the program's file"),
    ("global-search-paths", On, "look for packages in NODE_PATH and the home folder too"),
    ("addons", On, "load native add-ons, and match the condition node-addons"),
    ("force-node-api-uncaught-exceptions-policy", Off, "what a thread-safe function of an older add-on throws is uncaught too"),
    ("strip-types", On, "run TypeScript files, with their types removed"),
    ("require-module", On, "let require load ES modules"),
    ("watch", Off, "start the program again when a file that it has loaded changes"),
    ("watch-path", List("PATH"), "watch this file or folder instead"),
    ("watch-preserve-output", Off, "do not clear the terminal before each start"),
    ("watch-kill-signal", Text("SIGNAL"), "what ends the program before each start, in place of SIGTERM"),
    ("enable-source-maps", Off, "give stack traces the places that source maps name"),
    ("stack-trace-limit", Text("N"), "the first value of Error.stackTraceLimit"),
    ("disallow-code-generation-from-strings", Off, "make eval and Function throw"),
    ("disable-proto", Choice(&["delete", "throw"]), "what becomes of Object.prototype.__proto__"),
    ("env-file", List("FILE"), "take from this file the environment variables that are not set"),
    ("env-file-if-exists", List("FILE"), "likewise, if there is such a file"),
    ("test", Off, "run the tests of the files that follow, or of all test files under the current folder"),
    ("test-reporter", List("NAME"), "spec, tap, dot, junit, or a module"),
    ("test-reporter-destination", List("FILE"), "where each reporter writes: stdout, stderr or a file"),
    ("test-name-pattern", List("PATTERN"), "run only the tests whose names match"),
    ("test-skip-pattern", List("PATTERN"), "run only the tests whose names do not match"),
    ("test-only", Off, "run only the tests that have the option `only`"),
    ("test-concurrency", Text("N"), "how many test files run at once"),
    ("test-timeout", Text("MS"), "fail a test that takes longer"),
    ("test-isolation", Choice(&["process", "none"]), "whether each test file has its own process"),
    ("test-shard", Text("INDEX/TOTAL"), "run one part of the test files"),
    ("test-global-setup", Text("MODULE"), "run its globalSetup before the tests, and its globalTeardown after them"),
    ("test-force-exit", Off, "exit when the tests are done, whatever is still open"),
    ("test-update-snapshots", Off, "write the snapshots that tests assert, instead of comparing them"),
    ("experimental-websocket", On, "have the globals WebSocket and CloseEvent"),
    ("experimental-global-navigator", On, "have the global navigator"),
    ("max-http-header-size", Text("BYTES"), "the default of maxHeaderSize"),
    ("dns-result-order", Choice(&["verbatim", "ipv4first", "ipv6first"]), "the default order of dns.lookup"),
    ("network-family-autoselection", On, "the default of autoSelectFamily"),
    ("network-family-autoselection-attempt-timeout", Text("MS"), "the default of autoSelectFamilyAttemptTimeout"),
    ("use-system-ca", Off, "trust the system's certificate authorities too"),
    ("tls-keylog", Text("FILE"), "add the secrets of each TLS connection to this file"),
    ("tls-cipher-list", Text("LIST"), "the first value of tls.DEFAULT_CIPHERS"),
    ("tls-min-v1.0", Off, "tls.DEFAULT_MIN_VERSION is TLSv1, though no handshake is older than TLSv1.2"),
    ("tls-min-v1.1", Off, "likewise TLSv1.1"),
    ("tls-min-v1.2", Off, "tls.DEFAULT_MIN_VERSION is TLSv1.2, as by default"),
    ("tls-min-v1.3", Off, "tls.DEFAULT_MIN_VERSION is TLSv1.3"),
    ("tls-max-v1.2", Off, "tls.DEFAULT_MAX_VERSION is TLSv1.2"),
    ("tls-max-v1.3", Off, "tls.DEFAULT_MAX_VERSION is TLSv1.3, as by default"),
    ("title", Text("TEXT"), "the first value of process.title"),
    ("warnings", On, "print warnings"),
    ("disable-warning", List("NAME"), "print no warning that has this code or type"),
    ("redirect-warnings", Text("FILE"), "add warnings to this file instead"),
    ("trace-warnings", Off, "print each warning's stack"),
    ("deprecation", On, "emit deprecation warnings"),
    ("pending-deprecation", Off, "emit those that are off by default too"),
    ("throw-deprecation", Off, "throw them"),
    ("trace-deprecation", Off, "print their stacks"),
    ("unhandled-rejections", Choice(&["throw", "strict", "warn", "warn-with-error-code", "none"]), "what a rejection with no handler leads to"),
    ("trace-exit", Off, "print the stack of a call of process.exit"),
    ("abort-on-uncaught-exception", Off, "end with SIGABRT after an uncaught error"),
];

/// Older names of options.
const ALIASES: &[(&str, &str)] = &[
    ("experimental-test-isolation", "test-isolation"),
    ("experimental-loader", "loader"),
    ("experimental-require-module", "require-module"),
    ("experimental-strip-types", "strip-types"),
];

pub(crate) enum Setting<'a> {
    Switch(bool),
    Text(Option<&'a str>),
    List(Vec<&'a str>),
}

/// Those of Node's options that were given.
#[derive(Clone, Debug, Default)]
pub struct NodeOptions {
    /// In their order. A switch has `true` or `false`.
    given: Vec<(&'static str, String)>,
    /// What the files of `--env-file` hold.
    pub(crate) variables: Vec<(String, String)>,
}

fn find(name: &str) -> Option<(&'static str, Kind)> {
    let name = ALIASES.iter().find(|alias| alias.0 == name).map_or(name, |alias| alias.1);
    ROWS.iter().find(|row| row.0 == name).map(|row| (row.0, row.1))
}

pub(super) fn takes_value(name: &str) -> bool {
    matches!(find(name), Some((_, Text(_) | Choice(_) | List(_))))
}

/// Each option, as it is written to change something.
pub(crate) fn names() -> impl Iterator<Item = String> {
    ROWS.iter().map(|&(name, kind, _)| if matches!(kind, On) { format!("no-{name}") } else { name.into() })
}

impl NodeOptions {
    /// Returns false if `name` is none of Node's options.
    pub(super) fn set(&mut self, name: &str, value: Option<&str>) -> Result<bool, String> {
        let negated = name.strip_prefix("no-").and_then(find);
        let Some((own_name, kind)) = find(name).or(negated) else { return Ok(false) };
        let text = match (kind, value) {
            (On | Off, None) => negated.is_none().to_string(),
            (On | Off, Some(_)) => return Err(format!("--{name} takes no value")),
            _ if negated.is_some() => {
                return Err(format!("--{name} is an invalid negation because it is not a boolean option"));
            }
            (_, None | Some("")) => return Err(format!("--{name} requires an argument")),
            (Choice(choices), Some(text)) if !choices.contains(&text) => {
                return Err(format!("invalid value for --{name}: '{text}' is none of {}", choices.join(", ")));
            }
            (_, Some(text)) => text.into(),
        };
        self.given.push((own_name, text));
        Ok(true)
    }

    pub fn is_empty(&self) -> bool {
        self.given.is_empty()
    }

    pub(super) fn given(&self) -> impl Iterator<Item = (&str, &str)> {
        self.given.iter().map(|(name, text)| (*name, text.as_str()))
    }

    pub(crate) fn get(&self, name: &str) -> Option<Setting<'_>> {
        let values = self.given().filter(|given| given.0 == name).map(|given| given.1);
        Some(match find(name)?.1 {
            On => Setting::Switch(values.last() != Some("false")),
            Off => Setting::Switch(values.last() == Some("true")),
            Text(_) | Choice(_) => Setting::Text(values.last()),
            List(_) => Setting::List(values.collect()),
        })
    }

    /// Whether the program is to be watched, and run by a child.
    pub fn watches(&self) -> bool {
        self.is_on("watch") || self.given().any(|given| given.0 == "watch-path")
    }

    /// Refuses options that contradict each other.
    pub fn check(&self) -> Result<(), String> {
        if self.is_on("tls-min-v1.3") && self.is_on("tls-max-v1.2") {
            return Err("either --tls-min-v1.3 or --tls-max-v1.2 can be used, not both".into());
        }
        Ok(())
    }

    pub fn is_on(&self, name: &str) -> bool {
        matches!(self.get(name), Some(Setting::Switch(true)))
    }
}

pub(super) fn help() -> String {
    let mut text = String::from("\nNode's options, whose value may also be the next word:\n");
    for &(name, kind, help) in ROWS {
        let (usage, note) = match kind {
            On => (name.into(), " (default: on)".into()),
            Off => (name.into(), String::new()),
            Text(value) | List(value) => (format!("{name}={value}"), String::new()),
            Choice(choices) => (format!("{name}=NAME"), format!(": {}", choices.join(", "))),
        };
        _ = writeln!(text, "  --{usage:<39} {help}{note}");
    }
    text
}
