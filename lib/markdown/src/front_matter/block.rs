//! A block of front matter, and edits to it that are proven right by parsing their result.

use devkit_outline::{Format, FrontMatter};
use devkit_text::{Splice, Text};

use super::values::{Effective, Values};
use super::{toml, yaml};
use crate::error::Error;
use crate::page::{Edit, Page};

const MAX_BYTES: usize = 512 << 10;

/// Front matter that parses.
pub struct Block {
    /// Where it is.
    pub place: FrontMatter,
    /// What it holds.
    pub values: Values,
}

/// What a caller asks for.
pub struct Changes {
    updates: Values,
    removals: Vec<String>,
}

impl Block {
    /// The front matter that a document opens with, if any.
    pub fn read(document: &str) -> Result<Option<Self>, Error> {
        let Some(place) = FrontMatter::find(document) else {
            return Ok(None);
        };
        // A line in place of the opening fence makes the line numbers in errors the document's.
        let source = format!("\n{}", &document[place.content()]);
        let (language, parse): (_, fn(&str) -> _) = match place.format() {
            Format::Yaml => ("YAML", yaml::parse),
            Format::Toml => ("TOML", toml::parse),
        };
        let values = if source.len() > MAX_BYTES {
            Err("it is over 512 KiB".to_owned())
        } else {
            parse(&source)
        };
        Ok(Some(Self {
            values: values.map_err(|cause| Error::BrokenFrontMatter { language, cause })?,
            place,
        }))
    }
}

impl Changes {
    /// Fails if there is nothing to do, or if a key is both set and removed.
    pub fn new(updates: Values, removals: Vec<String>) -> Result<Self, Error> {
        if updates.is_empty() && removals.is_empty() {
            return Err(Error::Argument(
                "there is nothing to do; give updates or remove_keys",
            ));
        }
        match removals.iter().find(|key| updates.contains_key(*key)) {
            Some(key) => Err(Error::SetAndRemoved(key.clone())),
            None => Ok(Self { updates, removals }),
        }
    }

    /// Makes the changes in a page. If there is nothing to change, the edit has no splice.
    pub fn plan(&self, page: &Page) -> Result<(Effective<'_>, Edit), Error> {
        let (effective, splices) = self.splices(&page.text)?;
        let edit = if splices.is_empty() {
            Edit {
                splices,
                revised: page.clone(),
            }
        } else {
            page.edit(splices)?
        };
        Ok((effective, edit))
    }

    fn splices(&self, text: &Text) -> Result<(Effective<'_>, Vec<Splice>), Error> {
        let (place, old) = Block::read(text.as_str())?
            .map(|block| (block.place, block.values))
            .unzip();
        let old = old.unwrap_or_default();
        let (effective, wanted) = self.against(&old);
        if wanted == old {
            return Ok((effective, Vec::new()));
        }
        let splices = match &place {
            Some(place) => edit(text, place, &old, &effective)?,
            None if is_misplaced(text.as_str()) => {
                return Err(Error::Argument(
                    "the file seems to have front matter, but that must open on line 1, with no \
                     indent, and be closed; mend it with md_replace_text first",
                ));
            }
            None => {
                vec![Splice::new(
                    0..0,
                    format!(
                        "---\n{}---\n",
                        Splice::apply("", &yaml::edit("", &old, &effective)?)
                    ),
                )]
            }
        };
        let result = Splice::apply(text.as_str(), &splices);
        if FrontMatter::find(&result).is_some_and(|block| block.content().len() >= MAX_BYTES) {
            return Err(Error::Argument("front matter may have 512 KiB at most"));
        }
        match Block::read(&result).map(|block| block.map(|block| block.values).unwrap_or_default())
        {
            Ok(values) if values == wanted => Ok((effective, splices)),
            _ => Err(Error::UneditableFrontMatter),
        }
    }

    /// Also gives the values that are to result.
    fn against(&self, old: &Values) -> (Effective<'_>, Values) {
        let mut effective = Effective::default();
        let mut wanted = old.clone();
        for (key, value) in &self.updates {
            match wanted.insert(key.clone(), value.clone()) {
                None => effective.added.push((key, value)),
                Some(before) if before != *value => effective.updated.push((key, value)),
                Some(_) => {}
            }
        }
        effective.removed.extend(
            self.removals
                .iter()
                .map(String::as_str)
                .filter(|key| wanted.swap_remove(*key).is_some()),
        );
        (effective, wanted)
    }
}

/// Whether a document with no front matter opens with a fence and a key all the same. A new block
/// would hide that one.
pub fn is_misplaced(document: &str) -> bool {
    let mut lines = document
        .lines()
        .map(|line| line.trim_start_matches('\u{feff}').trim())
        .filter(|line| !line.is_empty());
    let separator = match lines.next() {
        Some("---") => ':',
        Some("+++") => '=',
        _ => return false,
    };
    let key = lines
        .next()
        .and_then(|line| line.split_once(separator))
        .map(|(key, _)| key.trim_end());
    key.is_some_and(|key| {
        !key.is_empty()
            && key
                .chars()
                .all(|character| character.is_alphanumeric() || "_-.".contains(character))
    })
}

fn edit(
    text: &Text,
    place: &FrontMatter,
    old: &Values,
    changes: &Effective<'_>,
) -> Result<Vec<Splice>, Error> {
    let source = &text.as_str()[place.content()];
    let base = place.content().start;
    let mut splices = match place.format() {
        Format::Yaml => yaml::edit(source, old, changes)?,
        Format::Toml => toml::edit(source, changes)?,
    };
    splices.sort_by_key(|splice| (splice.range.start, splice.range.end));
    if splices
        .windows(2)
        .any(|pair| pair[0].range.end > pair[1].range.start)
    {
        return Err(Error::UneditableFrontMatter);
    }
    // An empty block goes, unless the body's start would then be taken for front matter.
    if Splice::apply(source, &splices).trim().is_empty()
        && FrontMatter::find(&text.as_str()[place.end()..]).is_none()
    {
        return Ok(vec![text.replace_lines(place.lines(), &[])]);
    }
    Ok(splices
        .into_iter()
        .map(|splice| {
            Splice::new(
                base + splice.range.start..base + splice.range.end,
                splice.text,
            )
        })
        .collect())
}
