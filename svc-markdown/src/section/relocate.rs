//! Moving a section: it is cut out, set down, and checked to have harmed nothing. Then links are repaired.

mod block;
mod definitions;
mod revision;

use std::ops::Range;

use devkit_outline::{Heading, Outline};
use devkit_proto::markdown::v1 as pb;
use devkit_proto::markdown::v1::move_section_request::Place;
use devkit_workspace::Plan;

use self::block::Block;
use self::definitions::{Luggage, labels_of};
use self::revision::Revision;
use crate::error::Error;
use crate::library::{Call, Opened};
use crate::links::{Edited, Redirects, Site};

impl Call<'_> {
    pub(crate) fn move_section(self, request: pb::MoveSectionRequest) -> Result<pb::MoveSectionResponse, Error> {
        if request.place.is_none() && request.to_file.is_none() {
            return Err(Error::Argument("say where to: give one of before, after and under, or to_file"));
        }
        let target = request.target.clone().unwrap_or_default();
        let planner = |plan: &mut Plan<'_>| self.plan_move(plan, &target, &request);
        let (mut response, change) = self.transact_in_turn("md_move_section", &target, planner)?;
        response.relinking.get_or_insert_default().change = change;
        Ok(response)
    }

    fn plan_move(
        self,
        plan: &mut Plan<'_>,
        target: &pb::Target,
        request: &pb::MoveSectionRequest,
    ) -> Result<pb::MoveSectionResponse, Error> {
        let source = self.open(&target.file)?;
        source.check_version(target.if_match.as_deref())?;
        let heading = source.outline_with_links().resolve(&request.heading)?;
        let section = source.outline().portable_lines(heading);
        let other = request.to_file.as_deref().map(|file| self.open_destination(file)).transpose()?;
        let other = other.filter(|other| other.path().as_path() != source.path().as_path());
        let outline = other.as_ref().unwrap_or(&source).outline_with_links();
        let (next, level) = destination(outline, request.place.as_ref(), heading, other.is_none().then_some(&section))?;

        let site = Site::survey(self)?;
        let luggage = match &other {
            Some(other) => Luggage::pack(&site, &source, &section, other)?,
            None => Luggage::none(&source),
        };
        let block = Block::new(&source, heading, level, luggage.lines())?;

        // The source comes first and the destination last, and within one document they are the same.
        let mut revisions: Vec<_> = [&source].into_iter().chain(&other).map(|it| Revision::new(self, it)).collect();
        let last = revisions.len() - 1;
        revisions[0].cut(section.clone())?;
        let landed = revisions[last].set_down(next, &block.lines())?;
        revisions[0].append(&luggage.left_behind())?;
        let copies = revisions[last].append(&luggage.copies())?;

        let place_of = |line: usize| match section.contains(&line) {
            true => (revisions[last].document(), landed.start + block.offset_of(line)),
            false => revisions[0].place_of(line),
        };
        let level_of = |it: &Heading| match section.contains(&it.lines().start) {
            true => it.level() - heading.level() + level,
            false => it.level(),
        };
        let mut redirects = Redirects::default();
        revision::check(&source, &source, place_of, level_of, |it| luggage.fate_of(it, &section))?;
        redirects.trace(&source, place_of);
        if let Some(other) = &other {
            let place_there = |line| revisions[last].place_of(line);
            revision::check(other, &source, place_there, Heading::level, |_| None)?;
            redirects.trace(other, place_there);

            let arrived = |line: usize| landed.contains(&line) || copies.contains(&line);
            let (new, ours, theirs) = (revisions[last].document(), luggage.labels(), labels_of(other));
            revision::check_plain(new, arrived, &ours, (&source, place_of))?;
            revision::check_plain(new, |line| !arrived(line), &theirs, (other, place_there))?;
        }

        let moved = revisions[last].document().outline().section_at(place_of(heading.lines().start).1);
        let anchor = moved.map(Heading::anchor).filter(|anchor| *anchor != heading.anchor());
        let anchor = anchor.map(|anchor| self.budget(&target.file).label(anchor));
        let mut edited: Vec<_> =
            revisions.iter().map(|it| Edited { document: it.document().clone(), arrived: Vec::new() }).collect();
        if other.is_some() {
            edited[last].arrived = vec![landed, copies];
        }
        Ok(pb::MoveSectionResponse { relinking: Some(self.relink(plan, &site, target, edited, &redirects)?), anchor })
    }

    fn open_destination(self, file: &str) -> Result<Opened, Error> {
        self.open(file).map_err(|error| match error {
            Error::Workspace(devkit_workspace::Error::NotFound(path)) => Error::NoDestination(path),
            error => error,
        })
    }
}

/// The line that the section goes before, and its level there. `own` is its lines, if it is in this outline.
fn destination(
    outline: &Outline,
    place: Option<&Place>,
    heading: &Heading,
    own: Option<&Range<usize>>,
) -> Result<(usize, u8), Error> {
    let Some(place @ (Place::Before(address) | Place::After(address) | Place::Under(address))) = place else {
        return Ok((outline.closing_definitions().start, heading.level()));
    };
    let target = outline.resolve(address)?;
    let lines = outline.portable_lines(target);
    if own.is_some_and(|own| own.contains(&lines.start)) {
        return Err(Error::Argument(
            "a section cannot move next to or into a part of itself; name a heading outside it",
        ));
    }
    Ok(match place {
        Place::Before(_) => (lines.start, target.level()),
        Place::After(_) => (lines.end, target.level()),
        Place::Under(_) => (lines.end, target.level() + 1),
    })
}
