//! Temporal, on temporal_rs.

use upshift_vm::Extension;

pub static EXTENSION: Extension = Extension { families: &[], additions: &[], is_enabled: |_| true };
