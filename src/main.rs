fn main() -> std::process::ExitCode {
    weekwise::cli::main()
}
