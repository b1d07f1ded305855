//! Which documents there are, and how large.

use std::ops::ControlFlow;

use devkit_markdown_core::front_matter::Block;
use devkit_outline::Heading;
use devkit_proto::markdown::v1 as pb;
use devkit_service::Budget;
use devkit_workspace::{Kind, Scope, VisiblePath, in_order};

use crate::documents::{Call, Opened};
use crate::error::Error;
use crate::messages::number;

impl Call<'_> {
    pub(crate) fn get_file_info(
        self,
        request: pb::GetFileInfoRequest,
    ) -> Result<pb::GetFileInfoResponse, Error> {
        let document = self.open(&request.file)?;
        let info = measure(&document, self.budget);
        Ok(pb::GetFileInfoResponse {
            revision: Some(document.revision()),
            info: Some(info),
        })
    }

    pub(crate) fn list_files(
        self,
        request: pb::ListFilesRequest,
    ) -> Result<pb::ListFilesResponse, Error> {
        let directory = self.workspace.resolve(&request.directory)?;
        directory.expect(Kind::Directory)?;
        let glob = match request.pattern.as_deref().unwrap_or("*") {
            name if request.recursive && !name.contains('/') => format!("**/{name}"),
            path => path.to_owned(),
        };
        let mut walk = self
            .workspace
            .walk(Scope::matching(directory, &glob)?, false);
        let mut total = 0;
        let documents = walk
            .by_ref()
            .filter(|path| path.kind() == Some(Kind::File) && self.is_document(path));
        let mut documents = documents
            .inspect(|_| total += 1)
            .skip(request.offset as usize);

        let mut budget = self.budget;
        let mut files = Vec::new();
        let list = |path| self.list(&path, request.include_info);
        let cut = in_order(&mut documents, list, |file| {
            if !budget.admit(payload(budget, &file)) {
                return ControlFlow::Break(());
            }
            files.push(file);
            ControlFlow::Continue(())
        });
        documents.for_each(drop);
        self.workspace.check_cancelled()?;
        Ok(pb::ListFilesResponse {
            total_files: number(total),
            next_offset: cut.is_break().then(|| request.offset + number(files.len())),
            files,
            skipped_ignored: walk.skipped_ignored(),
        })
    }

    fn list(self, path: &VisiblePath, include_info: bool) -> pb::ListedFile {
        let (info, error) = match include_info.then(|| self.read(path)) {
            Some(Ok(document)) => (Some(measure(&document, self.budget)), None),
            Some(Err(error)) => (None, Some(error.to_string())),
            None => (None, None),
        };
        pb::ListedFile {
            path: path.to_string(),
            info,
            error,
        }
    }
}

fn measure(document: &Opened, mut budget: Budget) -> pb::FileInfo {
    let text = document.text.as_str();
    let outline = document.outline();
    let values = Block::read(text)
        .ok()
        .flatten()
        .map(|block| block.values)
        .unwrap_or_default();
    let (front_matter_keys, keys_omitted) = budget.texts(values.keys().map(String::as_str));
    let top_level = outline
        .headings()
        .iter()
        .filter(|heading| heading.level() <= 2);
    let (top_level_sections, sections_omitted) = budget.texts(top_level.map(Heading::text));
    pb::FileInfo {
        total_lines: number(document.text.line_count()),
        word_count: number(text.split_whitespace().count()),
        char_count: number(text.chars().count()),
        section_count: number(outline.headings().len()),
        max_heading_depth: outline
            .headings()
            .iter()
            .map(Heading::level)
            .max()
            .unwrap_or(0)
            .into(),
        has_front_matter: outline.front_matter().is_some(),
        front_matter_keys,
        last_modified: Some(document.origin.metadata().modified.into()),
        size_bytes: document.text.as_bytes().len() as u64,
        top_level_sections,
        truncated: keys_omitted + sections_omitted > 0,
    }
}

fn payload(budget: Budget, file: &pb::ListedFile) -> usize {
    let names = file.info.iter().flat_map(|info| {
        info.front_matter_keys
            .iter()
            .chain(&info.top_level_sections)
    });
    // Its last name is given beside its path.
    let texts = [&file.path, &file.path].into_iter().chain(&file.error);
    texts
        .map(|text| budget.cost(text))
        .chain(names.map(|name| budget.entry_cost(name)))
        .sum()
}
