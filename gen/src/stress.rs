//! Programs of any size in a few plain shapes, which show how a cost grows with its input.

use std::fmt::{self, Write};

/// What a program has `size` of. A *pair* is a copy or retain, a call, and a destroy or release.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    /// Functions of one pair each.
    Functions,
    /// Pairs in one block.
    Line,
    /// Copies in one block that are all alive at once.
    Live,
    /// Branches in a row, each around a pair.
    Blocks,
    /// Branches, and copies that are alive across all of them.
    LiveBlocks,
    /// Branches, and stack slots that hold a copy across all of them.
    Slots,
    /// Nested loops.
    Loops,
    /// [`Shape::Functions`] in LLVM IR.
    LlvmFunctions,
    /// [`Shape::Line`] in LLVM IR.
    LlvmLine,
    /// [`Shape::Blocks`] in LLVM IR.
    LlvmBlocks,
}

impl Shape {
    /// Every shape.
    pub const ALL: [Shape; 10] = [
        Shape::Functions,
        Shape::Line,
        Shape::Live,
        Shape::Blocks,
        Shape::LiveBlocks,
        Shape::Slots,
        Shape::Loops,
        Shape::LlvmFunctions,
        Shape::LlvmLine,
        Shape::LlvmBlocks,
    ];

    /// Whether its text is LLVM IR rather than SIL.
    pub fn is_llvm(self) -> bool {
        matches!(self, Shape::LlvmFunctions | Shape::LlvmLine | Shape::LlvmBlocks)
    }

    /// The text of the program. Its functions are `@f0`, `@f1` and so on.
    pub fn text(self, size: usize) -> String {
        let (functions, size) = match self {
            Shape::Functions | Shape::LlvmFunctions => (size, 1),
            _ => (1, size),
        };
        let mut text = String::from(if self.is_llvm() { LLVM_PRELUDE } else { SIL_PRELUDE });
        let write = if self.is_llvm() { llvm_function } else { sil_function };
        let written = (0..functions).try_for_each(|number| write(&mut text, self, number, size));
        written.expect("a string takes any text");
        text
    }
}

const SIL_PRELUDE: &str = "sil_stage canonical
import Builtin
class C {}
sil @use : $@convention(thin) (@guaranteed C) -> ()
";

const LLVM_PRELUDE: &str = "declare ptr @llvm.objc.retain(ptr)
declare void @llvm.objc.release(ptr)
declare void @use(ptr)
";

fn sil_function(out: &mut String, shape: Shape, number: usize, size: usize) -> fmt::Result {
    const USE: &str = "$@convention(thin) (@guaranteed C) -> ()";
    let copy = |i| format!("%c{i} = copy_value %0\n");
    let call = |i| format!("%u{i} = apply %use(%c{i}) : {USE}\n");
    let destroy = |i| format!("destroy_value %c{i}\n");
    let pair = |i| copy(i) + &call(i) + &destroy(i);
    let branch = |i| {
        let [yes, no, join] = [1, 2, 3].map(|offset| format!("bb{}", 3 * i + offset));
        format!(
            "cond_br %1, {yes}, {no}\n{yes}:\n{}br {join}\n{no}:\nbr {join}\n{join}:\n",
            pair(i)
        )
    };
    let all = || 0..size;

    writeln!(out, "sil [ossa] @f{number} : $@convention(thin) (@owned C, Builtin.Int1) -> () {{")?;
    writeln!(out, "bb0(%0 : @owned $C, %1 : $Builtin.Int1):\n%use = function_ref @use : {USE}")?;
    match shape {
        Shape::Live => {
            out.extend(all().map(copy).chain(all().map(call)).chain(all().map(destroy)));
        }
        Shape::Blocks => out.extend(all().map(branch)),
        Shape::LiveBlocks => {
            let long_lived = || size..2 * size;
            out.extend(long_lived().map(copy).chain(all().map(branch)));
            out.extend(long_lived().map(destroy));
        }
        Shape::Slots => {
            for i in size..2 * size {
                writeln!(out, "%s{i} = alloc_stack $C\n{}store %c{i} to [init] %s{i}", copy(i))?;
            }
            out.extend(all().map(branch));
            for i in (size..2 * size).rev() {
                writeln!(out, "destroy_addr %s{i}\ndealloc_stack %s{i}")?;
            }
        }
        Shape::Loops => {
            out.extend(all().map(|i| format!("br bb{0}\nbb{0}:\n{1}", 3 * i + 1, pair(i))));
            for i in all().rev() {
                let [header, latch, exit] = [1, 2, 3].map(|offset| format!("bb{}", 3 * i + offset));
                writeln!(out, "cond_br %1, {latch}, {exit}\n{latch}:\nbr {header}\n{exit}:")?;
            }
        }
        _ => out.extend(all().map(pair)),
    }
    writeln!(out, "destroy_value %0\n%unit = tuple ()\nreturn %unit\n}}")
}

fn llvm_function(out: &mut String, shape: Shape, number: usize, size: usize) -> fmt::Result {
    writeln!(out, "define void @f{number}(ptr %p, i1 %c) {{")?;
    for i in 0..size {
        if shape == Shape::LlvmBlocks {
            writeln!(out, "br i1 %c, label %yes{i}, label %join{i}\nyes{i}:")?;
        }
        writeln!(out, "%r{i} = call ptr @llvm.objc.retain(ptr %p)\ncall void @use(ptr %p)")?;
        writeln!(out, "call void @llvm.objc.release(ptr %p)")?;
        if shape == Shape::LlvmBlocks {
            writeln!(out, "br label %join{i}\njoin{i}:")?;
        }
    }
    writeln!(out, "ret void\n}}")
}
