//! A folder of a user's files, in which the lab runs.

use std::fs;
use std::path::PathBuf;

use serde_json::Value as Json;

use crate::common::{scratch_path, upshift};

pub struct Project(pub PathBuf);

impl Project {
    pub fn with(files: &[(&str, &str)]) -> Project {
        let project = Project(scratch_path("project"));
        for (name, text) in files {
            project.write(name, text);
        }
        project
    }

    pub fn write(&self, name: &str, text: &str) {
        let path = self.0.join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.0.join(name)).unwrap()
    }

    pub fn json(&self, name: &str) -> Json {
        serde_json::from_str(&self.read(name)).unwrap()
    }

    fn run(&self, line: &str) -> assert_cmd::assert::Assert {
        upshift().current_dir(&self.0).arg("lab").args(line.split(' ')).assert()
    }

    /// The output of a command that must succeed.
    pub fn lab(&self, line: &str) -> String {
        String::from_utf8_lossy(&self.run(line).success().get_output().stdout).into()
    }

    /// The command must fail, and say this.
    pub fn refuses(&self, line: &str, reason: &str) {
        let output = self.run(line).failure().get_output().clone();
        let said = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        assert!(said.contains(reason), "{line}: {said}");
    }

    /// The first trial of `bench` on the virtual clock.
    pub fn trial(&self, arguments: &str) -> Json {
        _ = fs::remove_file(self.0.join("trial.json"));
        self.lab(&format!("bench --clock=virtual --out trial.json {arguments}"));
        self.json("trial.json")["trials"][0].take()
    }
}
