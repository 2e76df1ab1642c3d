//! The fuzzer's target for the plugin's frames, from the pipe to the items that Codex is given.

use futures_util::FutureExt;
use serde_json::json;

use super::history::History;
use super::protocol::{self, Incoming};
use super::request::StepRequest;
use crate::codex::lines;
use crate::fuzz::{bytes_of, run};

/// Small, so that mutations reach it.
const FRAME_LIMIT: u64 = 4096;

#[test]
#[ignore = "scripts/fuzz"]
fn sidecar_frames() {
    let text = json!({"type": "text", "text": "Hi"});
    let image = json!({"type": "image", "attachment": {"bytes": 9}});
    let call = json!({"type": "tool-call", "id": "c", "name": "mcp__a", "arguments": "{}"});
    let step = json!({"id": 1, "method": "session.step", "params": {
        "model": "m", "system": "", "tools": [{"name": "a", "description": "", "parameters": {}}],
        "messages": [
            {"role": "user", "content": [text, image, image]},
            {"role": "assistant", "content": [text, call], "replay": null},
            {"role": "tool", "callId": "c", "isError": true, "content": [text, image]},
            {"role": "developer", "content": [text]},
        ],
    }});
    let answer = json!({"id": 1, "question": 0, "answer": null});
    let seeds = [step, answer, json!({"id": 1, "cancel": true})].map(|frame| bytes_of(&frame));
    run("sidecar-frames", &seeds, |input| {
        let piped = [input, b"\n"].concat();
        let (mut pipe, mut is_accepted) = (&piped[..], false);
        while let Some(line) = lines::read(&mut pipe, FRAME_LIMIT).now_or_never().unwrap().unwrap()
        {
            is_accepted |= match Incoming::parse(line) {
                Some(Incoming::Request { params, .. }) => {
                    protocol::decode(&params).is_ok_and(replay)
                }
                Some(Incoming::Unusable { .. }) | None => false,
                Some(_) => true,
            };
        }
        is_accepted
    });
}

fn replay(request: StepRequest) -> bool {
    for split in 0..=request.messages.len().min(4) {
        let (earlier, later) = request.messages.split_at(split);
        History::new(earlier, true, true).0.extend(later);
    }
    true
}
