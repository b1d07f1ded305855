//! Where a new section goes, and at what level.

use devkit_outline::{Extent, Heading, Outline};
use devkit_proto::markdown::v1 as pb;

use crate::error::Error;

pub(super) struct Insertion<'a> {
    pub(super) title: &'a str,
    pub(super) level: u8,
    /// The line that it goes before.
    pub(super) line: usize,
}

impl<'a> Insertion<'a> {
    /// Reads a request whose heading is not in the document.
    pub(super) fn new(outline: &'a Outline, request: &'a pb::UpsertSectionRequest) -> Result<Self, Error> {
        let new = outline.describe_new(&request.heading)?;
        if new.title.is_empty() || new.title.contains(['\n', '\r']) {
            return Err(Error::Argument("a heading is one line of text; put the rest in content"));
        }
        let position = request.insert_position();
        let is_meant =
            request.heading_level.is_some() || request.insert_after.is_some() || position != pb::Position::Unspecified;
        if !is_meant && !new.near_misses.is_empty() {
            return Err(Error::NearMiss { title: new.title.to_owned(), near: new.near_misses });
        }

        let sibling = request.insert_after.as_deref().map(|address| outline.resolve(address)).transpose()?;
        let end_of = |heading: &Heading| heading.section(Extent::WithChildren).end;
        let line = match (sibling, new.parent) {
            (Some(sibling), Some(parent)) if !parent.section(Extent::WithChildren).contains(&sibling.lines().start) => {
                return Err(Error::Argument(
                    "insert_after is not under the parent that heading names; give one of them",
                ));
            }
            (Some(sibling), _) => end_of(sibling),
            (None, Some(parent)) if position == pb::Position::Start => parent.section(Extent::WithoutChildren).end,
            (None, Some(parent)) => end_of(parent),
            (None, None) => match outline.headings().first() {
                Some(first) if position == pb::Position::Start => first.lines().start,
                _ => outline.closing_definitions().start,
            },
        };
        let level = (request.heading_level.and_then(|level| u8::try_from(level).ok()))
            .or(new.level)
            .or(new.parent.map(|parent| parent.level() + 1))
            .unwrap_or(sibling.map_or(2, |sibling| sibling.level().max(2)));
        if level > 6 {
            return Err(Error::Argument("a heading of level 6 cannot have children; choose another parent"));
        }
        Ok(Self { title: new.title, level, line })
    }
}
