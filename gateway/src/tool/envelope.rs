//! The JSON object that every Markdown tool answers with.

use devkit_proto::service::v1::{Alternative, Change, Failure};
use serde::Serialize;
use serde_json::{Map, Value, json};

#[derive(Default)]
pub(crate) struct Envelope {
    pub(crate) lines: Option<(u32, u32)>,
    pub(crate) content: Option<String>,
    pub(crate) diff: Option<Value>,
    /// What a write did to the history.
    pub(crate) change: Option<Change>,
    metadata: Map<String, Value>,
    notes: Vec<String>,
    /// The message and the code.
    error: Option<(String, &'static str)>,
}

impl Envelope {
    /// Adds a field to `metadata`, unless it is absent.
    pub(crate) fn with(mut self, name: &'static str, value: impl Serialize) -> Self {
        let value = json!(value);
        if !value.is_null() {
            self.metadata.insert(name.to_owned(), value);
        }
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
        let describe = |Alternative { text, anchor, line }: &Alternative| json!({"text": text, "anchor": anchor, "line": line});
        let alternatives: Vec<_> = failure.alternatives.iter().map(describe).collect();
        let envelope = Self {
            error: Some((message, code)),
            ..Self::default()
        };
        envelope.with(
            "alternatives",
            (!alternatives.is_empty()).then_some(alternatives),
        )
    }

    pub(super) fn render(self, tool: &str, file: Option<&str>) -> String {
        let note = (!self.notes.is_empty()).then(|| self.notes.join("; "));
        let envelope = self.with("note", note);
        let (start_line, end_line) = envelope.lines.unzip();
        let (error, error_code) = envelope.error.unzip();
        let metadata = (!envelope.metadata.is_empty()).then_some(envelope.metadata);
        let fields: [(&str, Value); 9] = [
            ("file", file.into()),
            ("operation", tool.trim_start_matches("md_").into()),
            ("start_line", start_line.into()),
            ("end_line", end_line.into()),
            ("content", envelope.content.into()),
            ("diff", envelope.diff.into()),
            ("metadata", metadata.into()),
            ("error", error.into()),
            ("error_code", error_code.into()),
        ];
        Value::from_iter(fields.into_iter().filter(|(_, value)| !value.is_null())).to_string()
    }
}
