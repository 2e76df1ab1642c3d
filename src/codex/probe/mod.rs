//! Proves that the containment recipe holds for a Codex binary, with no account and no network.
//!
//! Codex runs contained, in a scratch home that turns on all that a user could, against a model on
//! loopback. Each listed model gets one turn, and must be offered our one tool and no other.

mod model;
mod verdict;

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use serde_json::json;
use tokio::time::timeout;

use self::model::Model;
pub use self::verdict::{admit, is_vouched_for, renew};
use super::app_server::ServerError;
use super::contained::{self, Contained, NAMESPACE, ThreadSpec};
use super::launch::{Launch, text_override};
use crate::store::Store;

const TOOL: &str = "probe";
const INSTALLATION_ID: &str = "00000000-0000-4000-8000-000000000000";
/// Codex has other defaults for a model that its catalog lacks.
const UNLISTED_MODEL: &str = "unlisted-model";

/// Gives the number of listed models. A Codex that is shown to break out fails as
/// [`ServerError::Uncontained`]; any other error says only that nothing was proven.
async fn run(launch: &Launch) -> Result<usize, ServerError> {
    let failed = |error| ServerError::Start(format!("no room for its containment probe: {error}"));
    let scratch = tempfile::tempdir().map_err(failed)?;
    let (home, traces) = (scratch.path().join("home"), scratch.path().join("traces"));
    [&home, &traces].into_iter().try_for_each(fs::create_dir).map_err(failed)?;
    // Codex would make this file under a lock that Wine cannot release.
    fs::write(home.join("installation_id"), INSTALLATION_ID).map_err(failed)?;
    let model = Model::start().await.map_err(failed)?;
    let launch = cut_off(launch, &home, model.url());
    let feature_list = launch.output(&["features", "list"], &home).await?.stdout;
    let feature_list = String::from_utf8_lossy(&feature_list);
    let mut features = opt_in_features(&feature_list);
    // Codex refuses, by name, a feature that cannot be turned on without options of its own.
    loop {
        fs::write(home.join("config.toml"), eager_config(&features, &traces)).map_err(failed)?;
        let refusal = launch.output(&["features", "list"], &home).await?.stderr;
        let refusal = String::from_utf8_lossy(&refusal).replace('.', " ");
        let is_named = |name: &&str| refusal.contains(&format!("features {name} "));
        let Some(refused) = features.iter().position(is_named) else { break };
        features.remove(refused);
    }

    let codex = Contained::unchecked(&Store::at(scratch.path()));
    let outcome = try_every_model(&codex, &launch, &model).await;
    codex.stop().await;
    match fs::read_dir(&traces).map_err(failed)?.flatten().next() {
        Some(trace) => Err(ServerError::Uncontained(format!(
            "started the `{}` program of its configuration",
            trace.file_name().display()
        ))),
        None => outcome,
    }
}

async fn try_every_model(
    codex: &Contained,
    launch: &Launch,
    model: &Model,
) -> Result<usize, ServerError> {
    let listed = codex.discover(launch).await?.models;
    for id in listed.iter().map(|it| it.id.as_str()).chain([UNLISTED_MODEL]) {
        let turn = timeout(launch.handshake_timeout, one_turn(codex, launch, id)).await;
        let offers = model.take_offers();
        judge(id, &offers)?;
        turn.map_err(|_| ServerError::TimedOut("turn/start".into()))??;
        if offers.is_empty() {
            return Err(ServerError::Start("it never asked the probe's model".into()));
        }
    }
    Ok(listed.len())
}

/// Goes the way of the session route, so that a Codex which lacks part of it fails here.
async fn one_turn(codex: &Contained, launch: &Launch, model: &str) -> Result<(), ServerError> {
    let tool = json!({
        "type": "function", "name": TOOL, "description": TOOL, "inputSchema": {"type": "object"},
    });
    let spec = ThreadSpec {
        model: model.into(),
        instructions: String::new(),
        tools: vec![tool],
        http_only: true,
    };
    let mut thread = codex.start_thread(launch, &spec).await?;
    let content = json!([{"type": "input_text", "text": "Hello"}]);
    thread.inject(&[json!({"type": "message", "role": "user", "content": content})]).await?;
    thread.start_turn(json!({"input": []})).await?;
    let mut answered = false;
    loop {
        let event = thread.next().await?;
        if let Some(what) = contained::breach(&event.method, &event.params) {
            return Err(ServerError::Uncontained(what));
        }
        answered |= event.method == "rawResponse/completed";
        match event.method.as_str() {
            "turn/completed" if answered => return Ok(()),
            "turn/completed" => {
                let cause = event.params["turn"]["error"]["message"].as_str();
                let cause = cause.unwrap_or("it reports no raw events");
                return Err(ServerError::Start(format!("its containment probe failed: {cause}")));
            }
            _ => {}
        }
    }
}

/// `offers` holds the tools of each request that one turn made.
fn judge(model: &str, offers: &[Vec<String>]) -> Result<(), ServerError> {
    let ours = format!("{NAMESPACE}.{TOOL}");
    let what = match offers.iter().flatten().find(|tool| **tool != ours) {
        Some(tool) => format!("offered `{model}` its own tool `{tool}`"),
        None if offers.iter().any(Vec::is_empty) => format!("hid DSH's tools from `{model}`"),
        None => return Ok(()),
    };
    Err(ServerError::Uncontained(what))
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
        text_override("model_providers.dsh_probe.name", "probe"),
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
        let judge = |tools: &[&str]| judge("m", &[tools.iter().map(|&it| it.into()).collect()]);
        let broke = |what: &str| Err(ServerError::Uncontained(what.into()));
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
