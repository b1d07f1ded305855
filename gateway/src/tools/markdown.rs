//! The `md_*` tools.

mod fields;
mod find;
mod front_matter;
mod inventory;
mod links;
mod read;
mod search;
mod write;

use crate::tool::Declared;

pub(super) fn tools() -> Vec<Declared> {
    vec![
        Declared::of::<read::GetOutline>(),
        Declared::of::<read::GetSection>(),
        Declared::of::<read::GetLines>(),
        Declared::of::<find::Find>(),
        Declared::of::<search::Search>(),
        Declared::of::<links::Links>(),
        Declared::of::<front_matter::GetFrontMatter>(),
        Declared::of::<inventory::FileInfo>(),
        Declared::of::<inventory::ListFiles>(),
        Declared::of::<write::UpsertSection>(),
        Declared::of::<write::AppendToSection>(),
        Declared::of::<write::InsertAtLine>(),
        Declared::of::<write::ReplaceText>(),
        Declared::of::<write::DeleteSection>(),
        Declared::of::<links::RenameHeading>(),
        Declared::of::<links::MoveSection>(),
        Declared::of::<front_matter::SetFrontMatter>(),
    ]
}
