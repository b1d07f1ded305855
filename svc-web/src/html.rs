//! HTML to Markdown. No I/O.
//!
//! The libraries below cannot be interrupted, and some recurse, so each step bounds what it hands
//! to the next:
//!
//! 1. [`parse`] builds a tree of bounded depth and size.
//! 2. [`stats`] tidies code and headings, and measures the tree.
//! 3. [`content`] picks the part to convert, with Readability where the measures say that it is
//!    affordable.
//! 4. [`simplify`] rewrites that part as a bounded amount of the plainest HTML.
//! 5. [`markdown`] has htmd convert that.

mod attributes;
mod code;
mod content;
mod label;
mod link;
mod markdown;
mod math;
mod noise;
mod parse;
mod script;
mod simplify;
mod stats;
mod table;
mod tag;
mod targets;
mod text;
mod title;
mod writer;

use devkit_proto::web::v1::Loss;
use url::Url;

use self::content::{Content, Method};
use self::link::Links;
pub(crate) use self::parse::parse;
pub(crate) use self::targets::Targets;
pub(crate) use self::text::one_line;
use crate::error::Error;
use crate::workers::Deadline;

/// How much of a page is wanted.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Scope {
    MainContent,
    Body,
}

pub(crate) struct Converted {
    /// Starts with the title, as a heading.
    pub(crate) markdown: String,
    pub(crate) targets: Targets,
    pub(crate) loss: Option<Loss>,
}

pub(crate) fn convert(
    html: &str,
    url: &Url,
    scope: Scope,
    deadline: &Deadline,
) -> Result<Converted, Error> {
    let mut method = if scope == Scope::Body {
        Method::Body
    } else {
        Method::Best
    };
    // Readability uses up the tree, so in the rare case that its result will not do, the page is
    // parsed again.
    let (simple, is_cut) = loop {
        let parsed = parse(html, deadline)?;
        let Some(content) = Content::find(parsed.document, method) else {
            method = Method::Whole;
            continue;
        };
        deadline.check()?;
        let simple = simplify::simplify(&content, &Links::new(url, content.base.as_deref()));
        if simple.has_content || method == Method::Body || parsed.is_cut {
            break (simple, parsed.is_cut);
        }
        method = Method::Body;
    };
    deadline.check()?;
    let loss = if is_cut || simple.is_cut {
        Some(Loss::MarkupCut)
    } else {
        (!simple.has_content).then_some(Loss::NoText)
    };
    Ok(Converted {
        markdown: markdown::render(&simple.html)?,
        targets: simple.targets,
        loss,
    })
}
