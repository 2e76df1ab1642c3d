//! The inspection of this install, as the page shows it.

use serde::Serialize;

use crate::bridge::shared::Bridge;
use crate::dsh::profile::Profile;
use crate::error::Result;
use crate::inspect::check::{Check, Link};
use crate::inspect::file_checks;
use crate::inspect::findings::Findings;
use crate::inspect::support_report::support_report;
use crate::store::contents;
use crate::sys::files::Depth;
use crate::sys::release::VERSION;
use crate::wire::failure::Words;

#[derive(Serialize)]
pub struct Health {
    versions: Versions,
    /// What stays when the plugin is uninstalled in DSH.
    store: StoreUse,
    checks: Vec<Line>,
}

#[derive(Serialize)]
struct Versions {
    setup: &'static str,
    codex: Option<String>,
}

#[derive(Serialize)]
struct StoreUse {
    path: String,
    bytes: u64,
}

#[derive(Serialize)]
struct Line {
    id: Link,
    failure: Option<Words>,
}

pub async fn check(bridge: &Bridge) -> Result<Health> {
    let Findings { checks, codex_version, .. } = inspect(bridge).await?;
    let line = |check: Check| {
        let cause = check.detail.as_ref().unwrap_or(&check.summary);
        Line {
            id: check.link,
            failure: check.is_problem().then(|| Words::of(cause, check.fix.as_ref())),
        }
    };
    Ok(Health {
        versions: Versions { setup: VERSION, codex: codex_version },
        store: StoreUse {
            path: bridge.store.root().display().to_string(),
            bytes: contents::size(&bridge.store),
        },
        checks: checks.into_iter().map(line).collect(),
    })
}

pub async fn report(bridge: &Bridge) -> Result<String> {
    Ok(support_report(&bridge.store, &[inspect(bridge).await?]))
}

async fn inspect(bridge: &Bridge) -> Result<Findings> {
    let receipt = bridge.receipt()?;
    let on_disk =
        receipt.iter().flat_map(|it| file_checks::of_install(&bridge.store, it, Depth::Sizes));
    let mut findings = Findings::new(receipt.as_ref().map(Profile::of), on_disk.collect());
    let loaded = async {
        let settings = bridge.settings()?;
        Ok((bridge.launch(&settings).await?, settings))
    };
    findings.glance(&bridge.pool, loaded.await).await;
    Ok(findings)
}
