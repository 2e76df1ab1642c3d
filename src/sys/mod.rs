//! What any program needs of the system: processes, files, lines, variables and a runtime.

pub mod files;
pub mod lines;
pub mod observer;
pub mod process;
pub mod release;
pub mod runtime;
pub mod sync;
pub mod user;
pub mod variables;
