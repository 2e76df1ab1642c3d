//! Arguments, progress, and text and JSON reports.

pub fn main() -> std::process::ExitCode {
    std::process::ExitCode::from(u8::from(crate::bridge::run().is_err()))
}
