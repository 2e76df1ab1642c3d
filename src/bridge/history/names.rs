//! Tool names and call ids in the form that Codex and the Responses API accept.

use std::collections::HashSet;

use sha2::{Digest, Sha256};

/// The API's limit for both.
const MAX_LENGTH: usize = 64;

/// The name under which the model sees a tool. It depends on no other tool, so it is the same in
/// every request and in replayed history.
pub fn tool_alias(name: &str) -> String {
    // Codex drops a plain function that is called like one of its shell tools.
    let is_reserved =
        ["mcp", "exec_command", "shell_command"].contains(&name) || name.starts_with("mcp__");
    match (is_reserved, is_acceptable(name)) {
        (false, true) => name.to_owned(),
        (false, false) => with_fingerprint(name),
        (true, _) => with_fingerprint(&format!("dsh_{name}")),
    }
}

/// The call ids of one history. Other providers reuse ids, or make them longer than the API allows.
#[derive(Debug, Default)]
pub struct CallIds(HashSet<String>);

impl CallIds {
    pub fn claim(&mut self, id: &str) -> String {
        let mut claimed = id.to_owned();
        while !is_acceptable(&claimed) || !self.0.insert(claimed.clone()) {
            claimed = with_fingerprint(&format!("{claimed}_{}", self.0.len()));
        }
        claimed
    }
}

fn is_plain(letter: char) -> bool {
    letter.is_ascii_alphanumeric() || matches!(letter, '_' | '-')
}

fn is_acceptable(name: &str) -> bool {
    (1..=MAX_LENGTH).contains(&name.len()) && name.chars().all(is_plain)
}

fn with_fingerprint(name: &str) -> String {
    let fingerprint = hex::encode(&Sha256::digest(name)[..4]);
    let readable = name.chars().map(|letter| if is_plain(letter) { letter } else { '_' });
    let readable: String = readable.take(MAX_LENGTH - fingerprint.len() - 1).collect();
    // "mcp." and "mcp/" must not turn into the reserved prefix.
    format!("{readable}_{fingerprint}").replacen("mcp__", "mcp_", 1)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn aliases_are_valid_and_distinct() {
        let long = "x".repeat(200);
        let longer = long.clone() + "y";
        let names = [
            "bash",
            "a.b",
            "a_b",
            "a/b",
            "mcp",
            "mcp__a__b",
            "mcp..a",
            "mcp.",
            "读",
            "写",
            "",
            &long,
            &longer,
        ];
        let aliases: HashSet<_> = names.map(tool_alias).into();
        assert_eq!(aliases.len(), names.len());
        assert!(aliases.contains("bash") && aliases.contains("a_b"));
        for alias in aliases {
            assert_eq!(tool_alias(&alias), alias);
        }
    }

    #[test]
    fn call_ids_stay_distinct_and_short() {
        let (mut ids, long) = (CallIds::default(), "c".repeat(90));
        let claimed =
            ["call_0", "call_0", "call_0", &long, &long, "a|b", ""].map(|id| ids.claim(id));
        assert_eq!(claimed[0], "call_0");
        assert!(claimed.iter().all(|id| is_acceptable(id)));
        assert_eq!(HashSet::from(claimed).len(), 7);
    }
}
