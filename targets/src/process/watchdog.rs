//! Ending the tools when outlive is killed and cannot do so itself.
//!
//! One shell, in a process group of its own, reads from a pipe which groups are alive. The pipe
//! closes however outlive ends, and the shell then kills the groups that remain.

use std::io::{self, Write};
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};
use std::sync::{Mutex, PoisonError};

/// Reads lines of `+ GROUP` and `- GROUP`. It uses only the shell's built-in commands.
const SCRIPT: &str = r#"trap '' HUP INT TERM
live=' '
while read -r change group; do
  case $change$live in
    +*) live="$live$group " ;;
    -*" $group "*) live="${live%% $group *} ${live#* $group }" ;;
  esac
done
for group in $live; do kill -s KILL -- "-$group"; done"#;

static WATCHDOG: Mutex<Option<Child>> = Mutex::new(None);

/// Starts the watchdog unless it is running. Call this before starting a tool.
pub(super) fn start() -> io::Result<()> {
    let mut watchdog = WATCHDOG.lock().unwrap_or_else(PoisonError::into_inner);
    if !watchdog.as_mut().is_some_and(|child| matches!(child.try_wait(), Ok(None))) {
        let mut shell = Command::new("/bin/sh");
        shell.args(["-c", SCRIPT, "watchdog"]).env_clear().current_dir("/").process_group(0);
        // Whoever reads outlive's output must not have to wait for the watchdog.
        shell.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null());
        *watchdog = Some(shell.spawn()?);
    }
    Ok(())
}

/// Has the process group killed if outlive ends before [`forget`] is called.
pub(super) fn watch(group: u32) {
    tell(&format!("+ {group}\n"));
}

pub(super) fn forget(group: u32) {
    tell(&format!("- {group}\n"));
}

fn tell(line: &str) {
    let mut watchdog = WATCHDOG.lock().unwrap_or_else(PoisonError::into_inner);
    if let Some(pipe) = watchdog.as_mut().and_then(|child| child.stdin.as_mut()) {
        // This fails only if the watchdog was killed, and the next run starts another.
        _ = pipe.write_all(line.as_bytes());
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::os::unix::process::ExitStatusExt;

    #[test]
    fn only_the_groups_that_remain_are_killed() {
        let sleeper = |_| Command::new("sleep").arg("60").process_group(0).spawn().unwrap();
        let mut tools = [0, 1, 2].map(sleeper);
        let [a, b, c] = tools.each_ref().map(Child::id);
        let mut shell = Command::new("/bin/sh");
        let mut shell = shell.args(["-c", SCRIPT]).stdin(Stdio::piped()).spawn().unwrap();
        let lines = format!("+ {a}\n+ {b}\n+ {c}\n- {b}\n- {b}\n");
        shell.stdin.take().unwrap().write_all(lines.as_bytes()).unwrap();
        shell.wait().unwrap();
        let signals = tools.each_mut().map(|tool| {
            let id = rustix::process::Pid::from_child(tool);
            rustix::process::kill_process(id, rustix::process::Signal::TERM).unwrap();
            tool.wait().unwrap().signal()
        });
        assert_eq!(signals, [Some(9), Some(15), Some(9)]);
    }
}
