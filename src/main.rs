fn main() -> std::process::ExitCode {
    dsh_codex_setup::main()
}
