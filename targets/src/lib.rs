//! The drivers that connect outlive to real compilers.

mod batch;
mod command;
mod llvm;
mod native_run;
mod passes;
mod process;
mod sil_text;
mod spirv;
mod swift;
mod target;
mod user_file;

pub use batch::Batch;
pub use native_run::{NativeRun, Symptom};
pub use passes::PassInfo;
pub use process::{interrupt, is_interrupted};
pub use spirv::read_spirv;
pub use target::{Outcome, Remainder, Source, Target, TargetError};
pub use user_file::{read_bytes, read_text};

use outlive_ir::Module;
use std::path::Path;
use user_file::extension;

/// The name of a program's entry point.
pub const ENTRY: &str = "test";

/// The names that [`open`] takes.
pub const NAMES: &[&str] = &["swift", "llvm", "spirv", "command"];

/// The target `name`, driving `tool` or else its usual program on `PATH`.
pub fn open(name: &str, tool: Option<&Path>) -> Result<Box<dyn Target>, TargetError> {
    match name {
        "swift" => swift::open(tool),
        "spirv" => spirv::open(tool),
        "llvm" => llvm::open(tool),
        "command" => command::open(tool),
        _ => Err(TargetError::Tool(format!("there is no target `{name}`"))),
    }
}

/// The program in a file, whose extension gives its language. Anything but SIL text needs that
/// language's compiler on `PATH`.
pub fn load(path: &Path) -> Result<Module, TargetError> {
    user_file::check_size(path)?;
    match extension(path).as_deref() {
        Some("sil") => sil_text::load(path),
        Some("spv" | "spvasm") => spirv::load(path),
        Some("swift" | "sib" | "swiftmodule") => swift::load(path),
        Some("ll") => llvm::load(path),
        _ => {
            let message = "unknown kind of file; expected .sil, .swift, .ll, .spv or .spvasm";
            Err(TargetError::bad_input(path, None, message))
        }
    }
}

/// The program in LLVM IR text, if it is well formed. For fuzzing the reader.
#[doc(hidden)]
pub fn read_llvm(text: &str) -> Option<Module> {
    llvm::read::read(text).ok()
}
