fn main() -> std::process::ExitCode {
    skilter::cli::run()
}
