//! Reading and changing front matter.

mod across;

use devkit_markdown_core::front_matter::{Block, Changes, Values};
use devkit_outline::Format;
use devkit_proto::markdown::v1 as pb;

use crate::budget::{Budget, cost, number};
use crate::error::Error;
use crate::library::Call;

impl Call<'_> {
    pub(crate) fn get_front_matter(
        self,
        request: pb::GetFrontMatterRequest,
    ) -> Result<pb::GetFrontMatterResponse, Error> {
        if let Some(scope) = self.collection(&request.file)? {
            return self.get_all_front_matter(scope, &request);
        }
        let document = self.open(&request.file)?;
        let mut response = pb::GetFrontMatterResponse { revision: Some(document.revision()), ..Default::default() };
        let Some(Block { place, values }) = Block::read(document.text.as_str())? else { return Ok(response) };
        let mut budget = self.budget(&request.file);
        let (parsed, keys_omitted) = select(values, &request.keys, &mut budget);
        response.set_format(match place.format() {
            Format::Yaml => pb::FrontMatterFormat::Yaml,
            Format::Toml => pb::FrontMatterFormat::Toml,
        });
        let source = request.keys.is_empty().then(|| budget.excerpt(&document.text, 1..place.lines().end - 1));
        let end_line = Some(number(place.lines().end));
        Ok(pb::GetFrontMatterResponse { source, end_line, parsed: Some(parsed.into()), keys_omitted, ..response })
    }

    pub(crate) fn set_front_matter(
        self,
        request: pb::SetFrontMatterRequest,
    ) -> Result<pb::SetFrontMatterResponse, Error> {
        let changes = Changes::new(request.updates.unwrap_or_default().into(), request.remove_keys)?;
        if let Some(target) = &request.target
            && let Some(scope) = self.collection(&target.file)?
        {
            return self.set_all_front_matter(&scope, target, &changes);
        }
        let (response, edit) = self.edit("md_set_frontmatter", request.target, |draft| {
            let (effective, splices) = changes.plan(&draft.document.text)?;
            let [keys_updated, keys_added, keys_removed] = [
                draft.budget.texts(effective.updated.iter().map(|(key, _)| *key)).0,
                draft.budget.texts(effective.added.iter().map(|(key, _)| *key)).0,
                draft.budget.texts(effective.removed).0,
            ];
            Ok((pb::SetFrontMatterResponse { keys_updated, keys_added, keys_removed, ..Default::default() }, splices))
        })?;
        Ok(pb::SetFrontMatterResponse { edit: Some(edit), ..response })
    }
}

/// The values of `keys`, or of all, that fit; and how many do not.
fn select(mut values: Values, keys: &[String], budget: &mut Budget) -> (Values, u32) {
    values.retain(|key, _| keys.is_empty() || keys.contains(key));
    let wanted = values.len();
    values.retain(|key, value| budget.take(cost(key) + value.to_string().len() + 4));
    let omitted = number(wanted - values.len());
    (values, omitted)
}
