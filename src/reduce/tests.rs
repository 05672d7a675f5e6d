use super::{Limits, reduce};
use outlive_gen::{Config, from_seed};
use outlive_ir::text::parse;
use outlive_ir::verify::verify_module;
use outlive_ir::{Form, LoadKind, Module, Op};
use std::convert::Infallible;

type Wanted = fn(&Op) -> bool;

fn contains(module: &Module, wanted: Wanted) -> bool {
    module.bodies().any(|(_, body)| body.all_insts().any(|inst| wanted(&body[inst].op)))
}

fn smallest_containing(program: &Module, batch: usize, wanted: Wanted) -> Module {
    let limits = Limits { batch, max_candidates: 20_000 };
    let mut predicate = |programs: &[Module]| {
        Ok::<_, Infallible>(programs.iter().position(|program| contains(program, wanted)))
    };
    let Ok(reduced) = reduce(program, "test", limits, &mut predicate);
    reduced
}

#[test]
fn programs_of_every_form_shrink_to_little_more_than_the_instruction_that_matters() {
    let cases: [(Form, Wanted); 6] = [
        (Form::Ownership, |op| *op == Op::Load(LoadKind::Take)),
        (Form::Ownership, |op| matches!(op, Op::SwitchEnum(_) | Op::LoadWeak { .. })),
        (Form::Lowered, |op| matches!(op, Op::Retain(_))),
        (Form::Raw, |op| *op == Op::Assign),
        (Form::Objc, |op| matches!(op, Op::Store(_))),
        (Form::Shader, |op| *op == Op::IndexAddr),
    ];
    for (form, wanted) in cases {
        let programs = (0..).map(|seed| from_seed(seed, &Config::new(form)));
        for program in programs.filter(|program| contains(program, wanted)).take(12) {
            let reduced = smallest_containing(&program, 1, wanted);
            assert!(contains(&reduced, wanted));
            assert!(reduced.instruction_count() <= 12, "{reduced}");
            verify_module(&parse(&reduced.to_string()).unwrap()).unwrap();
        }
    }
}

#[test]
fn the_batch_size_does_not_change_the_result() {
    let wanted = |op: &Op| *op == Op::CopyValue;
    for seed in 0..4 {
        let program = from_seed(seed, &Config::new(Form::Ownership));
        let [single, batched] = [1, 16].map(|batch| smallest_containing(&program, batch, wanted));
        assert_eq!(single.to_string(), batched.to_string());
    }
}

#[test]
fn unused_fields_arguments_and_declarations_go() {
    let program = parse(
        "final class C {\n @_hasStorage var spare: Builtin.Int64\n @_hasStorage var kept: Builtin.Int64\n}\n\
         sil @unused : $@convention(thin) () -> ()\n\
         sil [ossa] @test : $@convention(thin) (Builtin.Int1, @guaranteed C) -> () {\n\
         bb0(%0 : $Builtin.Int1, %1 : @guaranteed $C):\n\
           %2 = ref_element_addr %1, #C.kept\n %3 = tuple ()\n return %3\n}",
    )
    .unwrap();
    let text =
        smallest_containing(&program, 1, |op| matches!(op, Op::RefElementAddr { .. })).to_string();
    assert!(text.contains("kept"), "{text}");
    assert!(["spare", "@unused", "Int1"].iter().all(|gone| !text.contains(gone)), "{text}");
}
