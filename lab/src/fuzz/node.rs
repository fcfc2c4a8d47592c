//! One Node process for many programs, since starting it takes longer than running one.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Command, Stdio};

use crate::{Error, Result};

pub struct NodeServer {
    child: Child,
    answers: BufReader<ChildStdout>,
}

impl NodeServer {
    pub fn start(node: &str) -> Result<NodeServer> {
        let mut command = Command::new(node);
        command.args(["-e", include_str!("../../js/node-server.js")]).stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut child = command.spawn().map_err(|error| Error::usage(format!("cannot run {node}: {error}")))?;
        let answers = BufReader::new(child.stdout.take().expect("it is piped"));
        Ok(NodeServer { child, answers })
    }

    /// What the program prints, or the error that it throws.
    pub fn run(&mut self, source: &str) -> Result<String> {
        writeln!(self.child.stdin.as_mut().expect("it is piped"), "{}", serde_json::to_string(source)?)?;
        let mut answer = String::new();
        if self.answers.read_line(&mut answer)? == 0 {
            return Err(Error::new("Node has ended"));
        }
        Ok(answer)
    }
}

impl Drop for NodeServer {
    fn drop(&mut self) {
        // Waiting closes its input first, which ends it.
        _ = self.child.wait();
    }
}
