//! The `outlive` command.

fn main() -> std::process::ExitCode {
    outlive::cli::main()
}
