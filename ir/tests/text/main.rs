//! The SIL reader and printer.

mod bad_input;
mod reading;
mod round_trip;

/// Every instruction that prints, spelled as the printer spells it. Both compilers accept it.
const EVERY_INSTRUCTION: &str = include_str!("every_instruction.sil");

/// A module with a class `C`, whose `@test` starts on line 3 and takes `%0 : $Builtin.Int1`.
fn test_function(lines: &str) -> String {
    format!(
        "final class C {{ var n: Builtin.Int64 }}\n\n\
         sil [ossa] @test : $@convention(thin) (Builtin.Int1) -> () {{\n\
         bb0(%0 : $Builtin.Int1):\n{lines}\n}}\n"
    )
}
