use super::{Memory, MemoryUses, UseKind};
use outlive_ir::{Module, Op, Uses};
use std::ops::Range;

const PRELUDE: &str = "sil_stage raw
final class C { init() }
struct P {
  @_hasStorage var x: C { get set }
  @_hasStorage var n: Builtin.Int64 { get set }
}
class Base {
  @_hasStorage var a: C { get set }
  init()
}
final class Derived : Base {
  @_hasStorage let k: C { get }
  @_hasStorage var pair: (P, ((), C)) { get set }
  override init()
}
sil @change : $@convention(thin) (@inout C) -> ()
sil @look : $@convention(thin) (@in_guaranteed P) -> ()
sil @superinit : $@convention(thin) (@owned Base) -> @owned Base
sil [ossa] @test : $@convention(thin) () -> () {
bb0:
";

/// The module, and what the collector finds for the first mark in `code`.
fn collect(code: &str) -> (Module, Memory, MemoryUses) {
    let module = outlive_ir::text::parse(&format!("{PRELUDE}{code}\nunreachable\n}}")).unwrap();
    let (_, body) = module.bodies().next().expect("the function is within the subset");
    let mark = body.all_insts().find(|&inst| matches!(body[inst].op, Op::MarkUninitialized(_)));
    let memory = Memory::new(&module.decls, body, mark.unwrap()).unwrap();
    let mut found = MemoryUses::new(&module, body, &Uses::new(body), &memory);
    found.uses.sort_by_key(|used| used.inst);
    (module, memory, found)
}

fn kinds(found: &MemoryUses) -> Vec<(UseKind, Range<usize>)> {
    found.uses.iter().map(|used| (used.kind, used.elements.clone())).collect()
}

#[test]
fn own_fields_are_flattened_and_named() {
    let (module, memory, _) =
        collect("%s = alloc_stack $Derived\n%v = mark_uninitialized [derivedself] %s");
    let describe = |index: usize| {
        let element = &memory.elements[index];
        (memory.path_name(module.types(), index), element.scalars.clone(), element.is_let)
    };
    let expected =
        [("self.k", 1..2, true), ("self.pair.0", 2..4, false), ("self.pair.1.1", 4..5, false)];
    let expected = expected.map(|(name, scalars, is_let)| (name.to_owned(), scalars, is_let));
    assert_eq!(memory.stored().map(describe).collect::<Vec<_>>(), expected);
    assert_eq!(memory.chained(), Some(3));
}

#[test]
fn uses_of_a_variable_are_classified() {
    let (_, _, found) = collect(
        "%s = alloc_stack $(C, (), (P, C))
        %v = mark_uninitialized [var] %s
        %first = tuple_element_addr %v, 0
        %empty = tuple_element_addr %v, 1
        %rest = tuple_element_addr %v, 2
        %p = tuple_element_addr %rest, 0
        %last = tuple_element_addr %rest, 1
        %x = struct_element_addr %p, #P.x
        %c = alloc_ref $C
        store %c to [init] %first
        assign %c to %last
        store %c to [assign] %last
        assign %c to %x
        %both = load [copy] %rest
        %nothing = load [trivial] %empty
        %change = function_ref @change : $@convention(thin) (@inout C) -> ()
        %r1 = apply %change(%first) : $@convention(thin) (@inout C) -> ()
        %look = function_ref @look : $@convention(thin) (@in_guaranteed P) -> ()
        %r2 = apply %look(%p) : $@convention(thin) (@in_guaranteed P) -> ()
        fix_lifetime %v
        destroy_addr %rest",
    );
    use UseKind::*;
    let expected = [
        (Initialization, 0..1),
        (InitOrAssign, 2..3),
        (Assign, 2..3),
        (PartialStore, 1..2),
        (Load, 1..3),
        (Load, 1..1),
        (InOutUse, 0..1),
        (IndirectIn, 1..2),
        (Escape, 0..3),
    ];
    assert_eq!(kinds(&found), expected);
    assert!(matches!(&found.releases[..], [release] if release.elements == (1..3)));
}

#[test]
fn the_mark_says_which_initializer_is_called() {
    let cases = [
        ("derivedself", (UseKind::SuperInit, 0..4)),
        ("delegatingselfallocated", (UseKind::SelfInit, 0..1)),
    ];
    for (mark, expected) in cases {
        let (_, _, found) = collect(&format!(
            "%s = alloc_stack $Derived
            %v = mark_uninitialized [{mark}] %s
            %self = load [take] %v
            %base = upcast %self to $Base
            %f = function_ref @superinit : $@convention(thin) (@owned Base) -> @owned Base
            %r = apply %f(%base) : $@convention(thin) (@owned Base) -> @owned Base"
        ));
        assert_eq!(kinds(&found).last(), Some(&expected));
    }
}
