//! Reading SIL, from a user's file or from a tool.

use crate::{ENTRY, Outcome, Source, Target, TargetError, read_text};
use outlive_ir::Module;
use outlive_ir::text::{self, same_code};
use outlive_ir::verify::verify_module;
use std::path::Path;

pub(crate) fn load(path: &Path) -> Result<Module, TargetError> {
    parse_file(path, &read_text(path)?)
}

pub(crate) fn parse_file(path: &Path, text: &str) -> Result<Module, TargetError> {
    text::parse(text).map_err(|error| TargetError::bad_input(path, Some(error.line), error.message))
}

/// Runs `passes` on a user's file in another language than the target's own, by lowering it.
pub(crate) fn optimize_lowered(
    target: &dyn Target,
    path: &Path,
    passes: &[&str],
) -> Result<(Module, Outcome), TargetError> {
    let program = crate::load(path)?;
    verify_module(&program)
        .map_err(|error| TargetError::bad_input(path, Some(error.line), error.message))?;
    let outcome = target.optimize(std::slice::from_ref(&program), passes)?.remove(0);
    Ok((program, outcome))
}

/// The outcome of a run that printed this for `input`.
pub(crate) fn outcome(printed: String, input: &Module) -> Outcome {
    match read_output(&printed, input) {
        Ok(module) => {
            let changed = !same_code(&module, input);
            Outcome::Optimized { module, changed, output: Some(Source::new("sil", printed)) }
        }
        Err(why) => Outcome::unreadable(why),
    }
}

/// What a tool printed for `input`, or why that is of no use.
pub(crate) fn read_output(printed: &str, input: &Module) -> Result<Module, String> {
    let mut output = text::parse(printed).map_err(|error| error.to_string())?;
    if output.functions.is_empty() && !input.functions.is_empty() {
        return Err("it holds no function".into());
    }
    if input.find(ENTRY).is_some() && output.find(ENTRY).is_none() {
        return Err(format!("it lacks @{ENTRY}"));
    }
    // The dialect is a comment, which tools drop.
    output.dialect = input.dialect;
    Ok(output)
}
