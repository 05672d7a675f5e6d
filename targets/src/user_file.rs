//! Reading a user's file, whatever its language.

use crate::TargetError;
use crate::process::io_error;
use outlive_ir::text::MAX_FILE_SIZE;
use std::ffi::OsStr;
use std::fs::File;
use std::io::Read;
use std::path::Path;

/// A file's extension, in lower case.
pub(crate) fn extension(path: &Path) -> Option<String> {
    path.extension().and_then(OsStr::to_str).map(str::to_ascii_lowercase)
}

/// Refuses a file that is too large, without reading it.
pub(crate) fn check_size(path: &Path) -> Result<(), TargetError> {
    require_size(path, std::fs::metadata(path).map_or(0, |metadata| metadata.len()))
}

fn require_size(path: &Path, size: u64) -> Result<(), TargetError> {
    if size <= MAX_FILE_SIZE as u64 {
        return Ok(());
    }
    Err(TargetError::bad_input(
        path,
        None,
        format!("the file is larger than {MAX_FILE_SIZE} bytes"),
    ))
}

/// The content of a file, unless that is larger than any reader takes.
pub fn read_bytes(path: &Path) -> Result<Vec<u8>, TargetError> {
    check_size(path)?;
    let mut bytes = Vec::new();
    // A pipe or a device has no length to check beforehand.
    File::open(path)
        .and_then(|file| file.take(MAX_FILE_SIZE as u64 + 1).read_to_end(&mut bytes))
        .map_err(io_error(format!("cannot read {}", path.display())))?;
    require_size(path, bytes.len() as u64).map(|()| bytes)
}

/// [`read_bytes`], for a file that must be UTF-8 text.
pub fn read_text(path: &Path) -> Result<String, TargetError> {
    String::from_utf8(read_bytes(path)?).map_err(|error| {
        let valid = &error.as_bytes()[..error.utf8_error().valid_up_to()];
        let line = valid.split(|&byte| byte == b'\n').count() as u32;
        TargetError::bad_input(path, Some(line), "the file is not UTF-8 text")
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_that_is_too_large_or_no_text_is_refused_with_its_place() {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, b"one\ntwo \xff").unwrap();
        let complaint = || read_text(file.path()).unwrap_err().to_string();
        assert!(complaint().ends_with(":2: the file is not UTF-8 text"), "{}", complaint());
        file.as_file().set_len(MAX_FILE_SIZE as u64 + 1).unwrap();
        assert!(complaint().contains("is larger than"), "{}", complaint());
    }
}
