//! Shell scripts that stand in for compilers in tests.

use super::Tool;
use std::process::Command;
use std::time::Duration;
use tempfile::TempDir;

/// A tool that is given up on after half a second.
pub(crate) struct Mock {
    pub(crate) tool: Tool,
    _folder: TempDir,
}

impl Mock {
    pub(crate) fn new(script: &str) -> Mock {
        Mock::named("mock tool", script)
    }

    pub(crate) fn named(name: &str, script: &str) -> Mock {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join(name);
        // Were the file open in this process, a fork on another thread would make it "busy".
        let write = r#"printf '#!/bin/sh\n%s\n' "$1" > "$2" && chmod +x "$2""#;
        let status = Command::new("sh").args(["-c", write, "sh", script]).arg(&path).status();
        assert!(status.unwrap().success());
        Mock { tool: Tool { path, patience: Duration::from_millis(500) }, _folder: folder }
    }
}
