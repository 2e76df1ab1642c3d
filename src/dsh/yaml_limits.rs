//! Refuses the YAML that our parser would overflow its stack on, or would read unlike DSH.

const NESTING_LIMIT: usize = 200;

/// Judges by the look of the text, counting brackets in strings too; the limit leaves room for that.
pub fn check(text: &str) -> Result<(), String> {
    // `prefixes` counts the words in a row that each open a level, such as `-`, `key:` and `!!js`.
    let (mut brackets, mut prefixes) = (0_usize, 0);
    for (line, number) in text.lines().zip(1..) {
        let content = line.trim_start();
        if line.starts_with('\t') && brackets == 0 && content.starts_with(|it| it != '#') {
            return Err(format!("line {number} is indented with a tab, where YAML needs spaces"));
        }
        let mut deepest = (line.len() - content.len()) / 2;
        for word in content.split_whitespace() {
            let is_prefix = word.starts_with(['!', '&']) || word.ends_with([':', '-', '?']);
            prefixes = if is_prefix { prefixes + 1 } else { 0 };
            for letter in word.chars() {
                match letter {
                    '[' | '{' => brackets += 1,
                    ']' | '}' => brackets = brackets.saturating_sub(1),
                    _ => {}
                }
                deepest = deepest.max(brackets).max(prefixes);
            }
        }
        if deepest > NESTING_LIMIT {
            return Err(format!("line {number} nests more than {NESTING_LIMIT} levels deep"));
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use crate::dsh::layer::Layer;

    fn parse(text: &str) -> Result<Layer, String> {
        Layer::parse("layer.yml".into(), false, text.into()).map_err(|error| error.message)
    }

    #[test]
    fn deep_nesting_is_refused_and_a_long_flat_file_is_not() {
        for opener in ["!!js ", "&a ", "- ", "[", "{a: ", "? "] {
            let refusal = parse(&format!("a:\n {}", opener.repeat(20_000))).unwrap_err();
            assert!(refusal.contains("line 2 nests more than 200 levels"), "{refusal}");
        }
        parse(&"- id: a\n  config: {x: [1]}\n".repeat(500)).unwrap();
    }

    #[test]
    fn tabs_indent_json_but_not_yaml() {
        let refusal = parse("- id: a\n\tconfig:\n\t\tx: 1\n").unwrap_err();
        assert!(refusal.contains("line 2 is indented with a tab"), "{refusal}");
        let layer = parse("\t# why\n[\n\t{\"id\": \"a\", \"disabled\": true}\n]\n\t\n").unwrap();
        assert!(layer.sections("a")[0].disabled);
    }
}
