//! Runs the target that `FUZZ_TARGET` names under libFuzzer, which is guided by coverage.

#![no_main]

use std::sync::LazyLock;
use std::{env, fs};

use dsh_codex_setup::fuzz::{TARGETS, Target};

static TARGET: LazyLock<Target> = LazyLock::new(|| {
    let wanted = env::var("FUZZ_TARGET").expect("scripts/fuzz names the target");
    TARGETS.into_iter().find(|(name, _)| *name == wanted).expect("a known target").1()
});

libfuzzer_sys::fuzz_target!(init: write_seeds(), |input: &[u8]| {
    (TARGET.parse)(input);
});

/// Into the corpus, which is the working folder.
fn write_seeds() {
    for (number, seed) in TARGET.seeds.iter().enumerate() {
        fs::write(format!("seed-{number}"), seed).expect("the corpus can be written");
    }
}
