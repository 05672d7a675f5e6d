//! Whole campaigns of the `outlive` binary: threads, real compilers and memory.

use crate::Outcome;
use crate::measure::{Finished, Goal, ROUNDS, median, report, run_process};
use serde_json::Value;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

struct Compiler {
    target: &'static str,
    /// Its main pass.
    pass: &'static str,
    /// The command that runs that pass on one file, or none to leave that comparison out.
    alone: &'static [&'static str],
}

const COMPILERS: [Compiler; 3] = [
    Compiler {
        target: "swift",
        pass: "copy-propagation",
        alone: &["sil-opt", "-enable-sil-verify-all", "-copy-propagation"],
    },
    Compiler { target: "llvm", pass: "objc-arc", alone: &["opt", "-S", "-passes=objc-arc"] },
    Compiler { target: "spirv", pass: "ssa-rewrite", alone: &[] },
];

/// How many programs get a process each.
const SINGLE_PROGRAMS: u32 = 40;

/// A campaign that has ended.
struct Hunt {
    finished: Finished,
    programs: f64,
    /// The steps of all programs' pipelines. Each takes a run of the tool, to see what it did.
    runs: f64,
    findings: usize,
    /// The part of its wall time that went into reductions.
    reducing: f64,
}

impl Hunt {
    fn seconds(&self) -> f64 {
        self.finished.own + self.finished.children
    }

    /// Programs for each CPU second, the compiler's included.
    fn rate(&self) -> f64 {
        self.programs / self.seconds()
    }

    /// A process of the tool on one program takes `alone`.
    fn report(&self, name: &str, alone: Option<f64>) {
        let (rate, findings, reducing) = (self.rate(), self.findings, 100.0 * self.reducing);
        println!(
            "  {name}: {rate:.0} programs a second, {findings} findings, {reducing:.0}% reducing"
        );
        let share = 100.0 * self.finished.own / self.seconds();
        println!("    {share:.1}% of the time is outlive's own");
        let Some(alone) = alone else { return };
        // The same work with a process for each run. The tool's time in reductions is left out of
        // this side alone, which understates the ratio.
        let unbatched = self.runs * alone + self.finished.own;
        println!("    {:.1}x against a process each", unbatched / self.seconds());
        let (strict, milliseconds) = (rate * alone, 1e3 * alone);
        println!(
            "    {strict:.1}x against the tool alone on one pass, at {milliseconds:.0} ms a program"
        );
    }
}

/// The binary under test, which is built when it is first needed.
#[derive(Default)]
pub struct Outlive(Option<PathBuf>);

impl Outlive {
    pub fn at(path: impl Into<PathBuf>) -> Outlive {
        Outlive(Some(path.into()))
    }

    /// The one figure in wall time, so it needs two idle cores.
    pub fn jobs(&mut self) -> Outcome {
        self.command()?;
        let mut seconds = |jobs| -> Outcome<f64> {
            let start = Instant::now();
            self.fuzz(&["--programs", "30000", "--jobs", jobs])?;
            Ok(start.elapsed().as_secs_f64())
        };
        let ratios = (0..ROUNDS).map(|_| Ok(seconds("1")? / seconds("2")?));
        report(
            "two jobs against one",
            median(ratios.collect::<Outcome<_>>()?),
            "x",
            Goal::AtLeast(1.8),
        );
        Ok(())
    }

    /// Programs a CPU second in a campaign on one of our passes.
    pub fn rate_of_built_in(&mut self, pass: &str, programs: usize) -> Outcome<f64> {
        let options = ["--passes", pass, "--programs", &programs.to_string(), "--jobs", "1"];
        Ok(self.fuzz(&options)?.rate())
    }

    /// Two campaigns on each compiler: on its main pass, and on whatever the campaign draws.
    pub fn compilers(&mut self, seconds: u32) -> Outcome {
        let time = format!("{seconds}s");
        for compiler in COMPILERS {
            let Compiler { target, pass, .. } = compiler;
            for (name, passes) in [(pass, &["--passes", pass][..]), ("drawn passes", &[])] {
                let options = [&["--target", target, "--time", &time, "--jobs", "1"], passes];
                // The machine's speed drifts, so the processes are timed on both sides.
                let before = self.seconds_alone(&compiler)?;
                let hunt = self.fuzz(&options.concat())?;
                let alone = before.zip(self.seconds_alone(&compiler)?).map(|(a, b)| (a + b) / 2.0);
                hunt.report(&format!("{target}, {name}"), alone);
            }
        }
        Ok(())
    }

    /// The CPU time of one process of the tool on one program, if that is compared.
    fn seconds_alone(&mut self, compiler: &Compiler) -> Outcome<Option<f64>> {
        let Some(tool) = compiler.alone.first() else { return Ok(None) };
        let folder = tempfile::tempdir()?;
        for seed in (0..SINGLE_PROGRAMS).map(|seed| seed.to_string()) {
            let generate = ["gen", "--target", compiler.target, "--seed", &seed];
            let program = run_process(self.command()?.args(generate))?;
            std::fs::write(folder.path().join(&seed), program.stdout)?;
        }
        // One parent for them all, because a single run is shorter than the clock can measure.
        let mut each = Command::new("sh");
        each.args(["-c", r#"for file in *; do "$@" "$file" || exit; done"#, "sh"]);
        let finished = run_process(each.args(compiler.alone).current_dir(&folder))?;
        if !finished.status.success() {
            return Err(format!("{tool}: {}", finished.status).into());
        }
        Ok(Some(finished.children / f64::from(SINGLE_PROGRAMS)))
    }

    pub fn memory(&mut self, seconds: u32) -> Outcome {
        let folder = tempfile::tempdir()?;
        let mut command = self.command()?;
        command.args(["fuzz", "--seed", "1", "--time", &format!("{seconds}s"), "--out"]);
        let mut child =
            command.arg(folder.path()).stdout(Stdio::null()).stderr(Stdio::null()).spawn()?;
        let mut peaks = Vec::new();
        let status = loop {
            std::thread::sleep(Duration::from_millis(250));
            peaks.extend(peak_megabytes(child.id()));
            if let Some(status) = child.try_wait()? {
                break status;
            }
        };
        let (Some(0 | 1), Some(&last)) = (status.code(), peaks.last()) else {
            return Err(format!("outlive fuzz: {status}").into());
        };
        report(&format!("peak resident memory in {seconds} s"), last, " MB", Goal::AtMost(200.0));
        report("growth in the second half", last / peaks[peaks.len() / 2], "x", Goal::AtMost(1.1));
        Ok(())
    }

    fn fuzz(&mut self, options: &[&str]) -> Outcome<Hunt> {
        let folder = tempfile::tempdir()?;
        let mut command = self.command()?;
        command.args(["fuzz", "--json", "--seed", "1", "--out"]).arg(folder.path()).args(options);
        let finished = run_process(&mut command)?;
        if !matches!(finished.status.code(), Some(0 | 1)) {
            return Err(format!("outlive fuzz {}: {}", options.join(" "), finished.status).into());
        }
        let summary: Value = serde_json::from_slice(&finished.stdout)?;
        let programs = summary["programs"].as_f64().ok_or("no count of programs")?;
        let passes = summary["passes"].as_object().ok_or("no counts of passes")?;
        let record: Value =
            serde_json::from_slice(&std::fs::read(folder.path().join("campaign.json"))?)?;
        let hits = record["campaigns"][0]["hits"].as_array().ok_or("no list of hits")?;
        let reductions =
            hits.iter().filter_map(|hits| hits["example"]["reduction_seconds"].as_f64());
        Ok(Hunt {
            finished,
            programs,
            runs: passes.values().filter_map(|counts| counts["runs"].as_f64()).sum(),
            findings: summary["findings"].as_array().map_or(0, Vec::len),
            reducing: reductions.sum::<f64>()
                / record["campaigns"][0]["seconds"].as_f64().ok_or("no time")?,
        })
    }

    pub fn command(&mut self) -> Outcome<Command> {
        if let Some(path) = &self.0 {
            return Ok(Command::new(path));
        }
        let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("..");
        let mut build = Command::new(env!("CARGO"));
        build.args(["build", "--release", "--bin", "outlive", "--target-dir", "target"]);
        if !build.current_dir(&root).status()?.success() {
            return Err("cannot build outlive".into());
        }
        Ok(Command::new(self.0.insert(root.join("target/release/outlive"))))
    }
}

/// The most memory that a running process has had resident so far.
fn peak_megabytes(process: u32) -> Option<f64> {
    let status = std::fs::read_to_string(format!("/proc/{process}/status")).ok()?;
    let line = status.lines().find_map(|line| line.strip_prefix("VmHWM:"))?;
    Some(line.split_whitespace().next()?.parse::<f64>().ok()? / 1024.0)
}
