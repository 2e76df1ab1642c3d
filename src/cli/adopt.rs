//! `adopt`, which the plugin runs when it was installed by name.

use std::path::PathBuf;

use super::exit::Exit;
use super::options::Options;
use super::output;
use crate::error::Result;
use crate::setup::adopt::adopt;
use crate::store::paths::Store;

#[derive(Debug, clap::Args)]
pub struct Args {
    #[arg(long, hide = true)]
    bundle: PathBuf,
    #[arg(long, hide = true)]
    host: PathBuf,
}

pub fn run(Args { bundle, host }: &Args, options: &Options) -> Result<Exit> {
    output::result(options, &adopt(&Store::locate()?, bundle, host)?, Vec::new);
    Ok(Exit::Done)
}
