//! Measures reduction and deduplication on the planted bugs.
//!
//! `docs/detection.md` has the command and the figures.

use clap::Parser;
use outlive::{Campaign, Finding, Report};
use outlive_optimizer::planted::{self, Bug};
use std::error::Error;

const WANTED_HITS: u64 = 1000;
/// Programs in the campaign that estimates how often a bug is hit.
const PROBE: u64 = 1000;

/// Gives each planted bug a campaign of 1,000 hits, and then plants five bugs at a time.
#[derive(Parser)]
#[command(name = "triage")]
struct Arguments {
    /// The most programs in one campaign
    #[arg(long, value_name = "N", default_value_t = 20_000)]
    programs: u64,
    /// Fixes the programs
    #[arg(long, default_value_t = 1)]
    seed: u64,
}

fn hits(report: &Report) -> u64 {
    report.findings().iter().map(Finding::count).sum()
}

fn median<T: Ord + Copy + Default>(values: &mut [T]) -> T {
    values.sort();
    values.get(values.len() / 2).copied().unwrap_or_default()
}

fn main() -> Result<(), Box<dyn Error>> {
    let Arguments { programs: limit, seed } = Arguments::parse();
    let (mut sizes, mut times, mut counts) = (Vec::new(), Vec::new(), Vec::new());
    let mut frequent: Vec<&Bug> = Vec::new();
    println!("{:<44} {:>8} {:>6} {:>8}  sizes", "bug", "programs", "hits", "findings");
    for bug in planted::all() {
        let campaign = Campaign::new().plant([bug.name]).passes(bug.passes).seed(seed);
        let probe = PROBE.min(limit);
        let probed = hits(&campaign.clone().programs(probe).without_reduction().run()?);
        // A tenth more makes up for the estimate's error.
        let programs = limit.min(probe * WANTED_HITS * 11 / 10 / probed.max(1));
        let report = campaign.programs(programs).run()?;
        let own: Vec<usize> = report.findings().iter().map(Finding::instructions).collect();
        println!("{:<44} {programs:>8} {:>6} {:>8}  {own:?}", bug.name, hits(&report), own.len());
        times.extend(report.findings().iter().flat_map(Finding::reduction_times));
        counts.extend((!own.is_empty()).then_some(own.len()));
        sizes.extend(own);
        // With one bug to a pass, a finding's pass tells whose it is.
        let has_own_pass = frequent.iter().all(|other| other.passes != bug.passes);
        if probed >= 10 && bug.passes.len() == 1 && has_own_pass {
            frequent.push(bug);
        }
    }
    let (middle, largest) = (median(&mut sizes), sizes.last().copied().unwrap_or(0));
    println!("\nbugs that were hit: {} of {}", counts.len(), planted::all().len());
    println!("instructions in a finding: median {middle}, largest {largest}");
    println!("time for one reduction: median {:.0?}", median(&mut times));
    let over = counts.iter().filter(|&&count| count > 3).count();
    println!("findings for one bug: median {}, more than 3 for {over}", median(&mut counts));

    for together in frequent.chunks_exact(5) {
        let names: Vec<&str> = together.iter().map(|bug| bug.name).collect();
        let report = Campaign::new().plant(&names).seed(seed).programs(limit).run()?;
        let is_found = |bug: &&&Bug| report.findings().iter().any(|f| f.passes() == bug.passes);
        println!(
            "{} of 5 found together: {}",
            together.iter().filter(is_found).count(),
            names.join(", ")
        );
    }
    Ok(())
}
