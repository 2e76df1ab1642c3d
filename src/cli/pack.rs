//! `pack`.

use std::path::PathBuf;

use serde_json::json;

use super::exit::Exit;
use super::options::Options;
use super::output;
use super::progress::Terminal;
use crate::codex::package::platform::Platform;
use crate::codex::package::{choice, kit};
use crate::error::{Error, Result};
use crate::setup::request::Request;
use crate::store::paths::Store;
use crate::sys::observer::Observer;
use crate::text::text;

#[derive(Debug, clap::Args)]
pub struct Args {
    #[arg(long, value_name = "PLATFORM")]
    target: Option<String>,
    #[arg(short, long, value_name = "FILE.zip")]
    output: PathBuf,
}

pub fn run(args: &Args, options: &Options) -> Result<Exit> {
    let (store, terminal) = (Store::locate()?, Terminal::new(options));
    let asked = options.asked();
    let request = Request::resolve(&store, &asked)?;
    let platform = args.target.as_deref().map_or(Ok(Platform::current()), str::parse)?;
    let pin = choice::pin_of(
        &store,
        platform,
        request.fixed_choice.as_ref().or(request.choice.as_ref()),
    )?;
    let path = std::path::absolute(&args.output)?;
    let ask_host = || {
        let target =
            request.targets(&options.selection()).map_err(|_| Error::NoRegistry)?.remove(0);
        target.plugins(&terminal).registry(&target.profile)
    };
    if !options.dry_run {
        terminal.step(text!("step-fetch", version = pin.version));
        kit::pack(&pin, &request.source(None, &ask_host), &terminal, &path)?;
    }
    terminal.finish();
    let data = json!({
        "dryRun": options.dry_run,
        "file": path.to_string_lossy(),
        "platform": platform.name(),
        "codexVersion": pin.version,
        "sha512": pin.integrity,
    });
    output::result(options, &data, || {
        vec![
            text!(
                "packed",
                path,
                planned = options.dry_run,
                version = pin.version,
                platform = platform.name()
            ),
            text!("packed-next", command = kit::command(&pin)),
        ]
    });
    Ok(Exit::Done)
}
