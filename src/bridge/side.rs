//! Web search and image generation, each on a throwaway thread that can do only that.
//!
//! Codex runs its tools only for a model, so one small request has the model make the call. The
//! turn is ended at the result, before the model is asked again.

use std::path::PathBuf;
use std::time::Duration;

use serde_json::{Value, json};
use tokio::time::timeout;

use super::history::item::{Item, Part, Role};
use super::shared::Bridge;
use super::{models, savings};
use crate::codex::contain::recipe::{self, Ability, ThreadSpec};
use crate::codex::server::launch::Launch;
use crate::codex::server::messages::events::{
    ErrorNotice, Event, ItemNotice, Notice, RawItemNotice, TurnCompleted,
};
use crate::codex::server::messages::items::{Action, Opaque, RawItem, RawOutput, joined};
use crate::codex::server::messages::turn::StartTurn;
use crate::codex::server::thread::{Brake, Thread};
use crate::codex::server::trouble;
use crate::config::settings::Settings;
use crate::error::{Error, Result, Trouble};
use crate::sys::files;
use crate::wire::model::Model;
use crate::wire::side::{DrawRequest, Found, SearchRequest, Source};

/// How the one call ended.
enum Outcome {
    Sources(Vec<Source>),
    /// A PNG, in base64.
    Picture(String),
    /// All that the model would have been told.
    Text(String),
}

pub async fn search(
    bridge: &Bridge,
    SearchRequest { model, queries }: SearchRequest,
) -> Result<Found> {
    let queries: Vec<_> = queries.iter().map(|query| json!({"q": query})).collect();
    // The tool takes a fourth query only for a longer answer.
    let length = if queries.len() > 3 { "medium" } else { "short" };
    let arguments = json!({"search_query": queries, "response_length": length});
    Ok(match call(bridge, Ability::Search, model, &arguments, &[]).await? {
        Outcome::Sources(sources) => Found { content: None, sources },
        Outcome::Text(text) | Outcome::Picture(text) => {
            Found { content: Some(text), sources: Vec::new() }
        }
    })
}

/// Gives a PNG, in base64.
pub async fn draw(
    bridge: &Bridge,
    DrawRequest { model, prompt, images, transparent }: DrawRequest,
) -> Result<String> {
    let mut arguments = json!({"prompt": prompt});
    if !images.is_empty() {
        arguments["num_last_images_to_include"] = images.len().into();
    }
    if transparent {
        arguments["transparent_background"] = true.into();
    }
    match call(bridge, Ability::Draw, model, &arguments, &images).await? {
        Outcome::Picture(png) => Ok(png),
        _ => Err(Error::EmptyResponse),
    }
}

async fn call(
    bridge: &Bridge,
    ability: Ability,
    model: Option<String>,
    arguments: &Value,
    images: &[String],
) -> Result<Outcome> {
    let settings = bridge.settings()?;
    let launch = bridge.launch(&settings).await?;
    let offer = models::offer(bridge, &launch).await?;
    let not_offered = match ability {
        Ability::Search => Error::SearchNotOffered,
        Ability::Draw => Error::ImagesNotOffered,
    };
    // Codex gives the tool for drawing only to a model that can see.
    let suits = |it: &Model| ability == Ability::Search || it.accepts_images;
    let own = models::find(&offer, model.as_deref().unwrap_or(models::FIRST), &settings);
    let others = offer.listed(&settings).into_iter().filter(|it| !it.hidden);
    let usual = [own].into_iter().chain(others).find(suits);
    let usual = usual.filter(|_| models::offers(&offer, &settings, ability)).ok_or(not_offered)?;

    let job = Job { bridge, launch: &launch, settings: &settings, ability, arguments, images };
    let Some((small, saving)) = models::smaller(bridge, &launch, &offer, &settings, &usual, suits)
    else {
        return job.run(&usual).await;
    };
    match job.run(&small).await {
        outcome if savings::is_refusal(&outcome) => saving.give_up_if_done(job.run(&usual).await),
        Err(Error::ToolNotUsed { .. }) => job.run(&usual).await,
        outcome => outcome,
    }
}

#[derive(Clone, Copy)]
struct Job<'a> {
    bridge: &'a Bridge,
    launch: &'a Launch,
    settings: &'a Settings,
    ability: Ability,
    arguments: &'a Value,
    images: &'a [String],
}

impl Job<'_> {
    async fn run(self, model: &Model) -> Result<Outcome> {
        let attempt = async || {
            let mut thread = begin(self, model).await?;
            let _litter = (self.ability == Ability::Draw).then(|| Litter::of(&thread));
            read(&mut thread, self.ability, self.settings.timeout()).await
        };
        // DSH repeats a model's step, but not a tool's.
        match self.bridge.learning_from(attempt().await).await {
            Err(Error::WebSocketStalled | Error::Turn { trouble: Trouble::Transport, .. }) => {
                self.bridge.learning_from(attempt().await).await
            }
            outcome => outcome,
        }
    }
}

async fn begin(job: Job<'_>, model: &Model) -> Result<Thread> {
    let Job { bridge, launch, settings, ability, arguments, images } = job;
    let (namespace, tool) = ability.tool();
    let spec = ThreadSpec {
        model: model.id.clone(),
        effort: model.lowest_effort(),
        instructions: format!(
            "You pass one request on. Call `{namespace}.{tool}` once, with exactly the JSON arguments in the \
             user's message. Leave out only an argument that the tool does not have. Say nothing."
        ),
        tools: Vec::new(),
        ability: Some(ability),
        http_only: bridge.websockets.are_avoided(settings),
    };
    let mut thread = bridge.side.start_thread(launch, &spec, None).await?;
    bridge.websockets.watch(&mut thread, launch, settings);
    // As turn input, the text could invoke the user's skills.
    let pictures = images.iter().map(|url| Part::InputImage { image_url: url.clone() });
    let content = pictures.chain([Part::InputText { text: arguments.to_string() }]).collect();
    let message = Item::Message { role: Role::User, content, opaque: Opaque::new() };
    thread
        .inject(vec![serde_json::value::to_raw_value(&message).map_err(Error::internal)?])
        .await?;
    let turn = StartTurn {
        effort: spec.effort,
        summary: Some("none".into()),
        service_tier: Some(None),
        ..StartTurn::default()
    };
    thread.start_turn(turn).await?;
    Ok(thread)
}

async fn read(thread: &mut Thread, ability: Ability, silence: Duration) -> Result<Outcome> {
    let mut said = String::new();
    loop {
        let notice =
            match timeout(silence, thread.next()).await.map_err(|_| Error::silence(silence))?? {
                Event::Notice(notice) => notice,
                Event::Ask(request, _) => {
                    thread.decline(&request);
                    continue;
                }
            };
        if let Some(what) = recipe::breach(&notice, Some(ability)) {
            return Err(Error::Breach { what });
        }
        match notice {
            Notice::ItemCompleted(ItemNotice { item }) => match item.action.value {
                Action::WebSearch { results: Some(results), .. } => {
                    let sources = Source::list(&results);
                    if !sources.is_empty() {
                        return Ok(Outcome::Sources(sources));
                    }
                }
                Action::ImageGeneration { result: Some(png), .. } if !png.is_empty() => {
                    return Ok(Outcome::Picture(png));
                }
                Action::AgentMessage { text, .. } => said = text,
                _ => {}
            },
            // Codex tells only the model why its tool failed, and does so in a bare string.
            Notice::RawItem(RawItemNotice { item }) => match item.value {
                RawItem::FunctionCallOutput { output: RawOutput::Text(failure), .. } => {
                    return Err(trouble::of_request("", None, &failure));
                }
                RawItem::FunctionCallOutput { output: RawOutput::Parts(parts), .. } => {
                    return Ok(Outcome::Text(joined(&parts, "\n")));
                }
                _ => {}
            },
            Notice::Trouble(ErrorNotice { error, will_retry: true }) => return Err(error.into()),
            Notice::TurnCompleted(TurnCompleted { turn }) => {
                return Err(turn.failure().unwrap_or(Error::ToolNotUsed { said }));
            }
            _ => {}
        }
    }
}

/// Codex keeps each picture in its home, even for a thread that it does not keep.
struct Litter {
    folder: PathBuf,
    brake: Option<Brake>,
}

impl Litter {
    fn of(thread: &Thread) -> Self {
        let folder = thread.server().home().join("generated_images").join(thread.id());
        Self { folder, brake: Some(thread.brake()) }
    }
}

impl Drop for Litter {
    fn drop(&mut self) {
        let folder = self.folder.clone();
        let clear = move || {
            let _ = files::remove(&folder);
            folder.parent().map(std::fs::remove_dir);
        };
        clear();
        // After a cancel, the picture may arrive before the turn has stopped.
        if let (Some(brake), Ok(runtime)) =
            (self.brake.take(), tokio::runtime::Handle::try_current())
        {
            runtime.spawn(async move {
                brake.interrupt().await;
                clear();
            });
        }
    }
}
