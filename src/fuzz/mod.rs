//! A seeded mutation fuzzer for the parsers that we wrote. Its targets are ignored tests, which
//! `scripts/fuzz` runs. What it finds becomes an ordinary test beside the parser.

mod files;

use std::panic::{self, AssertUnwindSafe};
use std::path::Path;
use std::time::{Duration, Instant};
use std::{env, fs};

use fastrand::Rng;
use serde_json::{Value, json};

const LONGEST_INPUT: usize = 1 << 16;
/// The last input that is this long stays on disk, since a stack overflow cannot be caught.
const RISKY_LENGTH: usize = 2048;
const CORPUS_SIZE: usize = 256;

const TOKENS: [&str; 24] = [
    "\"",
    "'",
    "\\",
    "{",
    "}",
    "[",
    "]",
    ":",
    ",",
    "- ",
    "\n",
    "\r\n",
    "  ",
    "#",
    "&a ",
    "*a",
    "!!js ",
    "null",
    "-1",
    "18446744073709551616",
    "\u{feff}",
    "中",
    "\\ud800",
    "\0",
];

/// Feeds `target` mutations of `seeds` until the time is up. It must not panic, and returns whether
/// it accepted the input; accepted inputs are mutated further.
pub fn run(name: &str, seeds: &[Vec<u8>], mut target: impl FnMut(&[u8]) -> bool) {
    let number = |variable| env::var(variable).ok().and_then(|text| text.parse().ok());
    let seed = number("FUZZ_SEED").unwrap_or(1);
    let deadline = Instant::now() + Duration::from_secs(number("FUZZ_SECONDS").unwrap_or(1));
    let kept = Path::new(env!("CARGO_MANIFEST_DIR")).join("target").join(format!("fuzz-{name}"));
    assert!(seeds.iter().all(|seed| target(seed)), "{name} refuses one of its seeds");
    let (mut rng, mut corpus) = (Rng::with_seed(seed), seeds.to_vec());
    let (mut cases, mut accepted) = (0_u64, 0_u64);
    while Instant::now() < deadline {
        let pool = if rng.bool() { seeds } else { &corpus[..] };
        let mut input = pool[rng.usize(..pool.len())].clone();
        (0..rng.usize(1..4)).for_each(|_| mutate(&mut input, &mut rng));
        if input.len() >= RISKY_LENGTH {
            fs::write(&kept, &input).unwrap();
        }
        let Ok(is_accepted) = panic::catch_unwind(AssertUnwindSafe(|| target(&input))) else {
            fs::write(&kept, &input).unwrap();
            panic!("{name} fails on `{}` (seed {seed}, case {cases})", kept.display());
        };
        cases += 1;
        accepted += u64::from(is_accepted);
        if is_accepted && input.len() < RISKY_LENGTH {
            corpus.push(input);
        }
        if corpus.len() > CORPUS_SIZE {
            corpus.swap_remove(rng.usize(..CORPUS_SIZE));
        }
    }
    println!("{name}: {cases} cases, {accepted} accepted");
}

pub fn bytes_of(value: &Value) -> Vec<u8> {
    value.to_string().into_bytes()
}

fn mutate(input: &mut Vec<u8>, rng: &mut Rng) {
    if let Some(mut value) = rng.bool().then(|| serde_json::from_slice(input).ok()).flatten() {
        mutate_json(&mut value, rng);
        *input = bytes_of(&value);
        return;
    }
    let start = rng.usize(..=input.len());
    let span = start..input.len().min(start + rng.usize(..12));
    let token = TOKENS[rng.usize(..TOKENS.len())].as_bytes();
    let replacement = match rng.u8(..32) {
        0 => token.repeat(rng.usize(..20_000)),
        1 => return input.truncate(start),
        2..=7 => Vec::new(),
        8..=13 => input[span.clone()].repeat(rng.usize(2..5)),
        14..=19 => span.clone().map(|_| [0, 0xff, rng.u8(..)][rng.usize(..3)]).collect(),
        20..=25 => [token, &input[span.clone()]].concat(),
        _ => token.to_vec(),
    };
    input.splice(span, replacement);
    input.truncate(LONGEST_INPUT);
}

/// Keeps the text valid JSON, to get past the syntax to our own code.
fn mutate_json(value: &mut Value, rng: &mut Rng) {
    match value {
        Value::Object(fields) if !fields.is_empty() && rng.u8(..8) > 0 => {
            let key = fields.keys().nth(rng.usize(..fields.len())).unwrap().clone();
            match rng.u8(..8) {
                0 => drop(fields.shift_remove(&key)),
                _ => mutate_json(&mut fields[&key], rng),
            }
        }
        Value::Array(items) if !items.is_empty() && rng.u8(..8) > 0 => {
            let [this, other] = [(); 2].map(|()| rng.usize(..items.len()));
            match rng.u8(..8) {
                0 => drop(items.remove(this)),
                1 => items.insert(other, items[this].clone()),
                2 => items.swap(this, other),
                _ => mutate_json(&mut items[this], rng),
            }
        }
        _ => {
            let text = TOKENS[rng.usize(..TOKENS.len())].repeat(rng.usize(..100));
            let odd = json!([null, true, 0, -1, 0.5, u64::MAX, i64::MIN, "", "..", text, [], {}]);
            *value = odd[rng.usize(..12)].clone();
        }
    }
}
