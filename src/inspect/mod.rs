//! What is installed, and whether it works: for the plan, `status`, `doctor` and the page.

pub mod bundle;
pub mod by_name;
pub mod check;
pub mod codex_checks;
mod default_check;
pub mod file_checks;
pub mod findings;
pub mod inspection;
mod network_check;
pub mod rivals;
pub mod row;
pub mod seen;
mod sidecar_checks;
pub mod status;
pub mod support_report;
pub mod target;
pub mod unrecorded;
