//! A case: a SIL file whose header comments say how to make it fail.

use crate::compiler::{self, Choice, Step};
use crate::error::{Error, Result};
use crate::pipeline::{Checker, ENTRY, Failure};
use outlive_interp::{Input, Verdict};
use outlive_ir::verify::verify_module;
use outlive_ir::{Contract, Module, text};
use std::fmt::{self, Display};
use std::path::{Path, PathBuf};
use std::str::FromStr;

const MARK: &str = "outlive-case";
const VERSION: u32 = 1;

#[derive(Clone, Debug)]
pub(crate) struct Case {
    pub header: Header,
    /// Verified, with `@test` as its entry point.
    pub program: Module,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Header {
    pub target: String,
    /// Present unless the target's default tool was used.
    pub tool: Option<String>,
    pub tool_version: String,
    pub passes: Vec<String>,
    /// The contract of the pipeline as a whole.
    pub contract: Contract,
    pub input: Input,
    pub verdict: Verdict,
}

impl Case {
    /// The case in which `program` fails `pipeline` as `failure` says.
    pub fn new(checker: &Checker, program: Module, pipeline: &[&Step], failure: &Failure) -> Case {
        let (input, verdict) = (failure.symptom.input(), failure.symptom.verdict());
        let header = Header::new(checker, pipeline, input.unwrap_or_default(), verdict);
        Case { header, program }
    }

    /// Whether `source` means to be a case, well formed or not.
    pub fn is_marked(source: &str) -> bool {
        fields(source).any(|field| field.key == MARK)
    }

    /// Reads `source`. Errors name `path`.
    pub fn parse(source: &str, path: &Path) -> Result<Case> {
        let header = Header::parse(source, path)?;
        let program = text::parse(source).map_err(|e| Error::at(path, e.line, e.message))?;
        verify_module(&program).map_err(|e| Error::at(path, e.line, e.message))?;
        if program.find(ENTRY).is_none() {
            return Err(Error::at(path, 0, format!("a case needs a function @{ENTRY}")));
        }
        Ok(Case { header, program })
    }
}

impl Display for Case {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", self.header, self.program)
    }
}

impl Header {
    pub fn new(checker: &Checker, pipeline: &[&Step], input: Input, verdict: Verdict) -> Header {
        Header {
            target: checker.compiler.name().to_owned(),
            tool: checker.compiler.tool().map(str::to_owned),
            tool_version: checker.compiler.version().to_owned(),
            passes: compiler::names(pipeline).into_iter().map(str::to_owned).collect(),
            contract: checker.contract(pipeline),
            input,
            verdict,
        }
    }

    fn parse(source: &str, path: &Path) -> Result<Header> {
        if !Case::is_marked(source) {
            let message = format!("not a case: it does not start with `// {MARK}: {VERSION}`");
            return Err(Error::at(path, 0, message));
        }
        let reader = Reader { fields: fields(source).collect(), path };
        let version: u32 = reader.required(MARK)?;
        if version != VERSION {
            let message =
                format!("the case has format {version}, and this outlive reads {VERSION}");
            return Err(Error::at(path, 1, message));
        }
        let passes: String = reader.required("passes")?;
        Ok(Header {
            target: reader.required("target")?,
            tool: reader.optional("tool")?,
            tool_version: reader.optional("tool-version")?.unwrap_or_default(),
            passes: passes.split(',').map(|name| name.trim().to_owned()).collect(),
            contract: reader.required("contract")?,
            input: Input(reader.optional("input")?.unwrap_or_default()),
            verdict: reader.required("verdict")?,
        })
    }

    /// The compiler that the case names. A tool in `base` takes the place of the case's own.
    pub fn choice(&self, base: &Choice) -> Choice {
        let tool = base.tool.clone().filter(|_| self.target != compiler::BUILTIN);
        let tool = tool.or_else(|| self.tool.as_ref().map(PathBuf::from));
        Choice { target: self.target.clone(), tool, ..base.clone() }
    }

    /// The contract that must replace those of `pipeline`, if the case was found with one.
    pub fn lifetimes(&self, pipeline: &[&Step]) -> Option<Contract> {
        Some(self.contract).filter(|&contract| contract != compiler::weakest_contract(pipeline))
    }
}

impl Display for Header {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut field = |key: &str, value: &dyn Display| {
            writeln!(f, "// {key}: {}", value.to_string().replace(char::is_control, " "))
        };
        field(MARK, &VERSION)?;
        field("target", &self.target)?;
        if let Some(tool) = &self.tool {
            field("tool", tool)?;
        }
        field("tool-version", &self.tool_version)?;
        field("passes", &self.passes.join(","))?;
        field("contract", &self.contract)?;
        field("input", &self.input)?;
        field("verdict", &self.verdict)
    }
}

struct Field<'a> {
    line: u32,
    key: &'a str,
    value: &'a str,
}

/// The `// key: value` lines among the comments at the top of a file.
fn fields(source: &str) -> impl Iterator<Item = Field<'_>> {
    let lines = (1..).zip(source.trim_start_matches('\u{feff}').lines().map(str::trim));
    let lines = lines.filter(|(_, text)| !text.is_empty());
    let comments = lines.map_while(|(line, text)| Some((line, text.strip_prefix("//")?)));
    comments.filter_map(|(line, text)| {
        let (key, value) = text.split_once(':')?;
        Some(Field { line, key: key.trim(), value: value.trim() })
    })
}

struct Reader<'a> {
    fields: Vec<Field<'a>>,
    path: &'a Path,
}

impl Reader<'_> {
    fn optional<T: FromStr<Err: Display>>(&self, key: &str) -> Result<Option<T>> {
        let mut matching = self.fields.iter().filter(|field| field.key == key);
        let Some(field) = matching.next() else {
            return Ok(None);
        };
        if let Some(other) = matching.find(|other| other.value != field.value) {
            let message = format!("`{key}` was given another value on line {}", field.line);
            return Err(Error::at(self.path, other.line, message));
        }
        let bad = |cause| Error::at(self.path, field.line, format!("bad `{key}`: {cause}"));
        field.value.parse().map(Some).map_err(bad)
    }

    fn required<T: FromStr<Err: Display>>(&self, key: &str) -> Result<T> {
        let missing = || Error::at(self.path, 0, format!("the header has no `// {key}:` line"));
        self.optional(key)?.ok_or_else(missing)
    }
}
