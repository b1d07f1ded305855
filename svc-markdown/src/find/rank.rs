//! BM25F over a section's heading, its body, and the titles above it.

use super::index::{Index, Length, PROSE, Posting, Totals};
use super::terms::Term;

/// How soon further uses of a term stop adding to the score.
const SATURATION: f32 = 1.2;
/// How far a field's length counts against it, from 0 to 1.
const BODY_NORMALISATION: f32 = 0.75;
const HEADING_NORMALISATION: f32 = 0.5;
/// What one use is worth, beside one in prose.
const HEADING_WEIGHT: f32 = 3.0;
const INHERITED_WEIGHT: f32 = 0.7;

/// How common a query's terms are in some documents.
pub(super) struct Counts {
    total: Totals,
    /// How many sections hold each term.
    sections: Vec<u64>,
}

pub(super) struct Ranker<'a> {
    terms: &'a [Term],
    rarities: Vec<f32>,
    mean_heading: f32,
    mean_body: f32,
}

impl Counts {
    pub(super) fn none(terms: &[Term]) -> Self {
        Self {
            total: Totals::default(),
            sections: vec![0; terms.len()],
        }
    }

    pub(super) fn of(index: &Index, terms: &[Term]) -> Self {
        let sections = terms.iter().map(|&term| {
            index
                .postings(term)
                .filter(|posting| posting.is_own())
                .count() as u64
        });
        Self {
            total: index.total(),
            sections: sections.collect(),
        }
    }

    pub(super) fn has_match(&self) -> bool {
        self.sections.iter().any(|&count| count > 0)
    }

    pub(super) fn add(&mut self, other: &Self) {
        self.total.add(other.total);
        self.sections
            .iter_mut()
            .zip(&other.sections)
            .for_each(|(sum, count)| *sum += count);
    }
}

impl<'a> Ranker<'a> {
    pub(super) fn new(terms: &'a [Term], counts: &Counts) -> Self {
        let all = counts.total.sections.max(1) as f32;
        let rarity = |&count: &u64| ((all - count as f32 + 0.5) / (count as f32 + 0.5)).ln_1p();
        let mean = |sum: u64| (sum as f32 / all).max(1.0);
        let rarities = counts.sections.iter().map(rarity).collect();
        Self {
            terms,
            rarities,
            mean_heading: mean(counts.total.heading),
            mean_body: mean(counts.total.body),
        }
    }

    /// A term's place in the query and how much it says, if it is in the query.
    pub(super) fn rarity(&self, term: Term) -> Option<(usize, f32)> {
        self.terms
            .iter()
            .position(|&wanted| wanted == term)
            .map(|place| (place, self.rarities[place]))
    }

    /// A document's best sections that score above `floor`. A section must hold a term itself, not
    /// only inherit it.
    pub(super) fn best(&self, index: &Index, wanted: usize, floor: f32) -> Vec<(f32, usize)> {
        let mut sections = vec![(0.0, false); index.lengths().len()];
        for (&term, rarity) in self.terms.iter().zip(&self.rarities) {
            for posting in index.postings(term) {
                // Sections past the last one with text have only inherited terms.
                let Some((score, has_term)) = sections.get_mut(posting.section()) else {
                    break;
                };
                let uses = self.uses(posting, index.lengths()[posting.section()]);
                *score += rarity * uses / (SATURATION + uses);
                *has_term |= posting.is_own();
            }
        }
        let good = sections
            .into_iter()
            .enumerate()
            .filter(|&(_, (score, has_term))| has_term && score > floor);
        let mut best: Vec<(f32, usize)> =
            good.map(|(section, (score, _))| (score, section)).collect();
        best.sort_by(|a, b| b.0.total_cmp(&a.0));
        best.truncate(wanted);
        best
    }

    /// How often a section has a term, with each field weighted and scaled by its length.
    fn uses(&self, posting: Posting, length: Length) -> f32 {
        let scale = |length: u32, mean: f32, share: f32| 1.0 - share + share * length as f32 / mean;
        let heading = posting.in_heading() as f32
            / scale(length.heading, self.mean_heading, HEADING_NORMALISATION);
        let body =
            posting.in_body() as f32 / scale(length.body, self.mean_body, BODY_NORMALISATION);
        HEADING_WEIGHT * heading
            + body / PROSE as f32
            + INHERITED_WEIGHT * f32::from(posting.is_inherited())
    }
}
