//! Devkit's file service: the file tools with undo (`files`), configured commands (`commands`) and
//! the task list (`tasks`), as three gRPC services on one root.
//!
//! Every access to the root goes through `devkit-workspace`. What is left here is mostly pure:
//! matching, diffing and parsing.

mod commands;
mod error;
mod files;
mod messages;
mod tasks;

use devkit_proto::MAX_MESSAGE_BYTES;
use devkit_proto::files::v1::command_service_server::CommandServiceServer;
use devkit_proto::files::v1::file_service_server::FileServiceServer;
use devkit_proto::files::v1::task_service_server::TaskServiceServer;
use devkit_service::{Lifecycle, Service};
use devkit_workspace::Root;

pub use self::commands::{CommandSettings, launch_if_asked, protection};

/// Builds the three services. The processes that commands start are stopped when the `lifecycle`
/// ends.
pub fn service(root: &Root, commands: CommandSettings, lifecycle: &Lifecycle) -> Service {
    let files = FileServiceServer::new(files::Files::new(root.clone()));
    let commands = CommandServiceServer::new(commands::Commands::new(
        root.clone(),
        commands,
        lifecycle.clone(),
    ));
    let tasks = TaskServiceServer::new(tasks::Tasks(root.clone()));
    let root = root.clone();
    Service::new(move || devkit_workspace_service::capabilities(&root))
        .with(files.max_decoding_message_size(MAX_MESSAGE_BYTES))
        .with(commands.max_decoding_message_size(MAX_MESSAGE_BYTES))
        .with(tasks.max_decoding_message_size(MAX_MESSAGE_BYTES))
}
