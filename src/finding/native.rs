//! A second opinion on a fault, from the real runtime.

use super::shrink::Failing;
use crate::compiler::Compiler;
use crate::error::{Error, Result};
use crate::pipeline::Symptom;
use outlive_targets::NativeRun;
use serde::{Deserialize, Serialize};
use std::fmt;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Native {
    pub confirmed: bool,
    /// How the two runs differ, or why they do not tell.
    pub detail: String,
}

impl fmt::Display for Native {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let not = if self.confirmed { "" } else { "not " };
        write!(f, "{not}confirmed natively: {}", self.detail)
    }
}

/// Compiles both sides of the fault, runs them, and compares what they print.
pub(crate) fn confirm(compiler: &Compiler, failing: &Failing) -> Result<Native> {
    let unconfirmed = |detail: &str| Ok(Native { confirmed: false, detail: detail.to_owned() });
    let failure = &failing.failure;
    let (Symptom::Execution(_), Some(after)) = (&failure.symptom, &failure.after) else {
        return unconfirmed("the fault is not one that shows at run time");
    };
    let run = |program| compiler.target().map_or(Ok(None), |target| target.run_native(program));
    match run(&failure.before).and_then(|before| Ok(before.zip(run(after)?))).map_err(Error::from) {
        Ok(Some((before, after))) => Ok(compare(&before, &after)),
        Ok(None) => unconfirmed("this program cannot be run natively"),
        Err(error) if error.is_interrupt() => Err(error),
        Err(error) => unconfirmed(&error.to_string()),
    }
}

fn compare(before: &NativeRun, after: &NativeRun) -> Native {
    let same = before.lines.iter().zip(&after.lines).take_while(|(old, new)| old == new).count();
    let line =
        |run: &NativeRun| run.lines.get(same).map_or("nothing".to_owned(), |l| format!("`{l}`"));
    let (confirmed, detail) = match (&before.died, &after.died) {
        (None, Some(death)) => (true, format!("only the optimized program dies ({death})")),
        (Some(death), _) if same == before.lines.len() => {
            (false, format!("the original program dies on the driver's input ({death})"))
        }
        _ if before.lines == after.lines => (false, "both programs print the same".to_owned()),
        _ => {
            let (number, old, new) = (same + 1, line(before), line(after));
            (true, format!("line {number} of the output was {old} and is now {new}"))
        }
    };
    Native { confirmed, detail }
}
