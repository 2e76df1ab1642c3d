fn main() -> std::process::ExitCode {
    dsh_codex_setup::cli::main()
}
