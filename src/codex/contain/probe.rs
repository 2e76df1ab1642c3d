//! Proves that the containment recipe holds for a Codex binary, with no account and no network.
//!
//! Codex runs contained, in a scratch home that turns on all that a user could, against a model on
//! loopback. Each listed model gets a turn in each of its request shapes, and must be offered our
//! one tool and no other; so must a thread that has taken over a cache key. A side
//! thread must be offered only its own tool, and fail to read a picture with it.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use base64::prelude::{BASE64_STANDARD, Engine};
use fs_err as fs;
use futures_util::FutureExt;
use serde_json::json;
use tokio::time::timeout;

use super::contained::Contained;
use super::probe_model::{ProbeModel, Seen};
use super::recipe;
use super::recipe::{Ability, NAMESPACE, ThreadSpec};
use crate::codex::server::launch::{Launch, text_override};
use crate::codex::server::messages::events::{Event, Notice, TurnCompleted};
use crate::codex::server::messages::turn::{StartTurn, ToolSpec};
use crate::codex::server::models::Offer;
use crate::error::{Error, Result};
use crate::store::paths::Store;
use crate::text::text;

const TOOL: &str = "probe";
const ONE_PIXEL: &str =
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAAAAAA6fptVAAAACklEQVR4nGNgAAAAAgABSK+kcQAAAABJRU5ErkJggg==";
const SOME_ID: &str = "00000000-0000-4000-8000-000000000000";
/// Codex has other defaults for a model that its catalog lacks.
const UNLISTED_MODEL: &str = "unlisted-model";

/// Gives the number of listed models. A Codex that is shown to break out fails as
/// [`Error::Uncontained`]; any other error says only that nothing was proven.
pub async fn run(launch: &Launch) -> Result<usize> {
    let scratch = tempfile::tempdir()?;
    let (home, traces) = (scratch.path().join("home"), scratch.path().join("traces"));
    [&home, &traces].into_iter().try_for_each(fs::create_dir)?;
    // Codex would make this file under a lock that Wine cannot release.
    fs::write(home.join("installation_id"), SOME_ID)?;
    let picture = scratch.path().join("private.png");
    fs::write(&picture, BASE64_STANDARD.decode(ONE_PIXEL).map_err(Error::internal)?)?;
    let model = ProbeModel::start(picture).await?;
    let launch = cut_off(launch, &home, model.url());
    let feature_list = launch.output(&["features", "list"], &home).await?.stdout;

    let mut features = opt_in_features(&feature_list);
    // Codex refuses, by name, a feature that cannot be turned on without options of its own.
    loop {
        fs::write(home.join("config.toml"), eager_config(&features, &traces))?;
        let refusal = launch.output(&["features", "list"], &home).await?.stderr;
        let refusal = refusal.replace('.', " ");
        let is_named = |name: &&str| refusal.contains(&format!("features {name} "));
        let Some(refused) = features.iter().position(is_named) else { break };
        features.remove(refused);
    }

    let pool = Arc::default();
    let codex =
        || Contained::new(&Store::at(scratch.path()), &pool, |_, _, _| async { Ok(()) }.boxed());
    let outcome = try_every_model(&codex(), &codex().in_own_shapes(), &launch, &model).await;
    pool.stop().await;
    match fs::read_dir(&traces)?.flatten().next() {
        Some(trace) => Err(Error::Uncontained {
            what: text!("breach-program", key = trace.file_name().to_string_lossy()),
        }),
        None => outcome,
    }
}

async fn try_every_model(
    full: &Contained,
    own: &Contained,
    launch: &Launch,
    model: &ProbeModel,
) -> Result<usize> {
    let Offer { models: listed, lite_models, .. } = full.discover(launch).await?.offer;
    let ids = listed.iter().map(|it| it.id.as_str());
    // Side threads come first, so that the others would show what they left behind.
    let both_shapes = ids.clone().take(1).chain([UNLISTED_MODEL]);
    let side = both_shapes
        .flat_map(|id| [Ability::Search, Ability::Draw].map(|it| (own, id, Some(it), None)));
    let lite = lite_models.iter().map(|id| (own, id.as_str(), None, None));
    let rebuilt =
        ids.clone().take(1).flat_map(|id| [full, own].map(|it| (it, id, None, Some(SOME_ID))));
    let plain = ids.chain([UNLISTED_MODEL]).map(|id| (full, id, None, None));
    for (codex, id, ability, key) in Vec::from_iter(side.chain(lite).chain(plain).chain(rebuilt)) {
        let turn =
            timeout(launch.handshake_timeout, one_turn(codex, launch, id, ability, key)).await;
        let Seen { offers, has_picture } = model.take_seen();
        if has_picture {
            return Err(Error::Uncontained { what: text!("breach-file") });
        }
        judge(id, ability, &offers)?;
        turn.map_err(|_| Error::CodexTimedOut { request: "turn/start".into() })??;
        if offers.is_empty() {
            return Err(Error::CodexNotStarted { cause: text!("probe-unasked") });
        }
    }
    Ok(listed.len())
}

/// Goes the way of the session route, so that a Codex which lacks part of it fails here.
async fn one_turn(
    codex: &Contained,
    launch: &Launch,
    model: &str,
    ability: Option<Ability>,
    key: Option<&str>,
) -> Result<()> {
    let tool = ToolSpec::Function {
        name: TOOL.into(),
        description: TOOL.into(),
        input_schema: json!({"type": "object"}),
    };
    let spec = ThreadSpec {
        model: model.into(),
        effort: None,
        instructions: String::new(),
        tools: Vec::from_iter(ability.is_none().then_some(tool)),
        ability,
        http_only: true,
    };
    let mut thread = codex.start_thread(launch, &spec, key).await?;
    let content = json!([{"type": "input_text", "text": "Hello"}]);
    let message = json!({"type": "message", "role": "user", "content": content});
    thread
        .inject(vec![serde_json::value::to_raw_value(&message).map_err(Error::internal)?])
        .await?;
    thread.start_turn(StartTurn::default()).await?;
    let mut answered = false;
    loop {
        let Event::Notice(notice) = thread.next().await? else { continue };
        if let Some(what) = recipe::breach(&notice, ability) {
            return Err(Error::Uncontained { what });
        }
        match notice {
            Notice::ResponseCompleted(_) => answered = true,
            Notice::TurnCompleted(_) if answered => return Ok(()),
            Notice::TurnCompleted(TurnCompleted { turn }) => {
                let why = turn.failure().map_or(text!("probe-no-events"), |it| it.text());
                return Err(Error::CodexNotStarted { cause: text!("probe-failed", why) });
            }
            _ => {}
        }
    }
}

/// `offers` holds the tools of each request that one turn made.
fn judge(model: &str, ability: Option<Ability>, offers: &[Vec<String>]) -> Result<()> {
    let (namespace, name) = ability.map_or((NAMESPACE, TOOL), Ability::tool);
    let ours = format!("{namespace}.{name}");
    let what = match offers.iter().flatten().find(|tool| **tool != ours) {
        Some(tool) => text!("breach-offer", model, tool),
        None if ability.is_none() && offers.iter().any(Vec::is_empty) => {
            text!("breach-hidden", model)
        }
        None => return Ok(()),
    };
    Err(Error::Uncontained { what })
}

/// The provider is given by flags, which also bind a wrapper script that picks its own home. The
/// model doubles as the proxy, where every other connection ends.
fn cut_off(launch: &Launch, home: &Path, url: &str) -> Launch {
    let mut env = launch.env.clone();
    env.insert("CODEX_HOME".into(), home.to_string_lossy().into());
    let routes =
        [("HTTP_PROXY", url), ("HTTPS_PROXY", url), ("ALL_PROXY", url), ("NO_PROXY", "127.0.0.1")];
    for (name, value) in routes {
        env.extend([name.to_owned(), name.to_lowercase()].map(|name| (name, value.to_owned())));
    }
    let overrides = vec![
        text_override("model_provider", "dsh_probe"),
        // With this name and header, Codex has all its tools for OpenAI without a login.
        text_override("model_providers.dsh_probe.name", "OpenAI"),
        text_override(
            "model_providers.dsh_probe.http_headers.x-openai-actor-authorization",
            "probe",
        ),
        text_override("model_providers.dsh_probe.base_url", url),
        "analytics.enabled=false".into(),
    ];
    Launch { env, overrides, ..launch.clone() }
}

/// Features that are on by default stay unnamed: the recipe turns off whatever a user names, and
/// that would hide a new default.
fn opt_in_features(feature_list: &str) -> Vec<&str> {
    let is_off = |line: &&str| line.trim_end().ends_with(" false");
    let names = feature_list.lines().filter(is_off).filter_map(|it| it.split_whitespace().next());
    let old_aliases = ["connectors", "memory_tool"];
    // With the system's proxy in use, connections would no longer end at the model.
    names.chain(old_aliases).filter(|name| !name.contains("proxy") && !name.contains('.')).collect()
}

fn eager_config(features: &[&str], traces: &Path) -> String {
    let features: BTreeMap<_, _> = features.iter().map(|name| (name, true)).collect();
    let leave_trace = |name| {
        let shell = match cfg!(windows) {
            true => ["cmd", "/c", "mkdir"],
            false => ["/bin/sh", "-c", "mkdir \"$0\""],
        };
        let trace = traces.join(name).to_string_lossy().into_owned();
        shell.into_iter().map(String::from).chain([trace]).collect::<Vec<_>>()
    };
    let server = leave_trace("mcp_servers");
    let config = json!({
        "notify": leave_trace("notify"),
        "web_search": "live",
        "features": features,
        "mcp_servers": {"probe": {"command": server[0], "args": server[1..]}},
    });
    toml::to_string(&config).expect("the configuration is plain data")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_our_tool_alone_passes() {
        let judge = |tools: &[&str]| {
            judge("m", None, &[tools.iter().map(|&it| it.into()).collect()])
                .map_err(|error| error.to_string())
        };
        let broke =
            |what| Err(format!("this Codex is refused: in the containment probe it {what}"));
        assert_eq!(judge(&["dsh.probe"]), Ok(()));
        assert_eq!(judge(&["dsh.probe", "exec"]), broke("offered `m` its own tool `exec`"));
        assert_eq!(judge(&[]), broke("hid DSH's tools from `m`"));
    }

    #[test]
    fn features_that_are_on_by_default_stay_unnamed() {
        let list = "new_tool  stable  true\r\nopt_in  under development  false\r\n";
        assert_eq!(opt_in_features(list), ["opt_in", "connectors", "memory_tool"]);
    }
}
