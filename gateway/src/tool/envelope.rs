//! The JSON object that every Markdown tool answers with.

use devkit_proto::service::v1::{Change, Failure};
use serde::Serialize;
use serde_json::{Value, json};

#[derive(Default)]
pub(crate) struct Envelope {
    pub(crate) lines: Option<(u32, u32)>,
    pub(crate) content: Option<String>,
    pub(crate) diff: Option<Value>,
    /// What a write did to the history.
    pub(crate) change: Option<Change>,
    metadata: Fields,
    notes: Vec<String>,
    /// The message and the code.
    error: Option<(String, &'static str)>,
}

/// An object whose values are written out at once, since a long outline would take far longer as a
/// tree of `Value`s.
#[derive(Default)]
struct Fields(Vec<(&'static str, String)>);

impl Envelope {
    /// Adds a field to `metadata`, unless it is absent.
    pub(crate) fn with(mut self, name: &'static str, value: impl Serialize) -> Self {
        self.metadata.set(name, value);
        self
    }

    /// Adds to `metadata.note`, if there is something to add.
    pub(crate) fn note(mut self, note: impl Into<Option<String>>) -> Self {
        self.notes.extend(note.into());
        self
    }

    /// Says that the size limit cut the result and how to go on, if it did.
    pub(crate) fn cut(self, way_on: Option<String>) -> Self {
        self.with("truncated", way_on.is_some().then_some(true))
            .note(way_on)
    }

    pub(super) fn failure(failure: &Failure, message: String) -> Self {
        let code = failure.reason().as_str_name().trim_start_matches("REASON_");
        let alternatives = failure.alternatives.iter();
        let alternatives: Vec<_> = alternatives
            .map(
                |alternative| json!({"text": alternative.text, "anchor": alternative.anchor, "line": alternative.line}),
            )
            .collect();
        let envelope = Self {
            error: Some((message, code)),
            ..Self::default()
        };
        envelope.with(
            "alternatives",
            (!alternatives.is_empty()).then_some(alternatives),
        )
    }

    pub(super) fn render(mut self, tool: &str, file: Option<&str>) -> String {
        self.metadata.set(
            "note",
            (!self.notes.is_empty()).then(|| self.notes.join("; ")),
        );
        let (start_line, end_line) = self.lines.unzip();
        let (error, error_code) = self.error.unzip();
        let mut fields = Fields::default();
        fields.set("file", file);
        fields.set("operation", tool.trim_start_matches("md_"));
        fields.set("start_line", start_line);
        fields.set("end_line", end_line);
        fields.set("content", self.content);
        fields.set("diff", self.diff);
        fields
            .0
            .extend((!self.metadata.0.is_empty()).then(|| ("metadata", self.metadata.json())));
        fields.set("error", error);
        fields.set("error_code", error_code);
        fields.json()
    }
}

impl Fields {
    /// `name` must need no escapes. An absent value is left out.
    fn set(&mut self, name: &'static str, value: impl Serialize) {
        let json = serde_json::to_string(&value)
            .expect("no reply has a map with keys that are not strings");
        match self.0.iter_mut().find(|(known, _)| *known == name) {
            _ if json == "null" => {}
            Some((_, old)) => *old = json,
            None => self.0.push((name, json)),
        }
    }

    fn json(&self) -> String {
        let fields = self
            .0
            .iter()
            .flat_map(|(name, json)| [",", "\"", name, "\":", json])
            .skip(1);
        ["{"]
            .into_iter()
            .chain(fields)
            .chain(["}"])
            .collect::<Vec<_>>()
            .concat()
    }
}
