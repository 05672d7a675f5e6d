//! What a file ten times the size costs, from reading it to its verdicts, in each plain shape.

use crate::Outcome;
use crate::measure::{Goal, cpu_seconds, report};
use outlive_gen::stress::Shape;
use outlive_interp::{Effort, Judgement, Options, Oracle, Verdict};
use outlive_ir::verify::verify_module;
use outlive_ir::{Contract, FuncId, Module};
use outlive_optimizer::{Audit, Pass, audits, passes};
use std::hint::black_box;
use std::path::Path;

const SIZES: [usize; 2] = [1_000, 10_000];

/// Fewer than for short measurements, since there are nearly 200 pairs of runs in each.
const ROUNDS: usize = 3;

/// What is done with a file after it has been read and verified.
#[derive(Clone, Copy)]
enum Work {
    Check,
    Pass(&'static dyn Pass),
    Audit(&'static dyn Audit),
}

/// Reports, for each shape, the work whose cost grows the most.
pub fn run() -> Outcome {
    let folder = tempfile::tempdir()?;
    let mut works = vec![Work::Check];
    works.extend(passes().iter().map(|&pass| Work::Pass(pass)));
    works.extend(audits().iter().map(|&audit| Work::Audit(audit)));
    for shape in Shape::ALL {
        let extension = if shape.is_llvm() { "ll" } else { "sil" };
        let files = SIZES.map(|size| folder.path().join(format!("{size}.{extension}")));
        for (file, size) in files.iter().zip(SIZES) {
            std::fs::write(file, shape.text(size))?;
        }
        let mut worst = (0.0, "");
        for work in &works {
            let ratio = work.cost(&files[1])? / work.cost(&files[0])?;
            if ratio > worst.0 {
                worst = (ratio, work.name());
            }
        }
        report(&format!("{shape:?}, at worst ({})", worst.1), worst.0, "x", Goal::AtMost(15.0));
    }
    Ok(())
}

impl Work {
    fn name(self) -> &'static str {
        match self {
            Work::Check => "check",
            Work::Pass(pass) => pass.name(),
            Work::Audit(audit) => audit.name(),
        }
    }

    /// The least of all rounds. Other processes only add time, and the worst of many ratios would
    /// otherwise show their luck.
    fn cost(self, file: &Path) -> Outcome<f64> {
        (0..ROUNDS).try_fold(f64::INFINITY, |least, _| {
            let (seconds, outcome) = cpu_seconds(|| self.perform(file));
            outcome.map(|()| least.min(seconds))
        })
    }

    fn perform(self, file: &Path) -> Outcome {
        let before = outlive_targets::load(file)?;
        verify_module(&before)?;
        let (mut after, mut oracle) = (before.clone(), Oracle::new());
        if let Work::Pass(pass) = self {
            pass.run(&mut after)?;
            verify_module(&after)?;
            black_box(after.to_string());
        }
        // As in `check`, a lone function gets the most inputs and steps.
        let is_alone = before.bodies().count() == 1;
        let effort = if is_alone { Effort::Thorough } else { Effort::Quick };
        let options = Options::new(Contract::Lexical).effort(effort);
        judge_all(&before, |id, name| match self {
            Work::Audit(audit) => oracle.audit(&before, name, &audit.claims(&before, id), &options),
            _ => oracle.compare(&before, &after, name, &options),
        })
    }
}

fn judge_all(module: &Module, mut judge: impl FnMut(FuncId, &str) -> Judgement) -> Outcome {
    for (id, _) in module.bodies() {
        let name = &module.function(id).name;
        let verdict = judge(id, name).verdict;
        if verdict != Verdict::Ok {
            return Err(format!("@{name} is judged {verdict:?}").into());
        }
    }
    Ok(())
}
