//! The task tools.

use devkit_proto::files::v1 as pb;
use schemars::JsonSchema;
use serde::Deserialize;
use tonic::Status;

use crate::tool::{Call, Declared, Effect, Group, Reply, Tool};

pub(super) fn tools() -> Vec<Declared> {
    vec![
        Declared::of::<List>(),
        Declared::of::<Create>(),
        Declared::of::<SetStatus>(),
        Declared::of::<Delete>(),
        Declared::of::<Clear>(),
    ]
}

/// Show the workspace's task list: [ ] created, [_] in_progress, [X] completed.
#[derive(Deserialize, JsonSchema)]
#[allow(
    rustdoc::broken_intra_doc_links,
    reason = "the brackets are the list's markers"
)]
struct List {
    /// How many lines to pass over, as the note of a cut result gives it.
    #[serde(default)]
    offset: u64,
}

impl Tool for List {
    const NAME: &str = "tasks_list";
    const GROUP: Group = Group::Tasks;
    const EFFECT: Effect = Effect::Reads;
    type Output = Reply;

    async fn run(self, call: Call<'_>) -> Result<Reply, Status> {
        let list = call
            .tasks()
            .list_tasks(pb::ListTasksRequest {
                offset: self.offset,
            })
            .await?
            .into_inner();
        Ok(Reply::new(list.content)
            .note(
                list.line_cut
                    .then(|| "the line is longer than a reply, so its end is skipped".to_owned()),
            )
            .next_offset(list.next_offset))
    }
}

/// Add a task, below the task with the ID parent if given. Gives its ID.
#[derive(Deserialize, JsonSchema)]
struct Create {
    /// What is to be done. Line breaks become spaces.
    description: String,
    /// The ID of the task that this one is a part of.
    #[serde(default)]
    parent: String,
}

impl Tool for Create {
    const NAME: &str = "tasks_create";
    const GROUP: Group = Group::Tasks;
    const EFFECT: Effect = Effect::Adds;
    type Output = Reply;

    async fn run(self, call: Call<'_>) -> Result<Reply, Status> {
        let request = pb::CreateTaskRequest {
            description: self.description,
            parent: self.parent,
        };
        Ok(Reply::new(format!(
            "ID: {}",
            call.tasks().create_task(request).await?.into_inner().id
        )))
    }
}

/// Set a task's status. ID is a string such as "2.1".
#[derive(Deserialize, JsonSchema)]
struct SetStatus {
    /// The task.
    #[serde(rename = "ID")]
    id: String,
    /// Its new status.
    status: Progress,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Progress {
    Created,
    #[serde(rename = "in_progress")]
    Begun,
    Completed,
}

impl Tool for SetStatus {
    const NAME: &str = "tasks_set_status";
    const GROUP: Group = Group::Tasks;
    const EFFECT: Effect = Effect::Changes;
    type Output = Reply;

    async fn run(self, call: Call<'_>) -> Result<Reply, Status> {
        let status = match self.status {
            Progress::Created => pb::TaskStatus::Created,
            Progress::Begun => pb::TaskStatus::InProgress,
            Progress::Completed => pb::TaskStatus::Completed,
        };
        call.tasks()
            .set_task_status(pb::SetTaskStatusRequest {
                id: self.id,
                status: status.into(),
            })
            .await?;
        Ok(Reply::new("true"))
    }
}

/// Delete a task and its subtasks.
#[derive(Deserialize, JsonSchema)]
struct Delete {
    /// The task, which need not exist.
    #[serde(rename = "ID")]
    id: String,
}

impl Tool for Delete {
    const NAME: &str = "tasks_delete";
    const GROUP: Group = Group::Tasks;
    const EFFECT: Effect = Effect::Changes;
    type Output = Reply;

    async fn run(self, call: Call<'_>) -> Result<Reply, Status> {
        call.tasks()
            .delete_task(pb::DeleteTaskRequest { id: self.id })
            .await?;
        Ok(Reply::new("true"))
    }
}

/// Delete all tasks. Cannot be undone.
#[derive(Deserialize, JsonSchema)]
struct Clear {}

impl Tool for Clear {
    const NAME: &str = "tasks_clear";
    const GROUP: Group = Group::Tasks;
    const EFFECT: Effect = Effect::Changes;
    type Output = Reply;

    async fn run(self, call: Call<'_>) -> Result<Reply, Status> {
        call.tasks().clear_tasks(pb::ClearTasksRequest {}).await?;
        Ok(Reply::new("true"))
    }
}
