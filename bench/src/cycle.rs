//! The whole cycle on one core, beside wasm-smith, wasmparser and wasmi.

use crate::Outcome;
use crate::campaigns::Outlive;
use crate::measure::{Goal, ROUNDS, cpu_seconds, median, report};
use arbitrary::Unstructured;
use outlive_gen::{Config, from_seed};
use outlive_interp::{Effort, Options, Oracle};
use outlive_ir::Form;
use outlive_ir::verify::{verify_changes, verify_module};
use rand::rngs::Xoshiro256PlusPlus;
use rand::{Rng, SeedableRng};

const PASS: &str = "destroy-hoisting";
const PROGRAMS: usize = 3_000;
/// Random bytes for one module: more than it needs, since wasm-smith stops when they run out.
const BYTES: usize = 4_096;
/// As much as one of our runs gets.
const FUEL: u64 = 50_000;

pub fn run(outlive: &mut Outlive) -> Outcome {
    let config = Config::new(Form::Ownership);
    let sizes = (0..PROGRAMS as u64).map(|seed| from_seed(seed, &config).instruction_count());
    let our_size = sizes.sum::<usize>() as f64 / PROGRAMS as f64;
    let mut bytes = vec![0; PROGRAMS * BYTES];
    Xoshiro256PlusPlus::seed_from_u64(0).fill_bytes(&mut bytes);
    let (peer_config, peer_size) = config_for_size(our_size, &bytes)?;

    // Side by side in each round, since a shared machine's speed drifts.
    let mut rounds = Vec::new();
    let mut inputs = 0.0;
    for _ in 0..ROUNDS {
        let (ours, judged) = cpu_seconds(|| our_cycles(&config));
        inputs = f64::from(judged?) / PROGRAMS as f64;
        let (peer, outcome) = cpu_seconds(|| peer_cycles(&peer_config, &bytes));
        outcome?;
        let campaign = outlive.rate_of_built_in(PASS, 3 * PROGRAMS)?;
        rounds.push([PROGRAMS as f64 / ours, PROGRAMS as f64 / peer, campaign]);
    }
    let typical = |figure: fn(&[f64; 3]) -> f64| median(rounds.iter().map(figure).collect());
    let [ours, peer, campaign] = [typical(|r| r[0]), typical(|r| r[1]), typical(|r| r[2])];
    println!("  full cycle: {ours:.0} a second, {our_size:.0} instructions, {inputs:.1} inputs");
    println!("  campaign: {campaign:.0} a second; a program that stays unchanged gets one input");
    println!("  wasm-smith, wasmparser, wasmi: {peer:.0} a second, {peer_size:.0} instructions");
    report("full cycle against the peer", typical(|r| r[0] / r[1]), "x", Goal::AtLeast(2.0));
    report("campaign against the peer", typical(|r| r[2] / r[1]), "x", Goal::AtLeast(2.0));
    Ok(())
}

/// Gives the number of inputs on which both versions ran. Unlike a campaign, it gives a program
/// that the pass leaves unchanged as many as any other.
fn our_cycles(config: &Config) -> Outcome<u32> {
    let mut passes = outlive_optimizer::passes().iter();
    let pass = passes.find(|pass| pass.name() == PASS).ok_or("no such pass")?;
    let options = Options::new(pass.contract()).effort(Effort::Quick);
    let (mut oracle, mut judged) = (Oracle::new(), 0);
    for seed in 0..PROGRAMS as u64 {
        let before = from_seed(seed, config);
        verify_module(&before)?;
        let mut after = before.clone();
        pass.run(&mut after)?;
        verify_changes(&before, &after)?;
        let judgement = oracle.compare(&before, &after, "test", &options);
        if let Some(fault) = judgement.fault {
            return Err(format!("seed {seed}: {fault:?}").into());
        }
        judged += judgement.judged;
    }
    Ok(judged)
}

fn peer_cycles(config: &wasm_smith::Config, bytes: &[u8]) -> Outcome {
    let engine = wasmi::Engine::new(wasmi::Config::default().consume_fuel(true));
    for bytes in bytes.chunks(BYTES) {
        let wasm = generate(config, bytes)?;
        wasmparser::Validator::new().validate_all(&wasm)?;
        let module = wasmi::Module::new(&engine, &wasm)?;
        let mut store = wasmi::Store::new(&engine, ());
        store.set_fuel(FUEL)?;
        let instance = wasmi::Instance::new(&mut store, &module, &[])?;
        let function = instance.exports(&store).find_map(wasmi::Export::into_func);
        let function = function.ok_or("the module has no function")?;
        let ty = function.ty(&store);
        let zeros = |types: &[wasmi::ValType]| -> Vec<wasmi::Val> {
            types.iter().map(|&ty| wasmi::Val::default_for_ty(ty)).collect()
        };
        // A trap, or the end of the fuel, is an ordinary end of a random program.
        let _ = function.call(&mut store, &zeros(ty.params()), &mut zeros(ty.results()));
    }
    Ok(())
}

fn generate(config: &wasm_smith::Config, bytes: &[u8]) -> Outcome<Vec<u8>> {
    Ok(wasm_smith::Module::new(config.clone(), &mut Unstructured::new(bytes))?.to_bytes())
}

/// The settings whose modules have about `size` instructions on average, and that average.
fn config_for_size(size: f64, bytes: &[u8]) -> Outcome<(wasm_smith::Config, f64)> {
    let mean_size = |config: &wasm_smith::Config| -> Outcome<f64> {
        let mut instructions = 0;
        for bytes in bytes.chunks(BYTES) {
            for payload in wasmparser::Parser::new(0).parse_all(&generate(config, bytes)?) {
                if let wasmparser::Payload::CodeSectionEntry(body) = payload? {
                    instructions += body.get_operators_reader()?.into_iter().count();
                }
            }
        }
        Ok(instructions as f64 / PROGRAMS as f64)
    };
    let mut limit = size;
    for _ in 0..4 {
        limit *= size / mean_size(&one_function(limit as usize))?;
    }
    let config = one_function(limit as usize);
    let reached = mean_size(&config)?;
    Ok((config, reached))
}

/// Modules of one function, a few globals and one page of memory, without the newer proposals.
fn one_function(max_instructions: usize) -> wasm_smith::Config {
    wasm_smith::Config {
        max_instructions,
        min_funcs: 1,
        max_funcs: 1,
        min_types: 1,
        max_types: 4,
        max_globals: 4,
        max_memory32_bytes: 1 << 16,
        export_everything: true,
        allow_start_export: false,
        max_imports: 0,
        max_tables: 0,
        max_data_segments: 0,
        max_element_segments: 0,
        compact_imports_enabled: false,
        exceptions_enabled: false,
        extended_const_enabled: false,
        gc_enabled: false,
        memory64_enabled: false,
        reference_types_enabled: false,
        relaxed_simd_enabled: false,
        simd_enabled: false,
        tail_call_enabled: false,
        threads_enabled: false,
        wide_arithmetic_enabled: false,
        ..Default::default()
    }
}
