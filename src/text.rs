//! Sentences for people. They live in `locales/`, and are put into a language only when shown.

use std::fmt;
use std::sync::LazyLock;

use fluent_bundle::concurrent::FluentBundle;
use fluent_bundle::{FluentArgs, FluentResource, FluentValue};
use serde::{Deserialize, Serialize, Serializer};
use serde_json::{Value, json};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Language {
    English,
    Chinese,
}

/// A message's id and variables. A variable may be a number, a string, another text, or a list.
/// `Display` gives English, as logs and JSON have it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Text(Box<Value>);

/// `text!("id", name, other = value)`.
macro_rules! text {
    ($id:literal $(, $name:ident $(= $value:expr)?)* $(,)?) => {
        $crate::text::Text::named($id)
            $(.with(stringify!($name), $crate::text::text!(@ $name $($value)?)))*
    };
    (@ $name:ident) => { &$name };
    (@ $name:ident $value:expr) => { &$value };
}
pub(crate) use text;

macro_rules! catalog {
    ($tag:literal) => {
        LazyLock::new(|| {
            load(
                $tag,
                concat!(
                    include_str!(concat!("../locales/", $tag, "/checks.ftl")),
                    include_str!(concat!("../locales/", $tag, "/commands.ftl")),
                    include_str!(concat!("../locales/", $tag, "/errors.ftl")),
                    include_str!(concat!("../locales/", $tag, "/help.ftl")),
                    include_str!(concat!("../locales/", $tag, "/window.ftl")),
                ),
            )
        })
    };
}

type Catalog = FluentBundle<FluentResource>;

static ENGLISH: LazyLock<Catalog> = catalog!("en");
static CHINESE: LazyLock<Catalog> = catalog!("zh");

impl Language {
    pub fn of_user() -> Self {
        static USERS: LazyLock<Language> =
            LazyLock::new(|| Language::from_tag(&sys_locale::get_locale().unwrap_or_default()));
        *USERS
    }

    /// `tag` is a display language, such as `zh-Hans-CN`.
    pub fn from_tag(tag: &str) -> Self {
        match tag.split(['-', '_']).next() {
            Some(language) if language.eq_ignore_ascii_case("zh") => Self::Chinese,
            _ => Self::English,
        }
    }

    fn catalog(self) -> &'static Catalog {
        match self {
            Self::English => &ENGLISH,
            Self::Chinese => &CHINESE,
        }
    }
}

impl Text {
    pub fn named(id: &str) -> Self {
        Self::of(&json!({"id": id}))
    }

    /// From a value whose serde tag is `id`.
    pub fn of(tagged: &impl Serialize) -> Self {
        Self(Box::new(json!(tagged)))
    }

    /// Data, or another program's words: the same in every language.
    pub fn verbatim(data: impl ToString) -> Self {
        Self::of(&data.to_string())
    }

    /// One below the other; `None` if there is none.
    pub fn lines(lines: impl IntoIterator<Item = Self>) -> Option<Self> {
        lines.into_iter().reduce(|first, second| text!("two-lines", first, second))
    }

    #[must_use]
    pub fn with(mut self, name: &str, value: &impl Serialize) -> Self {
        self.0[name] = serde_json::to_value(value).unwrap_or_default();
        self
    }

    pub fn id(&self) -> &str {
        self.0["id"].as_str().unwrap_or_default()
    }

    /// The message's `.hint`, or else that of its `cause`.
    pub fn hint(&self) -> Option<Self> {
        let own = self.0.get("id").map(|_| self.clone().with("id", &format!("{}.hint", self.id())));
        own.filter(|hint| !hint.to_string().is_empty())
            .or_else(|| Self::of(self.0.get("cause")?).hint())
    }

    /// In the user's language.
    pub fn shown(&self) -> String {
        self.render(Language::of_user())
    }

    pub fn render(&self, language: Language) -> String {
        render(&self.0, language.catalog())
    }
}

impl fmt::Display for Text {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.render(Language::English))
    }
}

/// For `serialize_with`, on a field of JSON output.
pub fn in_english<'a, T, S: Serializer>(field: &'a T, out: S) -> Result<S::Ok, S::Error>
where
    &'a T: Into<Option<&'a Text>>,
{
    field.into().map(Text::to_string).serialize(out)
}

fn load(tag: &str, source: &str) -> Catalog {
    let mut catalog = Catalog::new_concurrent(vec![tag.parse().expect("a language tag")]);
    // Terminals would print the marks that isolate right-to-left text.
    catalog.set_use_isolating(false);
    catalog
        .add_resource_overriding(FluentResource::try_new(source.into()).expect("a test parses it"));
    catalog
}

fn render(value: &Value, catalog: &Catalog) -> String {
    match value {
        Value::String(text) => text.clone(),
        // A selector can tell an absent value by this word.
        Value::Null => "none".into(),
        Value::Array(items) => {
            let items: Vec<_> = items.iter().map(|item| render(item, catalog)).collect();
            items.join(&render(&text!("list-separator").0, catalog))
        }
        Value::Object(fields) => {
            let variables = fields.iter().map(|(name, value)| {
                let number = value.as_f64().map(FluentValue::from);
                (name, number.unwrap_or_else(|| render(value, catalog).into()))
            });
            format(catalog, value["id"].as_str().unwrap_or_default(), &variables.collect())
                .unwrap_or_default()
        }
        other => other.to_string(),
    }
}

fn format(catalog: &Catalog, id: &str, variables: &FluentArgs) -> Option<String> {
    let pattern = match id.split_once('.') {
        Some((id, attribute)) => catalog.get_message(id)?.get_attribute(attribute)?.value(),
        None => catalog.get_message(id)?.value()?,
    };
    Some(catalog.format_pattern(pattern, Some(variables), &mut Vec::new()).into_owned())
}
