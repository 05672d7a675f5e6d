//! A scratch folder to run `outlive` in, and small faulty compilers.

use serde_json::Value;
use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::time::{Duration, Instant};

/// Overwrites without releasing the old value.
pub const LEAKS: &str = r"sed 's/to \[assign\]/to [init]/'";
/// Turns sums into differences.
pub const MISCOUNTS: &str = r#"sed 's/builtin "add_/builtin "sub_/'"#;

/// A function that overwrites a global, which [`LEAKS`] gets wrong, among other things.
pub const SETTER: &str = "\
sil_stage canonical
import Builtin
final class C { init() }
sil_global @g : $C
sil @barrier : $@convention(thin) () -> ()
sil [ossa] @setter : $@convention(thin) (@guaranteed C) -> () {
bb0(%0 : @guaranteed $C):
  %1 = copy_value %0 : $C
  %2 = copy_value %0 : $C
  %3 = function_ref @barrier : $@convention(thin) () -> ()
  %4 = apply %3() : $@convention(thin) () -> ()
  %5 = global_addr @g : $*C
  store %1 to [assign] %5 : $*C
  destroy_value %2 : $C
  %6 = tuple ()
  return %6 : $()
}
";

pub fn repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

pub struct Scratch(tempfile::TempDir);

impl Scratch {
    /// Its name has a space in it, as a user's may.
    pub fn new() -> Scratch {
        Scratch(tempfile::Builder::new().prefix("outlive test ").tempdir().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), content).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    /// Makes `./tool` run `script`. The script is data to a wrapper that never changes, since
    /// executing a file that another thread's child still has open for writing fails.
    pub fn tool(&self, script: &str) {
        self.write("script", script);
        if !self.path("tool").exists() {
            self.write("wrapper", "#!/bin/sh\ncd \"$(dirname \"$0\")\" && . ./script\n");
            fs::set_permissions(self.path("wrapper"), fs::Permissions::from_mode(0o755)).unwrap();
            assert!(self.shell("cp wrapper tool").status.success());
        }
    }

    /// Makes `./NAME` a shell script.
    pub fn script(&self, name: &str, script: &str) {
        self.write("text", format!("#!/bin/sh\n{script}\n"));
        // As in `tool`, another process has to write it.
        assert!(self.shell(&format!("cp text {name} && chmod +x {name}")).status.success());
    }

    /// `arguments` are split as a shell would.
    pub fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_outlive"));
        command.args(shlex::split(arguments).unwrap()).current_dir(self.0.path());
        command
    }

    pub fn run(&self, arguments: &str) -> Ran {
        self.command(arguments).output().unwrap().into()
    }

    /// Runs a shell command with `outlive` on its `PATH`.
    pub fn shell(&self, script: &str) -> Output {
        let folder = Path::new(env!("CARGO_BIN_EXE_outlive")).parent().unwrap();
        let path = format!("{}:{}", folder.display(), std::env::var("PATH").unwrap());
        let mut command = Command::new("sh");
        command.args(["-c", script]).env("PATH", path).current_dir(self.0.path());
        command.output().unwrap()
    }
}

#[derive(Debug)]
pub struct Ran {
    pub status: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl From<Output> for Ran {
    fn from(output: Output) -> Ran {
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Ran {
            status: output.status.code(),
            stdout: text(output.stdout),
            stderr: text(output.stderr),
        }
    }
}

impl Ran {
    #[track_caller]
    pub fn exits(self, status: i32) -> Ran {
        assert_eq!(self.status, Some(status), "{}\n{}", self.stdout, self.stderr);
        self
    }

    #[track_caller]
    pub fn says(self, text: &str) -> Ran {
        let all = format!("{}\n{}", self.stdout, self.stderr);
        assert!(all.contains(text), "`{text}` is not in:\n{all}");
        self
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("{error}: {self:?}"))
    }
}

/// A report without what depends on the clock, the folder or the split into shards.
pub fn essence(mut report: Value) -> Value {
    for key in ["seconds", "programs_per_second", "campaigns"] {
        report.as_object_mut().unwrap().remove(key).unwrap();
    }
    for finding in report["findings"].as_array_mut().unwrap() {
        finding.as_object_mut().unwrap().remove("path").unwrap();
    }
    report
}

/// The value of `key` in each finding of a report.
pub fn each<'a>(report: &'a Value, key: &str) -> Vec<&'a Value> {
    report["findings"].as_array().unwrap().iter().map(|finding| &finding[key]).collect()
}

#[track_caller]
pub fn wait_until(mut condition: impl FnMut() -> bool) {
    let started = Instant::now();
    while !condition() {
        assert!(started.elapsed() < Duration::from_secs(120), "gave up waiting");
        std::thread::sleep(Duration::from_millis(20));
    }
}
