//! The YAML files in which a user configures DSH's rows, read as data and edited in place.
//!
//! A patch file is a list of rows, each with an `id` and a `config`. Early hosts keep what is set in
//! their UI in `settings.yaml` instead, as one section for each id.

use std::path::PathBuf;

use serde_json::{Map, Value, json};
use yaml_edit::{YamlFile, YamlNode};

use super::profile::{PATCH, Profile};
use super::yaml;
use crate::error::{Error, Result};
use crate::sys::files;

const BYTE_ORDER_MARK: char = '\u{feff}';

#[derive(Debug, Clone)]
pub struct ConfigFile {
    pub path: PathBuf,
    /// Whether every profile of the home reads this file.
    pub shared: bool,
    text: String,
    value: Value,
}

/// Where one id is configured: a row of a patch file, or a section of `settings.yaml`.
#[derive(Debug, Clone)]
pub struct Section {
    /// A JSON pointer to the row or section.
    pub pointer: String,
    /// A JSON pointer to its settings.
    pub config_pointer: String,
    pub config: Map<String, Value>,
    pub disabled: bool,
    /// Whether the row does nothing but carry `config`.
    pub only_config: bool,
}

impl ConfigFile {
    /// The user's files that mention Codex, weakest first. The rest are none of our business.
    pub fn about_codex(profile: &Profile) -> Result<Vec<Self>> {
        Self::mentioning(profile, "codex")
    }

    pub fn all(profile: &Profile) -> Result<Vec<Self>> {
        Self::mentioning(profile, "")
    }

    fn mentioning(profile: &Profile, word: &str) -> Result<Vec<Self>> {
        let paths = [
            (profile.file(PATCH), false),
            (profile.home.join(PATCH), true),
            (profile.home.join("settings.yaml"), true),
        ];
        let mut layers = Vec::new();
        for (path, shared) in paths {
            if let Some(text) = files::read_text(&path)?.filter(|text| text.contains(word)) {
                layers.push(Self::parse(path, shared, text)?);
            }
        }
        Ok(layers)
    }

    pub fn parse(path: PathBuf, shared: bool, text: String) -> Result<Self> {
        let text = text.trim_start_matches(BYTE_ORDER_MARK).to_owned();
        let value = yaml::read(&text, &path)?;
        Ok(Self { path, shared, text, value })
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn value(&self) -> &Value {
        &self.value
    }

    /// Last first, so that removing one leaves the pointers of the rest true.
    pub fn sections(&self, id: &str) -> Vec<Section> {
        let config = |value: &Value| value.as_object().cloned().unwrap_or_default();
        match &self.value {
            Value::Array(rows) => (rows.iter().enumerate().rev())
                .filter(|(_, row)| row["id"] == id)
                .map(|(index, row)| Section {
                    pointer: format!("/{index}"),
                    config_pointer: format!("/{index}/config"),
                    config: config(&row["config"]),
                    disabled: row["disabled"] == true,
                    only_config: config(row)
                        .keys()
                        .all(|it| ["id", "name", "config"].contains(&&**it)),
                })
                .collect(),
            sections => (sections.get(id).into_iter())
                .map(|section| Section {
                    pointer: format!("/{id}"),
                    config_pointer: format!("/{id}"),
                    config: config(section),
                    disabled: false,
                    only_config: true,
                })
                .collect(),
        }
    }

    /// Sets `key` in the mapping at `pointer` to a plain word.
    pub fn set(&mut self, pointer: &str, key: &str, word: &str) -> Result<()> {
        let mut wanted = self.value.clone();
        if let Some(mapping) = wanted.pointer_mut(pointer) {
            mapping[key] = word.into();
        }
        self.edit(pointer, wanted, |node| {
            node.as_mapping().inspect(|mapping| mapping.set(key, word));
        })
    }

    pub fn remove(&mut self, pointer: &str) -> Result<()> {
        let (parent, last) = pointer.rsplit_once('/').unwrap_or_default();
        let index = last.parse::<usize>().unwrap_or_default();
        let mut wanted = self.value.clone();
        match wanted.pointer_mut(parent) {
            Some(Value::Array(items)) => drop(items.remove(index)),
            Some(Value::Object(fields)) => drop(fields.shift_remove(last)),
            _ => {}
        }
        self.edit(parent, wanted, |node| match node {
            YamlNode::Sequence(items) => drop(items.remove(index)),
            YamlNode::Mapping(fields) => drop(fields.remove(last)),
            _ => {}
        })
    }

    /// Adds a row at the end of a patch file. It is written as JSON, in which any text stays text.
    pub fn append(&mut self, row: &Value) -> Result<()> {
        let mut rows = self.value.as_array().cloned().unwrap_or_default();
        rows.push(row.clone());
        let (text, newline) = (&self.text, if self.text.contains("\r\n") { "\r\n" } else { "\n" });
        let item =
            text.lines().find(|line| line.trim_start().starts_with("- ")).unwrap_or_default();
        let indent = &item[..item.len() - item.trim_start().len()];
        let block = |text: &str| format!("{}{newline}{indent}- {row}{newline}", text.trim_end());
        let mut texts = vec![block(text)];
        if let Some((start, end)) = text.rsplit_once(']') {
            let start = start.trim_end().trim_end_matches(',');
            texts.extend(start.strip_suffix('[').map(|before| block(&format!("{before}{end}"))));
            texts.push(format!("{start}, {row}]{end}"));
        }
        self.become_first_of(texts, &rows.into())
    }

    fn edit(&mut self, pointer: &str, wanted: Value, change: impl FnOnce(&YamlNode)) -> Result<()> {
        let file: YamlFile = self.text.parse().map_err(|_| self.not_editable())?;
        let node = root(&file).and_then(|root| {
            pointer.split('/').skip(1).try_fold(root, |node, step| match step.parse() {
                Ok(index) => node.get_item(index),
                Err(_) => node.get(step),
            })
        });
        node.inspect(change);
        let text = file.to_string();
        // DSH does not boot on a patch file of comments alone.
        let emptied = format!("{}\n{wanted}\n", text.trim_end()).trim_start().to_owned();
        let is_empty = wanted == json!([]) || wanted == json!({});
        self.become_first_of(
            [text].into_iter().chain(is_empty.then_some(emptied)).collect(),
            &wanted,
        )
    }

    /// An edit counts only if the new text reads back as `wanted`.
    fn become_first_of(&mut self, texts: Vec<String>, wanted: &Value) -> Result<()> {
        let edited = (texts.into_iter())
            .filter_map(|text| Self::parse(self.path.clone(), self.shared, text).ok())
            .find(|edited| edited.value == *wanted);
        *self = edited.ok_or_else(|| self.not_editable())?;
        Ok(())
    }

    fn not_editable(&self) -> Error {
        Error::YamlNotEditable { file: (&self.path).into() }
    }
}

fn root(file: &YamlFile) -> Option<YamlNode> {
    let document = file.document()?;
    document.as_sequence().map(YamlNode::Sequence).or(document.as_mapping().map(YamlNode::Mapping))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_row_is_appended_to_a_file_of_any_style_and_its_text_stays_text() {
        let row = json!({"id": "x", "config": {"env": {"A": "!!js \"a\": ]\n# 汉"}, "n": 5}});
        for text in [
            "# mine\n[]\n",
            "# mine\r\n- id: a # why\r\n\r\n",
            "  - id: a\n    config: {list: [1]}",
            "[{\"id\": \"a\"},\n]\n",
        ] {
            let mut layer = ConfigFile::parse("patch.yml".into(), false, text.into()).unwrap();
            layer.append(&row).unwrap();
            assert_eq!(layer.value().as_array().unwrap().last(), Some(&row), "{text}");
            assert_eq!(layer.text().contains("# mine"), text.contains("# mine"));
        }
    }

    fn layer(text: &str) -> ConfigFile {
        ConfigFile::parse("layer.yml".into(), false, text.into()).unwrap()
    }

    fn without(text: &str, id: &str) -> ConfigFile {
        let mut layer = layer(text);
        for section in layer.sections(id) {
            layer.remove(&section.pointer).unwrap();
        }
        layer
    }

    #[test]
    fn a_row_goes_and_the_rest_of_the_file_stays() {
        let other = "- id: b # mine\n  disabled: !!js process.platform === 'win32'\n";
        let row = "- id: a\n  config:\n    provider: codex-local\n";
        for line_end in ["\n", "\r\n"] {
            for text in [format!("# top\n{row}{other}"), format!("# top\n{other}{row}{row}")] {
                let left = without(&text.replace('\n', line_end), "a");
                assert_eq!(
                    left.text().trim_end(),
                    format!("# top\n{other}").replace('\n', line_end).trim_end()
                );
            }
        }
    }

    #[test]
    fn the_last_row_leaves_an_empty_list() {
        for text in
            ["# top\n- id: a\n  config: {x: 1}\n", "- id: a", r#"[{"id":"a","config":{"x":1}}]"#]
        {
            let left = without(text, "a");
            assert!(left.text().trim_end().ends_with("[]"), "{:?}", left.text());
        }
        assert_eq!(without("a:\n  x: 1\n", "a").value(), &json!({}));
    }

    #[test]
    fn a_value_is_set_in_either_kind_of_file() {
        for text in ["- id: a\n  config:\n    x: old # why\n", "\u{feff}a:\r\n  x: 'old' # why\r\n"]
        {
            let mut layer = layer(text);
            layer.set(&layer.sections("a")[0].config_pointer, "x", "new").unwrap();
            assert_eq!(layer.sections("a")[0].config["x"], "new");
            assert!(layer.text().contains("# why"));
        }
    }

    #[test]
    fn scalars_have_the_types_that_dsh_gives_them() {
        let layer = layer("a: {n: 5, quoted: '5', yes: True, word: no, none: ~}");
        let wanted = json!({"n": 5, "quoted": "5", "yes": true, "word": "no", "none": null});
        assert_eq!(layer.value()["a"], wanted);
    }
}
