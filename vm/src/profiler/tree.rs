//! A profile: the tree of calls, and the node at which each sample fell.

use std::time::{Duration, Instant};

use rustc_hash::FxHashMap;

use crate::events::FunctionRef;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct SubjectId(pub usize);

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct CallNodeId(pub usize);

/// A function, or one of the engine's own doings. What has no source has line 0.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Subject {
    pub name: String,
    pub file: String,
    pub line: u32,
    pub column: u32,
}

/// But for the last, profilers know these names from V8.
const DOINGS: [&str; 5] = ["(root)", "(program)", "(idle)", "(garbage collector)", "(compiler)"];

impl SubjectId {
    const ROOT: SubjectId = SubjectId(0);
    const PROGRAM: SubjectId = SubjectId(1);
    pub(super) const IDLE: SubjectId = SubjectId(2);
    pub(super) const COLLECTOR: SubjectId = SubjectId(3);
    pub(super) const COMPILER: SubjectId = SubjectId(4);
}

#[derive(Clone)]
pub struct CallNode {
    pub subject: SubjectId,
    pub children: Vec<CallNodeId>,
    /// The samples that fell here, and not in a child.
    pub hits: u64,
}

#[derive(Clone)]
pub struct CpuProfile {
    pub subjects: Vec<Subject>,
    /// The first is the root.
    pub nodes: Vec<CallNode>,
    /// Each with its time since the start. The times never go down.
    pub samples: Vec<(CallNodeId, Duration)>,
    pub length: Duration,
    pub(super) start: Instant,
    subject_ids: std::collections::HashMap<Subject, SubjectId>,
    callees: FxHashMap<(CallNodeId, SubjectId), CallNodeId>,
}

impl Default for CpuProfile {
    fn default() -> CpuProfile {
        CpuProfile {
            subjects: DOINGS.map(|name| Subject { name: name.into(), file: String::new(), line: 0, column: 0 }).into(),
            nodes: vec![CallNode { subject: SubjectId::ROOT, children: Vec::new(), hits: 0 }],
            samples: Vec::new(),
            length: Duration::ZERO,
            start: Instant::now(),
            subject_ids: Default::default(),
            callees: FxHashMap::default(),
        }
    }
}

impl CpuProfile {
    pub(super) fn subject(&mut self, function: FunctionRef) -> SubjectId {
        let subject =
            Subject { name: function.name, file: function.file, line: function.line, column: function.column };
        *self.subject_ids.entry(subject).or_insert_with_key(|subject| {
            self.subjects.push(subject.clone());
            SubjectId(self.subjects.len() - 1)
        })
    }

    /// `stack` has the innermost first.
    pub(super) fn add(&mut self, time: Instant, stack: &[SubjectId]) {
        let stack = if stack.is_empty() { &[SubjectId::PROGRAM] } else { stack };
        let mut node = CallNodeId(0);
        for &subject in stack.iter().rev() {
            node = *self.callees.entry((node, subject)).or_insert_with(|| {
                let callee = CallNodeId(self.nodes.len());
                self.nodes.push(CallNode { subject, children: Vec::new(), hits: 0 });
                self.nodes[node.0].children.push(callee);
                callee
            });
        }
        self.nodes[node.0].hits += 1;
        let latest = self.samples.last().map_or(Duration::ZERO, |sample| sample.1);
        self.samples.push((node, latest.max(time - self.start)));
    }
}
