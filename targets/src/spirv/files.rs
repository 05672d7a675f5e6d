//! Reading users' `.spv` and `.spvasm` files.

use super::binary::{Binary, instruction_lines};
use super::{Shader, lift, tools};
use crate::process::Tool;
use crate::{TargetError, extension, read_bytes, read_text};
use outlive_ir::Module;
use std::path::Path;

/// In bytes. A parsed module takes up to 20 times as many.
const MAX_MODULE_SIZE: usize = 1 << 24;

/// The version of assembly text whose header names none.
const DEFAULT_MINOR_VERSION: u32 = 3;

/// Lifts the entry points of a `.spv` or `.spvasm` file.
pub(crate) fn load(path: &Path) -> Result<Module, TargetError> {
    Ok(lift::module(&read(path, None)?.0.binary))
}

/// The module, and the environment that it is for. Uses the tools that come with `optimizer`.
pub(super) fn read(path: &Path, optimizer: Option<&Tool>) -> Result<(Shader, String), TargetError> {
    let bad = |line, message: String| TargetError::bad_input(path, line, message);
    let (bytes, lines) = if extension(path).as_deref() == Some("spvasm") {
        let text = read_text(path)?;
        let text = text.trim_start_matches('\u{feff}');
        let environment = tools::environment(minor_version(text), false);
        let assembled =
            tools::assemble(&tools::companion(optimizer, "spirv-as")?, text, &environment)?;
        (assembled.map_err(|(line, message)| bad(line, message))?, instruction_lines(text))
    } else {
        (read_bytes(path)?, Vec::new())
    };
    if !tools::is_module(&bytes) {
        return Err(bad(None, "not a SPIR-V module".into()));
    }
    if bytes.len() > MAX_MODULE_SIZE {
        return Err(bad(None, format!("the module is larger than {MAX_MODULE_SIZE} bytes")));
    }
    let environment = tools::environment_of(&bytes);
    let validator = tools::companion(optimizer, "spirv-val")?;
    if let Some(message) = tools::validate(&validator, &bytes, &environment)? {
        return Err(TargetError::Invalid { path: path.into(), message });
    }
    let mut binary = Binary::parse(&bytes).map_err(|error| bad(None, error.to_string()))?;
    binary.lines = lines;
    Ok((Shader { bytes, binary }, environment))
}

/// From the `; Version: 1.x` line that `spirv-dis` writes.
fn minor_version(text: &str) -> u32 {
    let mut header =
        text.lines().map(str::trim).take_while(|line| line.is_empty() || line.starts_with(';'));
    let version = header.find_map(|line| line.strip_prefix("; Version: 1.")?.parse().ok());
    version.unwrap_or(DEFAULT_MINOR_VERSION)
}
