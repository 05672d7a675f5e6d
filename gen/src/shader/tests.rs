use crate::{Config, from_seed, generate};
use arbitrary::Unstructured;
use outlive_ir::{Form, Module};

fn programs(count: u64, size: usize) -> impl Iterator<Item = Module> {
    (0..count).map(move |seed| from_seed(seed, &Config::new(Form::Shader).size(size)))
}

#[test]
fn the_mean_size_is_the_one_asked_for() {
    for size in [120, 1000] {
        let mean =
            programs(400, size).map(|module| module.instruction_count()).sum::<usize>() / 400;
        assert!(mean.abs_diff(size) < size / 5, "{mean} instructions for a size of {size}");
    }
}

#[test]
fn programs_verify() {
    for (seed, module) in programs(3000, 120).chain(programs(200, 1)).enumerate() {
        if let Err(error) = outlive_ir::verify::verify_module(&module) {
            panic!("program {seed}: {error}");
        }
    }
}

#[test]
fn monotonous_bytes_make_a_program_of_bounded_size() {
    for byte in 0..=255 {
        let bytes = vec![byte; 1 << 16];
        let module = generate(&mut Unstructured::new(&bytes), &Config::new(Form::Shader));
        outlive_ir::verify::verify_module(&module).unwrap();
        assert!(module.instruction_count() < 20_000, "byte {byte}");
    }
}
