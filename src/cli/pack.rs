//! `pack`.

use std::path::PathBuf;

use serde_json::json;

use super::progress::Terminal;
use super::{Options, output};
use crate::codex::download::Source;
use crate::codex::platform::Platform;
use crate::codex::{kit, pins};
use crate::error::{Error, Exit, IoContext, Result};
use crate::setup::target::Target;
use crate::setup::{Observer, Step, watching};
use crate::store::policy::Policy;
use crate::store::receipt::Receipt;
use crate::store::{Store, settings};

#[derive(Debug, clap::Args)]
pub struct Args {
    /// darwin, linux or win32, then -x64 or -arm64 [default: this machine's]
    #[arg(long, value_name = "PLATFORM")]
    target: Option<String>,
    /// The kit to write
    #[arg(short, long, value_name = "FILE.zip")]
    output: PathBuf,
}

pub fn run(args: &Args, options: &Options) -> Result<Exit> {
    let (store, terminal) = (Store::locate()?, Terminal::new(options));
    let request = options.request().under(&Policy::of(&store, options.policy.as_deref())?);
    let platform = args.target.as_deref().map_or(Ok(Platform::current()), str::parse)?;
    let version = request.codex_version.as_deref().filter(|it| !it.eq_ignore_ascii_case("default"));
    let pin = pins::select_for(&store, platform, version, request.codex_sha512.as_deref())?;
    let path = std::path::absolute(&args.output).at("resolve", &args.output)?;
    let ask_host = || {
        let target = Target::all(&request, &Receipt::all(&store)?).map_err(|_| {
            Error::new(Exit::Usage, "no npm registry is set, and there is no DSH to ask for one")
                .hint("add `--registry URL`")
        })?;
        target[0].with_plugins(&terminal, |plugins| plugins.registry(&target[0].profile))
    };
    let proxy = request.proxy.clone().or_else(|| settings::saved_proxy(&store));
    let source = Source {
        offline: None,
        registry: request.registry.as_deref(),
        proxy: proxy.as_deref(),
        ask_host: &ask_host,
    };
    if !options.dry_run {
        terminal.step(&Step::Download { version: pin.version.to_string() });
        watching(&terminal, |watch| kit::pack(&pin, &source, watch, &path))?;
    }
    terminal.finish();
    let data = json!({
        "dryRun": options.dry_run,
        "file": path.to_string_lossy(),
        "platform": platform.name(),
        "codexVersion": pin.version,
        "sha512": pin.integrity,
    });
    let verb = if options.dry_run { "Would pack" } else { "Packed" };
    output::result(options, &data, || {
        let (version, file) = (&pin.version, path.display());
        format!(
            "{verb} Codex {version} for {platform} into {file}.\nOn the other machine, run `{}`.",
            kit::command(&pin)
        )
    });
    Ok(Exit::Done)
}
