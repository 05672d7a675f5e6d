#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| outlive::fuzz(env!("CARGO_BIN_NAME"), bytes));

libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
    outlive_fuzz::mutate(outlive_fuzz::Language::Text, data, size, max_size, seed)
});
