//! Reading the command line.

use std::error::Error;
use std::ffi::OsString;
use std::io::IsTerminal;

use lexopt::{Arg, Parser};
use upshift::{Flags, Input, Program};
use upshift_runtime::options::Options;

pub const USAGE: &str = "\
Usage:
  upshift [flags] FILE [args...]                 run a program, as node does
  upshift [flags] -e CODE [args...]              run CODE (also --eval)
  upshift [flags] -p CODE [args...]              run CODE and print its value (also --print)
  upshift [flags] [- args...]                    run the script on standard input; on a terminal, or with -i, the REPL
  upshift [flags] --shell FILE... [-- args...]   run classic scripts in one global scope, as d8 does;
                                                 among them may be -, -e CODE and --module FILE
  upshift [flags] --test [FILE...]               run the tests of node:test in files, folders or glob patterns
  upshift lab COMMAND ...                        run an experiment: see upshift lab --help
  upshift --help | --version

In a flag's name _ equals -, and --no-NAME turns a switch off.
";

pub enum Command {
    Help,
    Version,
    ListPasses,
    /// With its whole command line.
    Lab(Vec<OsString>),
    PrintSyntax(Flags, Program),
    Run(Flags, Program),
}

fn lossy(word: OsString) -> String {
    word.to_string_lossy().into_owned()
}

impl Command {
    pub fn parse(words: impl IntoIterator<Item = OsString>) -> Result<Command, Box<dyn Error>> {
        let words: Vec<OsString> = words.into_iter().collect();
        let mut parser = Parser::from_args(&words);
        let mut options = Options::default();
        let mut program = Program::default();
        // How many words are left when the last option has been read.
        let mut after_options = words.len();
        loop {
            if let Some(mut rest) = parser.try_raw_args() {
                after_options = rest.as_slice().len();
                if rest.next_if(|word| word == "--").is_some() {
                    if !options.flags.shell && program.inputs.is_empty() {
                        program.inputs.extend(rest.next().map(Input::named));
                    }
                    break;
                }
                // Node leaves to the program whatever follows its code and is no option.
                let is_argument = rest.peek().is_some_and(|word| !word.as_encoded_bytes().starts_with(b"-"));
                if is_argument && !options.flags.shell && !program.inputs.is_empty() {
                    break;
                }
            }
            match parser.next()? {
                None => break,
                Some(Arg::Short('h') | Arg::Long("help")) => return Ok(Command::Help),
                Some(Arg::Short('v') | Arg::Long("version")) => return Ok(Command::Version),
                Some(Arg::Short('e') | Arg::Long("eval")) => program.inputs.push(Input::Code(lossy(parser.value()?))),
                Some(Arg::Short('p') | Arg::Long("print")) => {
                    program.print_result = true;
                    let word = lossy(parser.value()?);
                    let code = match word.as_str() {
                        "-e" | "--eval" => lossy(parser.value()?),
                        "e" if words.contains(&"-pe".into()) => lossy(parser.value()?),
                        _ => word.strip_prefix("--eval=").unwrap_or(&word).into(),
                    };
                    program.inputs.push(Input::Code(code));
                }
                Some(Arg::Long("module")) => program.inputs.push(Input::Module(parser.value()?.into())),
                Some(option @ (Arg::Long(_) | Arg::Short(_))) => {
                    options.read(Options::name_of(option)?, &mut parser)?
                }
                Some(Arg::Value(word)) if options.flags.shell => program.inputs.push(Input::named(word)),
                Some(Arg::Value(word)) if word == "lab" && after_options == words.len() => {
                    return Ok(Command::Lab(words));
                }
                Some(Arg::Value(word)) if word == "lab" => {
                    return Err("give the engine's flags after the command: upshift lab COMMAND --flags='...'".into());
                }
                Some(Arg::Value(word)) => {
                    if word == "-" {
                        program.arguments.push("-".into());
                    }
                    program.inputs.push(Input::named(word));
                    break;
                }
            }
        }
        program.arguments.extend(parser.raw_args()?.map(lossy));
        program.options = words[..words.len() - after_options].iter().cloned().map(lossy).collect();
        if !options.flags.shell {
            options = options.with_environment()?;
        }
        program.node_options = options.node;
        Command::choose(options.flags, program)
    }

    fn choose(flags: Flags, mut program: Program) -> Result<Command, Box<dyn Error>> {
        flags.check()?;
        flags.check_passes(&upshift::pass_names())?;
        program.node_options.check()?;
        if flags.list_passes {
            return Ok(Command::ListPasses);
        }
        if flags.shell && !program.node_options.is_empty() {
            return Err("--shell takes none of Node's options".into());
        }
        if program.node_options.is_on("check") && matches!(program.inputs[..], [Input::Code(_)]) {
            return Err("either --check or --eval can be used, not both".into());
        }
        if program.node_options.watches() {
            if !matches!(program.inputs[..], [Input::File(_)])
                || flags.interactive
                || program.node_options.is_on("test")
            {
                return Err("--watch takes a file: it cannot be used with --eval, --test or --interactive".into());
            }
        } else if program.node_options.is_on("test") {
            let has_code = program.inputs.iter().any(|input| !matches!(input, Input::File(_)));
            if has_code || flags.interactive || program.node_options.is_on("check") {
                return Err("--test takes files: it cannot be used with --eval, --check or --interactive".into());
            }
            return Ok(Command::Run(flags, program));
        }
        let wants_repl = !flags.shell && (flags.interactive || std::io::stdin().is_terminal());
        if program.inputs.is_empty() && !wants_repl {
            program.inputs.push(Input::Stdin);
        }
        if program.inputs.len() > 1 && !flags.shell {
            return Err("only --shell runs more than one script".into());
        }
        if flags.print_tokens || flags.print_ast || flags.print_scopes {
            return Ok(Command::PrintSyntax(flags, program));
        }
        Ok(Command::Run(flags, program))
    }
}
