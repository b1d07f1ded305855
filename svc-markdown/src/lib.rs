//! Devkit's Markdown service: sections, front matter, search and links.
//!
//! The planning is `devkit-markdown-core`'s and `devkit-links`'s. This crate opens documents (`documents`), walks
//! directories of them (`collection`), runs a planner in a transaction (`write`), and fits the
//! result into a reply.

mod collection;
mod diff;
mod documents;
mod error;
mod find;
mod front_matter;
mod inventory;
mod links;
mod messages;
mod read;
mod rearrange;
mod rpc;
mod search;
mod sections;
mod write;

use devkit_proto::markdown::v1::markdown_service_server::MarkdownServiceServer;
use devkit_service::Service;
use devkit_workspace::Root;

/// Builds the service on a root. This fails if a Markdown setting is bad.
pub fn service(root: &Root) -> anyhow::Result<Service> {
    let markdown = rpc::Markdown::new(
        root.clone(),
        devkit_workspace_service::Documents::new(root.markdown_settings())?,
    );
    let server = MarkdownServiceServer::new(markdown)
        .max_decoding_message_size(devkit_proto::MAX_MESSAGE_BYTES);
    let root = root.clone();
    Ok(Service::new(move || devkit_workspace_service::capabilities(&root)).with(server))
}
