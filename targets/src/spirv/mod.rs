//! The `spirv-opt` of SPIRV-Tools.
//!
//! A batch of programs is lowered to one module, which is optimized, validated and lifted back.

mod binary;
mod files;
mod lift;
mod lower;
mod operators;
mod passes;
#[cfg(test)]
mod tests;
mod tools;

pub(crate) use files::load;

use crate::process::{Attempt, Tool, bisect, shell_line};
use crate::{Outcome, PassInfo, Source, Target, TargetError};
use binary::Binary;
use lower::{Lowered, Lowering};
use outlive_ir::{Contract, Form, Module, Type, TypeKind, Types};
use rspirv::binary::Assemble;
use std::path::Path;
use tools::ENVIRONMENT;

/// Fewer programs waste time on starting the tools, and more on passes that are not linear.
const BATCH_SIZE: usize = 32;

/// Finds `spirv-opt`, or the given one, and the validator that belongs to it.
pub(crate) fn open(tool: Option<&Path>) -> Result<Box<dyn Target>, TargetError> {
    let optimizer = tools::optimizer(tool)?;
    Ok(Box::new(SpirvOpt {
        version: tools::version(&optimizer)?,
        validator: tools::companion(Some(&optimizer), "spirv-val")?,
        disassembler: tools::companion(Some(&optimizer), "spirv-dis")?,
        optimizer,
    }))
}

/// Whether a type stands for a SPIR-V vector: a struct named `Vector…` of two to four like scalars.
fn is_vector(types: &Types, ty: Type) -> bool {
    let lanes = types.members(ty);
    *types.kind(ty) == TypeKind::Struct
        && types.name(ty).starts_with("Vector")
        && (2..=4).contains(&lanes.len())
        && lanes.iter().all(|lane| lane.ty == lanes[0].ty && types.int_bits(lane.ty).is_some())
}

struct SpirvOpt {
    optimizer: Tool,
    validator: Tool,
    disassembler: Tool,
    version: String,
}

/// A valid module that came out of the optimizer.
struct Optimized {
    bytes: Vec<u8>,
    binary: Binary,
}

impl SpirvOpt {
    fn run(
        &self,
        input: &[u8],
        environment: &str,
        passes: &[&str],
    ) -> Result<Result<Optimized, Outcome>, TargetError> {
        let bytes = match tools::optimize(&self.optimizer, input, environment, passes)? {
            Ok(bytes) => bytes,
            Err(outcome) => return Ok(Err(outcome)),
        };
        // The optimizer has validated its input, but exits with 0 whatever it writes.
        if bytes != input
            && let Some(message) = tools::validate(&self.validator, &bytes, environment)?
        {
            return Ok(Err(Outcome::InvalidIr(message)));
        }
        Ok(match Binary::parse(&bytes) {
            Ok(binary) => Ok(Optimized { bytes, binary }),
            Err(error) => Err(Outcome::Refused(format!("its output cannot be read: {error}"))),
        })
    }

    fn source(&self, module: &[u8]) -> Result<Option<Source>, TargetError> {
        Ok(tools::disassemble(&self.disassembler, module)?.map(|text| Source::new("spvasm", text)))
    }

    fn attempt(
        &self,
        programs: &[&Module],
        passes: &[&str],
    ) -> Result<Attempt<Outcome>, TargetError> {
        let mut lowering = Lowering::default();
        let lowered: Vec<_> = programs.iter().map(|program| lowering.add(program)).collect();
        let refused = |refusal: &lower::Refusal| Outcome::Refused(refusal.to_string());
        if lowered.iter().all(Result::is_err) {
            return Ok(Attempt::Done(
                lowered.iter().flat_map(|l| l.as_ref().err()).map(refused).collect(),
            ));
        }
        let (buffers, module) = (lowering.buffer_names(), lowering.finish());
        let output = match self.run(&to_bytes(&module), ENVIRONMENT, passes)? {
            Ok(output) => output,
            Err(result) => {
                return Ok(Attempt::Failed { suspects: suspects(&result, &lowered), result });
            }
        };
        let input = Binary::from_module(module);
        let source = if programs.len() == 1 { self.source(&output.bytes)? } else { None };
        let outcome = |lowered: &Lowered| {
            let differs = |&id| input.definition(id) != output.binary.definition(id);
            match lift::program(&output.binary, &lowered.entry_point, &buffers) {
                Some(module) => Outcome::Optimized {
                    module,
                    changed: lowered.parts.iter().any(differs),
                    output: source.clone(),
                },
                None => Outcome::InvalidIr("the entry point is gone".into()),
            }
        };
        Ok(Attempt::Done(
            lowered.iter().map(|lowered| lowered.as_ref().map_or_else(refused, outcome)).collect(),
        ))
    }

    /// Whether the tool takes `name` as a flag, and still writes a module.
    fn accepts(&self, name: &str) -> Result<bool, TargetError> {
        let mut lowering = Lowering::default();
        lowering.add(&empty_program()).expect("an empty program is a shader");
        let module = to_bytes(&lowering.finish());
        Ok(!name.contains('\0')
            && tools::optimize(&self.optimizer, &module, ENVIRONMENT, &[name])?.is_ok())
    }
}

/// What the lifter makes of any bytes, with no validator to shield it. This is for fuzzing.
#[doc(hidden)]
pub fn read_spirv(bytes: &[u8]) -> Option<Module> {
    Binary::parse(bytes).ok().map(|binary| lift::module(&binary))
}

fn to_bytes(module: &rspirv::dr::Module) -> Vec<u8> {
    module.assemble().into_iter().flat_map(u32::to_le_bytes).collect()
}

/// The programs whose ids a diagnostic mentions, as in `Block '12[%12]'`.
fn suspects(outcome: &Outcome, lowered: &[Result<Lowered, lower::Refusal>]) -> Vec<usize> {
    let (Outcome::InvalidIr(message) | Outcome::Refused(message)) = outcome else {
        return Vec::new();
    };
    let ids = message
        .split('%')
        .skip(1)
        .flat_map(|rest| rest.split(|c: char| !c.is_ascii_digit()).next());
    let owner = |id| lowered.iter().position(|l| l.as_ref().is_ok_and(|l| l.ids.contains(&id)));
    ids.flat_map(str::parse).filter_map(owner).collect()
}

fn empty_program() -> Module {
    let mut module = Module::default();
    module.dialect = outlive_ir::Dialect::Shader;
    let mut body = outlive_ir::Body::new(false);
    let entry = body.entry();
    let mut builder = outlive_ir::Builder::at_end(&module.decls, &mut body, entry);
    let unit = builder.unit();
    builder.inst(outlive_ir::Op::Return, &[unit]);
    let signature = outlive_ir::Signature::new(Vec::new(), Type::UNIT);
    module.add(outlive_ir::Function::defined(crate::ENTRY, signature, body));
    module
}

impl Target for SpirvOpt {
    fn name(&self) -> &str {
        "spirv"
    }

    fn version(&self) -> &str {
        &self.version
    }

    fn passes(&self) -> Vec<PassInfo> {
        passes::KNOWN
            .iter()
            .map(|&name| PassInfo::new(name, Contract::Any, &[Form::Shader]))
            .collect()
    }

    fn pass(&self, name: &str) -> Result<PassInfo, TargetError> {
        let contract = match passes::KNOWN.contains(&name) {
            true => Contract::Any,
            false if self.accepts(name)? => Contract::Lexical,
            false => return Err(TargetError::unknown_pass(self, name)),
        };
        Ok(PassInfo::new(name, contract, &[Form::Shader]))
    }

    fn batch_size(&self) -> usize {
        BATCH_SIZE
    }

    fn optimize(&self, programs: &[Module], passes: &[&str]) -> Result<Vec<Outcome>, TargetError> {
        bisect(programs, |group| self.attempt(group, passes))
    }

    fn optimize_file(
        &self,
        path: &Path,
        passes: &[&str],
    ) -> Result<(Module, Outcome), TargetError> {
        let input = files::read(path, Some(&self.optimizer))?;
        let outcome = match self.run(&input.bytes, &input.environment, passes)? {
            Ok(Optimized { bytes, mut binary }) => {
                let output = self.source(&bytes)?;
                binary.lines = output
                    .iter()
                    .flat_map(|source| binary::instruction_lines(&source.text))
                    .collect();
                let changed = binary.instructions != input.binary.instructions;
                Outcome::Optimized { module: lift::module(&binary), changed, output }
            }
            Err(outcome) => outcome,
        };
        Ok((lift::module(&input.binary), outcome))
    }

    fn export(&self, program: &Module) -> Result<Source, TargetError> {
        let mut lowering = Lowering::default();
        lowering.add_all(program).map_err(|why| TargetError::Tool(why.to_string()))?;
        let source = self.source(&to_bytes(&lowering.finish()))?;
        source.ok_or_else(|| TargetError::Tool("spirv-dis cannot read the lowered program".into()))
    }

    fn command(&self, file: &str, passes: &[&str]) -> String {
        let (optimizer, validator) =
            (tools::file_name(&self.optimizer), tools::file_name(&self.validator));
        let flags: Vec<String> = passes.iter().map(|pass| passes::flag(pass)).collect();
        let optimize = [&*optimizer].into_iter().chain(flags.iter().map(String::as_str));
        [
            shell_line(["spirv-as", "--target-env", ENVIRONMENT, file, "-o", "before.spv"]),
            shell_line(optimize.chain(["before.spv", "-o", "after.spv"])),
            shell_line([&*validator, "--target-env", ENVIRONMENT, "after.spv"]),
            shell_line(["spirv-dis", "after.spv"]),
        ]
        .join(" && ")
    }
}
