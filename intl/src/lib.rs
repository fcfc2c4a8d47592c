//! ECMA-402, on ICU4X.

use upshift_vm::Extension;

pub static EXTENSION: Extension = Extension { families: &[], additions: &[], is_enabled: |_| true };
