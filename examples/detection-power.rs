//! Measures how many programs and CPU seconds it takes to find each planted bug.
//!
//! `docs/detection.md` has the command and the figures.

use clap::Parser;
use outlive::{Campaign, Verdict};
use outlive_optimizer::planted::{self, Bug};
use rustix::time::{ClockId, clock_gettime};
use std::error::Error;
use std::fmt;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};

/// The limits are checked between campaigns of this many programs.
const PROGRAMS_PER_ROUND: u64 = 4096;
const MAX_CPU_SECONDS: f64 = 60.0;
const MAX_MEDIAN_CPU_SECONDS: f64 = 1.0;
/// What libFuzzer gets for one bug.
const MAX_GUIDED_CPU_SECONDS: u32 = 30;

/// Switches on one planted bug at a time, and fuzzes its passes until a fault shows.
///
/// Fails if a bug takes more than 60 CPU seconds, or the median bug more than 1.
#[derive(Parser)]
#[command(name = "detection-power")]
struct Arguments {
    /// Only the bugs whose name or upstream file contains one of these
    filters: Vec<String>,
    /// Fixes the programs [default: random]
    #[arg(long)]
    seed: Option<u64>,
    /// Allows each bug this many programs instead of limiting time, so that the result is the same
    /// on any machine
    #[arg(long, value_name = "N")]
    programs: Option<u64>,
    /// Also searches with coverage guidance, by this build of the cargo-fuzz target `pipelines`
    #[arg(long, value_name = "PATH")]
    guided: Option<PathBuf>,
}

/// What the search for one bug took, and what it found.
struct Search {
    programs: u64,
    cpu_seconds: f64,
    verdict: Option<Verdict>,
}

impl fmt::Display for Search {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let verdict = self.verdict.map_or("MISSED", Verdict::name);
        write!(f, " {verdict} | {} | {:.2} |", self.programs, self.cpu_seconds)
    }
}

fn main() -> ExitCode {
    match measure(&Arguments::parse()) {
        Ok(true) => ExitCode::SUCCESS,
        Ok(false) => ExitCode::FAILURE,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::from(2)
        }
    }
}

/// Prints the table, and says whether the figures are within the limits.
fn measure(arguments: &Arguments) -> Result<bool, Box<dyn Error>> {
    let matches = |bug: &Bug, text: &str| bug.name.contains(text) || bug.reference.contains(text);
    let filters = &arguments.filters;
    let mut bugs = planted::all();
    if let Some(stray) = filters.iter().find(|text| !bugs.iter().any(|bug| matches(bug, text))) {
        return Err(format!("no planted bug has `{stray}` in its name or upstream file").into());
    }
    bugs.retain(|bug| filters.is_empty() || filters.iter().any(|text| matches(bug, text)));
    let seed = arguments.seed.unwrap_or_else(|| rand::random::<u32>().into());

    let (titles, rules) = match arguments.guided {
        Some(_) => (" Guided: verdict | Programs | CPU seconds |", "---|--:|--:|"),
        None => ("", ""),
    };
    println!("| Upstream file | Bug | Wrong belief | Verdict | Programs | CPU seconds |{titles}");
    println!("|---|---|---|---|--:|--:|{rules}");
    let (mut seeded, mut guided) = (Vec::new(), Vec::new());
    for bug in bugs {
        let own = search(bug, seed, arguments.programs)?;
        let mut row = format!("| {} | `{}` | {} |{own}", bug.reference, bug.name, bug.description);
        seeded.push(own);
        if let Some(fuzzer) = &arguments.guided {
            let other = guided_search(bug, seed, fuzzer)?;
            row += &other.to_string();
            guided.push(other);
        }
        println!("{row}");
    }

    let (median, most) = summarize(&format!("Seed {seed}"), &seeded);
    if !guided.is_empty() {
        summarize("With coverage guidance", &guided);
        let wins = seeded.iter().zip(&guided).filter(|(own, other)| {
            other.verdict.is_some()
                && (own.verdict.is_none() || other.cpu_seconds < own.cpu_seconds)
        });
        println!("It was faster for {} bugs.", wins.count());
    }
    let is_fast = median <= MAX_MEDIAN_CPU_SECONDS && most <= MAX_CPU_SECONDS;
    let found_all = seeded.iter().all(|search| search.verdict.is_some());
    Ok(found_all && (is_fast || arguments.programs.is_some()))
}

/// Gives the median and the most CPU seconds.
fn summarize(title: &str, searches: &[Search]) -> (f64, f64) {
    let found = searches.iter().filter(|search| search.verdict.is_some()).count();
    let programs = median_and_most(searches.iter().map(|search| search.programs as f64));
    let seconds = median_and_most(searches.iter().map(|search| search.cpu_seconds));
    let total: f64 = searches.iter().map(|search| search.cpu_seconds).sum();
    println!("\n{title}: found {found} of {} bugs.", searches.len());
    println!("Programs: median {}, most {}.", programs.0, programs.1);
    println!("CPU seconds: median {:.2}, most {:.2}, in all {total:.1}.", seconds.0, seconds.1);
    seconds
}

fn search(bug: &Bug, seed: u64, limit: Option<u64>) -> Result<Search, Box<dyn Error>> {
    let started = cpu_seconds();
    let mut search = Search { programs: 0, cpu_seconds: 0.0, verdict: None };
    let mut round = 0;
    while limit.map_or(search.cpu_seconds < MAX_CPU_SECONDS, |limit| search.programs < limit) {
        let programs = PROGRAMS_PER_ROUND.min(limit.unwrap_or(u64::MAX) - search.programs);
        let campaign = Campaign::new()
            .passes(bug.passes)
            .seed(seed.wrapping_add(round << 32))
            .jobs(1)
            .without_reduction();
        let planted = campaign.clone().plant([bug.name]).programs(programs).stop_at_first_fault();
        let report = planted.run()?;
        search.cpu_seconds = cpu_seconds() - started;
        let hits = report.findings().iter();
        let hits = hits.filter_map(|finding| Some((finding.first_program()?, finding.verdict())));
        if let Some((first, verdict)) = hits.min() {
            // A false alarm must not pass for a detection.
            if let Some(alarm) = campaign.programs(first + 1).run()?.findings().first() {
                let passes = bug.passes.join(",");
                return Err(format!("{passes} fails without a bug:\n{}", alarm.case()).into());
            }
            search.programs += first + 1;
            search.verdict = Some(verdict);
            break;
        }
        search.programs += programs;
        round += 1;
    }
    Ok(search)
}

/// Runs libFuzzer from an empty corpus until its first crash or its limit.
fn guided_search(bug: &Bug, seed: u64, fuzzer: &Path) -> Result<Search, Box<dyn Error>> {
    // bash has a child's CPU time to the millisecond.
    const SCRIPT: &str = "ulimit -S -c 0 -t $0; TIMEFORMAT='cpu: %U %S'; time \"$@\"";
    let scratch = tempfile::tempdir()?;
    let artifact = scratch.path().join("crash");
    let run = |planted: &str, arguments: &[String]| {
        let mut command = Command::new("bash");
        command.args(["-c", SCRIPT, &MAX_GUIDED_CPU_SECONDS.to_string()]).arg(fuzzer);
        command.args(arguments).env("OUTLIVE_PASSES", bug.passes.join(","));
        command.env("OUTLIVE_PLANT", planted).env("RUST_BACKTRACE", "0").env("LC_ALL", "C").output()
    };
    let flags = [
        // The seed 0 would mean a random one.
        format!("-seed={}", (seed as u32).max(1)),
        format!("-exact_artifact_path={}", artifact.display()),
        "-entropic=0".into(),
        "-print_final_stats=1".into(),
    ];
    let log = String::from_utf8_lossy(&run(bug.name, &flags)?.stderr).into_owned();
    let last = |prefix: &str| log.lines().rev().find_map(|line| line.strip_prefix(prefix));
    let times = last("cpu: ").unwrap_or_default().split(' ').map(str::parse::<f64>);
    let cpu_seconds = times.sum::<Result<f64, _>>()?;
    // A run that its limit ends has only its progress lines.
    let count = last("stat::number_of_executed_units:").or(last("#"));
    let programs = count.and_then(|count| count.split_whitespace().next()?.parse().ok());
    let verdict = last("// verdict: ").map(str::parse).transpose()?;
    let is_late = cpu_seconds > f64::from(MAX_GUIDED_CPU_SECONDS - 1);
    let Some(programs) = programs.filter(|_| verdict.is_some() || is_late) else {
        return Err(format!("{} stopped without a fault:\n{log}", fuzzer.display()).into());
    };
    if verdict.is_some() && !run("", &[artifact.display().to_string()])?.status.success() {
        return Err(format!("{} fails without a bug:\n{log}", bug.passes.join(",")).into());
    }
    Ok(Search { programs, cpu_seconds, verdict })
}

/// Of all threads of this process.
fn cpu_seconds() -> f64 {
    let time = clock_gettime(ClockId::ProcessCPUTime);
    time.tv_sec as f64 + time.tv_nsec as f64 / 1e9
}

/// Of an even number of figures, the median is the higher of the middle two.
fn median_and_most(figures: impl Iterator<Item = f64>) -> (f64, f64) {
    let mut sorted: Vec<f64> = figures.collect();
    sorted.sort_by(f64::total_cmp);
    (sorted[sorted.len() / 2], sorted[sorted.len() - 1])
}
