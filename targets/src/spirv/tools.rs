//! Running the programs of SPIRV-Tools.

use super::passes;
use crate::process::{Ending, Finished, Tool, anonymize, scratch_folder, take_output};
use crate::{Outcome, TargetError};
use rspirv::spirv::{Capability, MAGIC_NUMBER, Op};
use std::path::Path;

const ADVICE: &str = "install SPIRV-Tools (`tools/install-compilers` does), or name it with --tool";

/// The environment of generated programs.
pub(super) const ENVIRONMENT: &str = "vulkan1.1";

/// Accepts every buffer layout that a Vulkan device can be made to accept.
const ANY_LAYOUT: &str = "--scalar-block-layout";

/// The file that the optimizer writes, in a scratch folder.
const OUTPUT: &str = "optimized.spv";

/// `spirv-opt`, as the user names it or from `PATH`.
pub(super) fn optimizer(named: Option<&Path>) -> Result<Tool, TargetError> {
    Tool::find(named, &["spirv-opt"], ADVICE)
}

/// The tool called `name` that comes with `optimizer`: for `bin/spirv-opt-new`, the first of
/// `bin/spirv-val-new`, `bin/spirv-val`, and `spirv-val` on `PATH`.
pub(super) fn companion(optimizer: Option<&Tool>, name: &str) -> Result<Tool, TargetError> {
    let Some(optimizer) = optimizer else { return Tool::find(None, &[name], ADVICE) };
    let own = file_name(optimizer);
    let matching =
        if own.contains("spirv-opt") { own.replace("spirv-opt", name) } else { name.into() };
    optimizer.companion(&[&matching, name], &[name], ADVICE)
}

pub(super) fn file_name(tool: &Tool) -> String {
    tool.path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

/// `2026.4`, from `SPIRV-Tools v2026.4 …`.
pub(super) fn version(optimizer: &Tool) -> Result<String, TargetError> {
    let complaint = || format!("`{}` is not a spirv-opt", optimizer.path.display());
    let version = optimizer.version(&["--version"], "SPIRV-Tools v")?;
    version.ok_or_else(|| TargetError::Tool(complaint()))
}

/// The oldest environment that has this minor version of SPIR-V 1.
pub(super) fn environment(minor: u32, is_vulkan: bool) -> String {
    match minor {
        _ if !is_vulkan => format!("spv1.{}", minor.min(6)),
        ..=3 => ENVIRONMENT.into(),
        4 => "vulkan1.1spv1.4".into(),
        5 => "vulkan1.2".into(),
        _ => "vulkan1.3".into(),
    }
}

/// The environment that a module is written for: Vulkan, unless it is a kernel or a library.
pub(super) fn environment_of(module: &[u8]) -> String {
    let words: Vec<u32> =
        module.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)).collect();
    let declarations = words.get(5..).unwrap_or_default().chunks_exact(2);
    let is_vulkan = declarations
        .take_while(|declaration| declaration[0] == 2 << 16 | Op::Capability as u32)
        .all(|declaration| {
            ![Capability::Kernel, Capability::Linkage].map(|c| c as u32).contains(&declaration[1])
        });
    environment(words.get(1).map_or(0, |version| version >> 8 & 0xff), is_vulkan)
}

pub(super) fn is_module(bytes: &[u8]) -> bool {
    bytes.len() >= 20 && bytes.starts_with(&MAGIC_NUMBER.to_le_bytes())
}

/// The optimized module, or what went wrong instead.
pub(super) fn optimize(
    optimizer: &Tool,
    module: &[u8],
    environment: &str,
    passes: &[&str],
) -> Result<Result<Vec<u8>, Outcome>, TargetError> {
    // Warnings go to standard output, so the module cannot.
    let folder = scratch_folder()?;
    let output = folder.path().join(OUTPUT);
    let mut command = optimizer.command();
    command.arg(format!("--target-env={environment}")).arg(ANY_LAYOUT);
    command.args(passes.iter().map(|pass| passes::flag(pass))).args(["-", "-o"]).arg(&output);
    let finished = optimizer.run(command, module)?;
    let written = take_output(folder, OUTPUT)?;
    // Status 1 alone does not make a refusal: the tool must give a reason, and be in good order.
    let declines = || {
        finished.stderr.lines().any(|line| line.starts_with("error: ")) && !finished.broke_down()
    };
    Ok(match finished.ending {
        Ending::Exited(0) => written.ok_or_else(|| Outcome::Crash("wrote no module".into())),
        Ending::Exited(1) if declines() => Err(Outcome::Refused(diagnostic(&finished))),
        _ => Err(finished.failure()),
    })
}

/// What is wrong with a module, if anything.
pub(super) fn validate(
    validator: &Tool,
    module: &[u8],
    environment: &str,
) -> Result<Option<String>, TargetError> {
    let mut command = validator.command();
    command.args(["--target-env", environment, ANY_LAYOUT, "-"]);
    let finished = validator.run(command, module)?;
    Ok(match finished.ending {
        Ending::Exited(0) => None,
        Ending::Exited(1) => Some(diagnostic(&finished)),
        _ => Some(format!("the validator fails on it: {}", finished.complaint())),
    })
}

/// The module, or the assembler's line and complaint.
type Assembly = Result<Vec<u8>, (Option<u32>, String)>;

pub(super) fn assemble(
    assembler: &Tool,
    text: &str,
    environment: &str,
) -> Result<Assembly, TargetError> {
    let mut command = assembler.command();
    command.args(["--target-env", environment, "-", "-o", "-"]);
    let finished = assembler.run(command, text.as_bytes())?;
    if finished.succeeded() {
        return Ok(Ok(finished.stdout));
    }
    // `error: LINE: COLUMN: MESSAGE`
    Ok(Err(match finished.stderr.trim().splitn(4, ": ").collect::<Vec<_>>()[..] {
        ["error", line, _, message] => (line.parse().ok(), message.chars().take(400).collect()),
        _ => (None, finished.complaint()),
    }))
}

pub(super) fn disassemble(
    disassembler: &Tool,
    module: &[u8],
) -> Result<Option<String>, TargetError> {
    let mut command = disassembler.command();
    command.args(["--no-color", "-"]);
    let finished = disassembler.run(command, module)?;
    Ok(finished.succeeded().then(|| finished.printed().into_owned()))
}

/// The broken rule on a line that is the same for every program, then the tool's own words.
fn diagnostic(finished: &Finished) -> String {
    let words = finished.excerpt();
    let first = words.lines().next().unwrap_or("failed without a message");
    let rule = first.strip_prefix("error: line ").and_then(|rest| rest.split_once(": "));
    format!("{}\n{words}", anonymize(rule.map_or(first, |(_, rule)| rule))).trim_end().to_owned()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::process::mock::Mock;

    #[test]
    fn a_validator_is_chosen_to_match_its_optimizer() {
        let optimizer = Mock::named("spirv-opt-new", "");
        let sibling = |name: &str| {
            let path = optimizer.tool.path.with_file_name(name);
            std::fs::hard_link(&optimizer.tool.path, &path).unwrap();
            path
        };
        let validator = || companion(Some(&optimizer.tool), "spirv-val").unwrap().path;
        let plain = sibling("spirv-val");
        assert_eq!(validator(), plain);
        let matching = sibling("spirv-val-new");
        assert_eq!(validator(), matching);
    }

    #[test]
    fn a_diagnostic_is_a_refusal_and_a_signal_a_crash() {
        let outcome =
            |script| optimize(&Mock::new(script).tool, b"", ENVIRONMENT, &["ccp"]).unwrap();
        let refusal = outcome("echo 'error: line 7: ID 12 is odd' >&2; exit 1");
        assert!(matches!(refusal, Err(Outcome::Refused(why)) if why.starts_with("ID _ is odd\n")));
        for broken in [
            "kill -SEGV $$",
            "exit 0",
            "exit 1",
            "echo 'out of ids' >&2; exit 1",
            "echo 'error: line 7: odd\n==1==ERROR: AddressSanitizer: SEGV' >&2; exit 1",
        ] {
            assert!(matches!(outcome(broken), Err(Outcome::Crash(_))), "{broken}");
        }
    }
}
