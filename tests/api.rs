//! The promised API, used as a user would. A change that makes this file fail to compile breaks
//! users, so add to it and change nothing that is here.

use outlive::ir::text::{ParseError, parse, print};
use outlive::ir::verify::{VerifyError, verify_module};
use outlive::ir::{
    AccessKind, Block, Body, Builder, Cfg, Contract, Convention, Counted, Decls, Dialect,
    Dominators, Effects, Enforcement, Form, FuncId, Function, Global, GlobalEffects, GlobalId,
    Inst, InstData, IntOp, LoadKind, Member, MemoryEffect, Module, Op, OperandUse, Ownership,
    Ownerships, Param, ParamEffects, Reach, ResultConvention, Runtime, Signature, Stage, StoreKind,
    Switch, Type, TypeKind, TypeTooLarge, Types, UninitializedKind, UnknownContract, Use, Uses,
    Value, ValueDef, ValueRange, operand_use,
};
use outlive::{Campaign, Diagnostic, Error, Finding, Pass, Report, UnknownVerdict, Verdict};
use std::fmt::Debug;
use std::hash::Hash;
use std::time::Duration;

const SETTER: &str = "\
sil_stage canonical
import Builtin
final class C { init() }
sil_global @g : $C
sil [readonly] @peek : $@convention(thin) () -> ()
sil [ossa] @test : $@convention(thin) (@owned C, Builtin.Int1) -> () {
bb0(%0 : @owned $C, %1 : $Builtin.Int1):
  %2 = global_addr @g : $*C
  store %0 to [assign] %2 : $*C
  cond_br %1, bb1, bb2
bb1:
  %3 = function_ref @peek : $@convention(thin) () -> ()
  %4 = apply %3() : $@convention(thin) () -> ()
  br bb3
bb2:
  br bb3
bb3:
  %5 = tuple ()
  return %5 : $()
}
";

fn setter() -> (Module, FuncId) {
    let module = parse(SETTER).unwrap();
    let id = module.find("test").unwrap();
    (module, id)
}

/// Spells `store [assign]` as a take, a `store [init]` and a destroy of the old value.
struct ExpandAssign {
    /// The bug: the old value is never released.
    forgets: bool,
}

impl Pass for ExpandAssign {
    fn name(&self) -> &str {
        "expand-assign"
    }

    fn contract(&self) -> Contract {
        Contract::Strict
    }

    fn forms(&self) -> &[Form] {
        &[Form::Ownership]
    }

    fn output_form(&self, input: Form) -> Form {
        input
    }

    fn run(&self, module: &mut Module) -> Result<bool, Diagnostic> {
        let mut changed = false;
        for id in module.function_ids() {
            let Some((decls, body)) = module.edit(id) else { continue };
            for store in body.all_insts().collect::<Vec<Inst>>() {
                if let (Op::Store(StoreKind::Assign), &[_, address]) =
                    (&body[store].op, body[store].operands())
                {
                    let old = Builder::before(decls, body, store)
                        .value(Op::Load(LoadKind::Take), &[address]);
                    body[store].op = Op::Store(StoreKind::Init);
                    let end = if self.forgets { Op::EndLifetime } else { Op::DestroyValue };
                    Builder::after(decls, body, store).inst(end, &[old]);
                    changed = true;
                }
            }
        }
        Ok(changed)
    }
}

#[test]
fn a_pass_is_tested_and_its_finding_replayed() -> Result<(), Error> {
    let folder = tempfile::tempdir().unwrap();
    let base = Campaign::default().seed(1).size(30).programs(200).jobs(2).time(Duration::MAX);
    let right = base.clone().pass(&ExpandAssign { forgets: false }).passes(["dce"]);
    let wrong = base.pass(ExpandAssign { forgets: true }).out(folder.path());

    let report: Report = right.run()?;
    assert_eq!((report.programs(), report.findings().len()), (200_u64, 0));
    assert!(report.judged() > 190_u64 && report.changed("expand-assign") > 20_u64);

    let report = wrong.run()?;
    let finding: &Finding =
        report.findings().iter().find(|f| f.verdict() == Verdict::Leak).unwrap();
    assert_eq!(finding.passes(), ["expand-assign".to_owned()]);
    assert!(finding.count() > 0_u64 && finding.instructions() <= 12_usize);
    assert!(finding.to_string().starts_with("error[leak]"));
    assert_eq!(serde_json::json!(report)["programs"], 200);
    assert_eq!(wrong.replay(finding.case())?, Verdict::Leak);
    assert_eq!(right.replay(finding.case())?, Verdict::Ok);
    assert!(Campaign::new().replay(finding.case()).is_err(), "it has no such pass");
    Ok(())
}

#[test]
fn a_module_is_read() {
    let (module, id) = setter();
    assert_eq!((module.stage, module.dialect), (Stage::Canonical, Dialect::Swift));
    assert_eq!((module.bodies().count(), module.instruction_count()), (1, 9));
    let (function, types): (&Function, &Types) = (module.function(id), &module.decls().types);
    let Signature { params, result, result_convention, error, .. } = &function.signature;
    assert_eq!((*result, *result_convention, *error), (Type::UNIT, ResultConvention::Owned, None));
    let Param { convention, ty: class, .. } = params[0];
    assert_eq!((convention, params[0].ownership(types)), (Convention::Owned, Ownership::Owned));
    assert!(!convention.is_indirect() && !convention.is_inout());
    assert_eq!((function.signature.types().count(), function.runtime()), (3, None));

    let body: &Body = function.body().unwrap();
    let &[address, store, branch] = body.insts(body.entry()) else { panic!() };
    let data: &InstData = &body[address];
    let Op::GlobalAddr(global) = data.op else { panic!() };
    let Global { name, ty, is_let: false, is_private: false, .. } = module.decls().global(global)
    else {
        panic!()
    };
    assert_eq!((name.as_str(), *ty, function.line, data.line), ("g", class, 6, 8));
    let results: ValueRange = data.results();
    let (slot, object) = (results.get(0).unwrap(), body.params(body.entry())[0]);
    assert_eq!((body.result(address), body.def_inst(slot)), (Some(slot), Some(address)));
    assert_eq!((body.def(object), body.ty(slot)), (ValueDef::Param(body.entry()), class.address()));
    assert_eq!(body.def_block(slot), body.block_of(store));
    assert_eq!(body.position(store), Some((body.entry(), 1)));
    assert_eq!(body.terminator(body.entry()), Some(branch));
    assert_eq!(body.successors(body.entry()), body[branch].op.successors());
    assert!(body.has_ownership && !body.is_eager_move(object) && body[branch].op.is_terminator());
    assert!((slot.as_u32() as usize) < body.value_slots());
    assert!(body.block_slots() >= 4 && body.inst_slots() >= body.instruction_count());

    let callee = body.all_insts().find_map(|inst| body.callee(inst)).unwrap();
    assert_eq!(module.reachable_from(id), [id, callee]);
    assert_eq!(module.function(callee).effects, Effects::ReadOnly);
}

#[test]
fn a_body_is_analyzed() {
    let (module, id) = setter();
    let (body, types) = (module.function(id).body().unwrap(), module.types());
    let &[entry, left, right, exit] = body.blocks() else { panic!() };
    let (store, ret, object) = (body.insts(entry)[1], body.insts(exit)[1], body.params(entry)[0]);

    let cfg = Cfg::new(body);
    assert_eq!(cfg.predecessors(exit), [left, right]);
    assert_eq!((cfg.reverse_postorder()[3], cfg.rank(exit)), (exit, Some(3)));
    assert!(cfg.is_reachable(exit) && !cfg.is_dead_end(left));
    let dominators = Dominators::new(body, &cfg);
    assert_eq!((dominators.parent(exit), dominators.dominates(left, exit)), (Some(entry), false));
    assert!(dominators.precedes(body, store, ret) && dominators.is_available(body, object, ret));

    assert_eq!(Uses::new(body).of(object), [Use { inst: store, index: 0 }]);
    assert_eq!(Ownerships::new(types, body, &cfg).of(object), body.declared_ownership(object));
    assert!(operand_use(types, body, store, 0).consumes_owned());
    let MemoryEffect { reads, writes, releases, .. } = body[store].op.memory_effect();
    assert!(reads && writes && releases && !body[store].op.is_pure());
}

#[test]
fn types_are_made_and_asked_about() -> Result<(), TypeTooLarge> {
    let (mut module, _) = setter();
    let Decls { types, .. } = module.decls_mut();
    let class = types.find("C").unwrap();
    let (optional, boxed, byte) = (types.optional(class)?, types.boxed(class), types.int(8));
    let pair = types.tuple(&[byte, optional])?;
    let record = types.structure("S", vec![Member::new("a", pair), Member::constant("b", byte)])?;
    let Member { name, ty, is_let, has_payload, .. } = &types.members(record)[1];
    assert_eq!((name.as_str(), *ty, *is_let, *has_payload), ("b", Type::I8, true, true));
    assert_eq!(types.members(optional)[0].name, Member::empty_case("none").name);
    assert_eq!((types.name(optional), types.kind(boxed)), ("Optional<C>", &TypeKind::Box));
    assert!(types.is_reference(class) && types.is_enum(optional) && types.is_aggregate(record));
    assert!(types.is_loadable(record) && !types.is_trivial(record));
    assert_eq!((types.lineage(class).count(), types.instance_members(boxed).count()), (1, 1));
    assert!(class.address().is_address() && class.address().object() == class);
    assert!(types.iter().any(|ty| ty.index() == record.index()));
    let integers = [Type::I1, Type::I16, Type::I32, Type::I64, Type::WORD, Type::RAW_POINTER];
    let widths = [Some(1), Some(16), Some(32), Some(64), Some(64), None];
    assert_eq!(integers.map(|ty| types.int_bits(ty)), widths);

    let signature = Runtime::Retain.signature(class);
    let function = types.function(signature.clone());
    assert_eq!(types.signature(function), Some(&signature));
    let retain = Function::external(Runtime::Retain.name(), signature, types);
    assert_eq!(retain.runtime(), Runtime::named("objc_retain"));
    Ok(())
}

#[test]
fn a_function_is_built_and_edited() -> Result<(), Box<dyn std::error::Error>> {
    let mut module = Module::default();
    let signature = Signature::new(vec![Param::new(Convention::Unowned, Type::I64)], Type::I64);
    let id = module.add(Function::defined("next", signature, Body::new(true)));
    let (decls, body) = module.edit(id).unwrap();
    let (entry, exit, spare) = (body.entry(), body.add_block(), body.add_block());
    let argument = body.add_param(entry, Type::I64, Ownership::None);
    let result = body.add_param(exit, Type::I64, Ownership::None);
    let mut builder = Builder::at_end(decls, body, entry);
    let (one, unit) = (builder.int(Type::I64, 1), builder.unit());
    let sum = builder.value(Op::Int(IntOp::Add), &[one, one]);
    let branch = builder.inst(Op::Br(spare), &[one]);
    builder.switch_to(exit);
    builder.inst(Op::Return, &[result]);
    assert_eq!(builder.block(), exit);
    let two = Builder::at(decls, body, entry, 0).typed(Op::IntegerLiteral(2), &[], Type::I64);
    let Err(VerifyError { function, inst: _, line: 0, rule, message, .. }) = verify_module(&module)
    else {
        panic!("a block is empty")
    };
    assert!(function == "next" && !rule.is_empty() && !message.is_empty());

    let body = module.function_mut(id).body_mut().unwrap();
    body[branch].op.successors_mut()[0] = exit;
    body[branch].set_operands(&[sum]);
    body.set_blocks(vec![entry, exit]);
    body.remove(body.def_inst(unit).unwrap());
    let add = body.def_inst(sum).unwrap();
    let undefined = body.undef(Type::I64);
    body[add].set_operands(&[undefined, one]);
    body.replace_uses(undefined, argument);
    body.map_operands(|value| if value == one { two } else { value });
    body.retain_insts(|_, data| data.op != Op::IntegerLiteral(1));
    let extra = body.add_param(exit, Type::I1, Ownership::Owned);
    body.set_type(extra, Type::I8);
    body.set_declared_ownership(extra, Ownership::None);
    body.remove_param(exit, 1);
    let (kept, note) = (body.insts(exit).to_vec(), body.create(Op::DebugValue, &[result], &[]));
    body.insert(exit, 0, note);
    body.set_insts(exit, kept);

    verify_module(&module)?;
    let text = print(&module);
    assert_eq!(parse(&text)?.to_string(), text);
    assert!(module.instruction_count() == 4 && text.contains("$Builtin.Int64, 2"), "{text}");
    Ok(())
}

#[test]
fn names_and_errors_are_text() {
    let Err(ParseError { line, message, .. }) = parse("\nsil @") else { panic!() };
    assert!(line == 2 && !message.is_empty());
    let diagnostic = Diagnostic::new("test", 3, "no");
    let Diagnostic { function, line, message, .. } = &diagnostic;
    assert_eq!((*line, diagnostic.to_string()), (3, format!("in @{function}: {message}")));
    assert_eq!(Contract::Lexical.name().parse(), Ok::<_, UnknownContract>(Contract::Lexical));
    assert_eq!(Verdict::Leak.name().parse(), Ok::<_, UnknownVerdict>(Verdict::Leak));
    assert!(Verdict::Leak.is_fault() && Verdict::Crash < Verdict::Ok);
    assert!(Form::ALL.iter().any(|form| form.name() == "ownership"));
    assert!(Runtime::ALL.contains(&Runtime::Release));
    let add = IntOp::ALL.iter().copied().find(|op| op.name() == "add").unwrap();
    assert!(!(add.is_comparison() || add.is_conversion() || add.is_division()));
    assert!(!add.reports_overflow());
    let switch = Switch::new([(1, Block::from_u32(2))], None);
    assert_eq!((switch.cases().next(), switch.default()), (Some((1, Block::from_u32(2))), None));
}

/// Compiles only while these traits, variants and fields exist. The enums that are matched here
/// without a wildcard can never grow.
const _: fn() = || {
    fn shared<T: Clone + Debug + Send + Sync + 'static>() {}
    fn key<T: Copy + Debug + Ord + Hash>() {}
    fn error<T: std::error::Error + Send + Sync + 'static>() {}
    shared::<(Campaign, Report, Finding, Module, Function, Body, Op, Cfg, Dominators, Uses)>();
    key::<(Block, Inst, Value, FuncId, GlobalId, Type, Contract, Form, Verdict)>();
    error::<Error>();
    let _: &dyn Pass = &ExpandAssign { forgets: false };

    let _ = |(ValueDef::Result(_) | ValueDef::Param(_) | ValueDef::Undef): ValueDef| ();
    let _ = |(Counted::Reference | Counted::Value): Counted| ();
    let _ = |(LoadKind::Plain | LoadKind::Trivial | LoadKind::Copy | LoadKind::Take): LoadKind| ();
    let _ = |kind: StoreKind| match kind {
        StoreKind::Plain | StoreKind::Trivial | StoreKind::Init | StoreKind::Assign => {}
    };
    let _ = |kind: AccessKind| match kind {
        AccessKind::Read | AccessKind::Modify | AccessKind::Init | AccessKind::Deinit => {}
    };
    let _ = |ownership: Ownership| match ownership {
        Ownership::None | Ownership::Owned | Ownership::Guaranteed | Ownership::Unowned => {}
    };
    let _ = |ParamEffects { no_escape, read, write, copy, destroy, .. }| -> (bool, [Reach; 4]) {
        (no_escape, [read, write, copy, destroy])
    };
    let _ = |it: GlobalEffects| -> [bool; 6] {
        [it.read, it.write, it.copy, it.destroy, it.allocate, it.deinit_barrier]
    };
    let _ = |params, global| Effects::Listed { params, global };
    let _ = [Effects::Unknown, Effects::ReadNone, Effects::ReleaseNone];
    let _ = [Reach::Nothing, Reach::Part, Reach::Value, Reach::Fields, Reach::Everything];
    let _ = [Form::Raw, Form::Lowered, Form::Objc, Form::Shader];
    let _ = (Stage::Raw, Dialect::Objc, Dialect::Shader, Contract::Any, ResultConvention::Unowned);
    let _ = [Enforcement::Static, Enforcement::Dynamic, Enforcement::Unsafe, Enforcement::Unknown];
    {
        use UninitializedKind::*;
        let _ = [Var, RootSelf, DerivedSelf, DelegatingSelf, DelegatingSelfAllocated];
    }
    {
        use Verdict::*;
        let _ = [Timeout, InvalidIr, MemoryError, ResultMismatch, LifetimeShortened];
        let _ = [UnsoundAnalysis, Unsupported, Inconclusive];
    }
    {
        use Convention::*;
        let _ = [Guaranteed, In, InGuaranteed, Inout, InoutAliasable, Out, ErrorOut];
    }
    {
        use OperandUse::*;
        let _ = [Instant, Consume, Forward, Project, Borrow, InteriorPointer, EndBorrow];
        let _ = GuaranteedPhi;
    }
    {
        use Runtime::*;
        let _ = [RetainRv, UnsafeClaimRv, ReleaseImprecise, Autorelease, AutoreleaseRv, Use];
        let _ = [RetainAutorelease, RetainAutoreleaseRv, StoreStrong, PoolPush, PoolPop, NoopUse];
        let _ = [InitWeak, StoreWeak, LoadWeakRetained, LoadWeak, DestroyWeak];
    }
    let _ = |ty: Type, signature: fn() -> Box<Signature>| {
        use TypeKind::{Class, Closure, Enum, Function, Int, Metatype, Opaque, Optional};
        use TypeKind::{RawPointer, Struct, Tuple, Unowned, Weak};
        let _ = [Int(8), RawPointer, Tuple, Struct, Enum, Optional(ty), Weak(ty), Metatype(ty)];
        let _ = [Class { superclass: Some(ty) }, Unowned(ty), Opaque];
        let _ = [Function(signature()), Closure(signature())];
    };
    let _ = |block: Block, callee: FuncId, switch: Box<self::Switch>| {
        use Op::*;
        let (lexical, take, init, blocks) = (true, true, true, [block; 2]);
        let _ = [FunctionRef(callee), Metatype, CondFail, Aggregate, Extract(0), Destructure];
        let _ = [Enum(0), EnumData(0), SelectEnum([0].into()), RefCast, Upcast, RefToRawPointer];
        let _ = [CopyValue, MoveValue { lexical }, BeginBorrow { lexical }, EndBorrow];
        let _ = [ExtendLifetime, FixLifetime, Retain(Counted::Value), Release(Counted::Value)];
        let _ = [AllocStack { lexical, dynamic_lifetime: true }, DeallocStack, AllocRef, AllocBox];
        let _ = [DeallocRef, DeallocPartialRef, DeallocBox, ProjectBox, ElementAddr(0), IndexAddr];
        let _ = [RefElementAddr { field: 0, immutable: true }, LoadBorrow, StoreBorrow, Assign];
        let _ = [CopyAddr { take, init }, DestroyAddr, LoadWeak { take }, StoreWeak { init }];
        let _ = [BeginAccess { kind: AccessKind::Read, enforcement: Enforcement::Static }];
        let _ = [EndAccess, MarkUninitialized(UninitializedKind::Var), Apply, ThinToThick];
        let _ = [PartialApply { on_stack: false }, RefToUnowned, StrongCopyUnowned, CheckedCast];
        let _ = [IsUnique, BeginCowMutation, EndCowMutation, CondBr(blocks), SwitchEnum(switch)];
        let _ = [SwitchValue(blocks.into()), TryApply(blocks), CheckedCastBr(blocks)];
        let _ = [Throw, Unreachable];
    };
    {
        use IntOp::*;
        let _ = [Sub, Mul, SDiv, UDiv, SRem, URem, And, Or, Xor, Shl, LShr, AShr, Eq, Ne, Slt, Sle];
        let _ = [Sgt, Sge, Ult, Ule, Ugt, Uge, Trunc, ZExt, SExt, Select, SAddOverflow];
        let _ = [UAddOverflow, SSubOverflow, USubOverflow, SMulOverflow, UMulOverflow];
    }
};
