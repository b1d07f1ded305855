//! Front matter values, to and from JSON.

use serde_json::{Map, Value as Json};

use crate::markdown::v1::value::Kind;
use crate::markdown::v1::{Entry, List, Mapping, Value};

impl From<Json> for Value {
    fn from(json: Json) -> Self {
        let kind = match json {
            Json::Null => None,
            Json::Bool(boolean) => Some(Kind::Boolean(boolean)),
            Json::Number(number) => number
                .as_i64()
                .map(Kind::Integer)
                .or(number.as_f64().map(Kind::Float)),
            Json::String(text) => Some(Kind::Text(text)),
            Json::Array(items) => Some(Kind::List(List {
                items: items.into_iter().map(Self::from).collect(),
            })),
            Json::Object(entries) => Some(Kind::Mapping(entries.into())),
        };
        Self { kind }
    }
}

impl From<Value> for Json {
    fn from(value: Value) -> Self {
        match value.kind {
            None => Self::Null,
            Some(Kind::Boolean(boolean)) => boolean.into(),
            Some(Kind::Integer(integer)) => integer.into(),
            Some(Kind::Float(float)) => float.into(),
            Some(Kind::Text(text)) => text.into(),
            Some(Kind::List(list)) => list.items.into(),
            Some(Kind::Mapping(mapping)) => Self::Object(mapping.into()),
        }
    }
}

impl From<Map<String, Json>> for Mapping {
    fn from(map: Map<String, Json>) -> Self {
        Self {
            entries: map
                .into_iter()
                .map(|(key, value)| Entry {
                    key,
                    value: Some(value.into()),
                })
                .collect(),
        }
    }
}

impl From<Mapping> for Map<String, Json> {
    fn from(mapping: Mapping) -> Self {
        mapping
            .entries
            .into_iter()
            .map(|entry| (entry.key, entry.value.unwrap_or_default().into()))
            .collect()
    }
}
