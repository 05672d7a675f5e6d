//! Programs that count references through the Objective-C runtime.
//!
//! They stay inside what an ARC optimizer may assume. Every use of an object is covered by a
//! count held through the same value, by a pool or by the caller; a +0 value is used only until
//! something may release; counts balance on every path, and pools nest.
//!
//! All constants sit at the top of the entry block, so that calls that belong together are
//! adjacent. A call, a return-value operation and a no-op use in a row stand for a call with an
//! attached-call bundle, and a branch with two empty arms stands for a `select`.

mod control;
mod emit;
mod prelude;
mod profile;
mod scope;
mod shapes;

use crate::Choices;
use control::{Arm, Exit, LoopHead};
use emit::Constants;
use outlive_ir::{
    Block, Body, Convention, FuncId, Function, Module, Op, Ownership, Param, Signature, Type, Value,
};
use prelude::Prelude;
use profile::{Action, Profile};
use scope::{Cover, Handle, Limits, Scope};
use smallvec::SmallVec;

thread_local! {
    /// One for each thread, so that threads do not contend for its reference counts.
    static PRELUDE: Prelude = Prelude::new();
}

/// Instructions that a function's clean-up typically adds after its budget is spent.
const EPILOGUE: usize = 14;

/// Helpers stay small, or the steps that a program takes would grow with the cube of its size.
const MAX_HELPER_SIZE: usize = 50;

/// A program of about `size` instructions on average.
pub(crate) fn generate(choices: &mut Choices, size: usize) -> Module {
    PRELUDE.with(|prelude| program(choices, prelude, size))
}

fn program(choices: &mut Choices, prelude: &Prelude, size: usize) -> Module {
    let profile = Profile::draw(choices);
    let mut program = Program::new(prelude);
    let size = choices.between(size / 4, size + size * 3 / 4);
    if profile.allows(Action::CallHelper) {
        let helper_size = MAX_HELPER_SIZE.min(size / 4);
        for index in 0..choices.between(1, 2) {
            let (signature, ty) = &prelude.helpers[choices.below(prelude.helpers.len())];
            let body = Generator::new(choices, prelude, &profile, &mut program)
                .function(signature, helper_size);
            let helper = Function::defined(format!("helper{index}"), signature.clone(), body);
            let id = program.module.add(helper);
            program.helpers.push((id, *ty));
        }
    }
    let signature = entry_signature(choices, prelude.object);
    let budget = size.saturating_sub(program.module.instruction_count());
    let body =
        Generator::new(choices, prelude, &profile, &mut program).function(&signature, budget);
    program.module.add(Function::defined("test", signature, body));
    program.module
}

fn entry_signature(choices: &mut Choices, object: Type) -> Signature {
    let mut params = vec![Param::new(Convention::Guaranteed, object); choices.between(1, 2)];
    let flags = choices.between(1, 2);
    params.extend(std::iter::repeat_n(Param::new(Convention::Unowned, Type::I1), flags));
    params.push(Param::new(Convention::Unowned, Type::I64));
    prelude::borrowing(params, choices.pick(&[Type::UNIT, Type::UNIT, object, object, Type::I64]))
}

/// The module under construction. It declares a function when that is first called.
struct Program {
    module: Module,
    /// By position in the prelude.
    declared: Vec<Option<FuncId>>,
    helpers: SmallVec<[(FuncId, Type); 2]>,
}

impl Program {
    fn new(prelude: &Prelude) -> Program {
        let declared = vec![None; prelude.callees.len()];
        let mut module = prelude.empty.clone();
        module.functions.reserve(prelude.callees.len());
        Program { module, declared, helpers: SmallVec::new() }
    }
}

/// Builds one function.
struct Generator<'a, 'bytes> {
    choices: &'a mut Choices<'bytes>,
    profile: &'a Profile,
    program: &'a mut Program,
    prelude: &'a Prelude,
    body: Body,
    block: Block,
    constants: Constants,
    scope: Scope,
    limits: Limits,
    budget: usize,
    depth: usize,
    result: Type,
    flags: SmallVec<[Value; 2]>,
    /// An integer parameter, which stands in wherever no other number is available.
    number: Option<Value>,
    strong_local: Option<Value>,
    weak_local: Option<Value>,
    /// The loops and labelled blocks around the cursor, innermost last.
    exits: Vec<Exit>,
    /// The innermost loop, if its test has been passed, so that a jump to its head terminates.
    resumable: Option<LoopHead>,
    /// The blocks that are about to return, with their results.
    returns: Vec<(Block, Option<Value>)>,
}

impl<'a, 'bytes> Generator<'a, 'bytes> {
    fn new(
        choices: &'a mut Choices<'bytes>,
        prelude: &'a Prelude,
        profile: &'a Profile,
        program: &'a mut Program,
    ) -> Self {
        let body = Body::with_capacity(false, 128);
        Generator {
            choices,
            profile,
            program,
            prelude,
            block: body.entry(),
            body,
            constants: Constants::default(),
            scope: Scope::default(),
            limits: Limits::default(),
            budget: 0,
            depth: 0,
            result: Type::UNIT,
            flags: SmallVec::new(),
            number: None,
            strong_local: None,
            weak_local: None,
            exits: Vec::new(),
            resumable: None,
            returns: Vec::new(),
        }
    }

    fn function(mut self, signature: &Signature, size: usize) -> Body {
        self.result = signature.result;
        self.budget = size.saturating_sub(EPILOGUE).max(size.min(4));
        self.prologue(signature);
        // A statement may emit nothing, but not for ever: when a fuzzer's bytes run out the choices
        // become random, and every profile allows a statement that always emits.
        while self.has_budget() {
            self.statement();
        }
        self.leave_function();
        self.epilogue();
        self.body
    }

    fn prologue(&mut self, signature: &Signature) {
        for param in &signature.params {
            let value = self.body.add_param(self.block, param.ty, Ownership::None);
            match (param.ty, param.convention) {
                (Type::I1, _) => self.flags.push(value),
                (Type::I64, _) => self.number = Some(value),
                (_, Convention::Guaranteed) => {
                    self.scope.adopt(Handle::covered(value, Cover::Caller));
                }
                // An optimizer may drop the caller's count around a call, as the callee is
                // expected to retain what it keeps using.
                _ => {
                    let register = self.scope.adopt(Handle::covered(value, Cover::Fragile));
                    if self.choices.chance(80) {
                        self.retain(register);
                    }
                }
            }
        }
        if self.profile.strong_local {
            let (slot, null) = (self.local(), self.null());
            self.store(null, slot);
            self.strong_local = Some(slot);
        }
        if self.profile.weak_local {
            self.weak_local = Some(self.local());
        }
    }

    /// Leads every returning block to the one `return` that a function may have.
    fn epilogue(&mut self) {
        let returns = std::mem::take(&mut self.returns);
        let mut result = returns[0].1;
        if returns.len() > 1 {
            let exit = self.body.add_block();
            result = result.map(|_| self.body.add_param(exit, self.result, Ownership::None));
            for (block, value) in returns {
                self.block = block;
                self.builder().inst(Op::Br(exit), value.as_slice());
            }
            self.block = exit;
        }
        for slot in [self.weak_local, self.strong_local].into_iter().flatten() {
            self.builder().inst(Op::DeallocStack, &[slot]);
        }
        let result = result.unwrap_or_else(|| self.builder().unit());
        self.builder().inst(Op::Return, &[result]);
        let order = outlive_ir::Cfg::new(&self.body).reverse_postorder().to_vec();
        self.body.set_blocks(order);
    }

    fn has_budget(&self) -> bool {
        self.body.inst_slots() < self.budget
    }

    /// Suspends the current path.
    fn pause(&self) -> Arm {
        Arm { block: self.block, scope: self.scope.clone() }
    }

    fn resume(&mut self, arm: Arm) {
        (self.block, self.scope) = (arm.block, arm.scope);
    }
}

#[cfg(test)]
mod tests {
    use crate::{Config, from_seed, generate};
    use arbitrary::Unstructured;
    use outlive_ir::verify::verify_module;
    use outlive_ir::{Form, Runtime};

    #[test]
    fn programs_of_every_size_verify_and_have_about_that_size() {
        for (size, programs) in [(0, 100), (40, 1000), (120, 2000), (1500, 300)] {
            let mut total = 0;
            for seed in 0..programs {
                let module = from_seed(seed, &Config::new(Form::Objc).size(size));
                if let Err(error) = verify_module(&module) {
                    panic!("seed {seed}, size {size}: {error}\n{module}");
                }
                total += module.instruction_count();
            }
            let mean = total / programs as usize;
            assert!(mean.abs_diff(size) <= 12 + size / 10, "mean {mean} for size {size}");
        }
    }

    #[test]
    fn monotonous_bytes_make_a_program_no_larger_than_they_are() {
        for byte in 0..=255 {
            for length in [0, 50, 1 << 12] {
                let bytes = vec![byte; length];
                let module = generate(&mut Unstructured::new(&bytes), &Config::new(Form::Objc));
                verify_module(&module).unwrap();
                assert!(module.instruction_count() < 1000 + 2 * length, "{length} of {byte}");
            }
        }
    }

    #[test]
    fn every_runtime_function_is_called_but_not_by_every_program() {
        let config = Config::new(Form::Objc);
        let programs: Vec<_> = (0..300).map(|seed| from_seed(seed, &config)).collect();
        for runtime in Runtime::ALL {
            let callers = programs.iter().filter(|module| module.find(runtime.name()).is_some());
            assert!((5..300).contains(&callers.count()), "{runtime:?}");
        }
    }
}
