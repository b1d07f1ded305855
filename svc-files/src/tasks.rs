//! The task service: `list` plans each change to `tasks.txt`, and the workspace makes it under the
//! file's lock.

mod list;

use devkit_proto::files::v1::task_service_server::TaskService;
use devkit_proto::files::v1::{self as pb, TaskStatus};
use devkit_text::{Splice, Text};
use devkit_workspace::{OwnFile, Root};
use devkit_workspace_service::{Call, serve};
use tonic::{Request, Response, Status};

use self::list::{Id, Progress, Task};
use crate::error::Error;
use crate::messages::index;

const MAX_DESCRIPTION_BYTES: usize = 16 << 10;

type Reply<T> = Result<Response<T>, Status>;

pub(crate) struct Tasks(pub(crate) Root);

#[tonic::async_trait]
impl TaskService for Tasks {
    async fn list_tasks(
        &self,
        request: Request<pb::ListTasksRequest>,
    ) -> Reply<pb::ListTasksResponse> {
        serve(&self.0, request, list_tasks).await
    }

    async fn create_task(
        &self,
        request: Request<pb::CreateTaskRequest>,
    ) -> Reply<pb::CreateTaskResponse> {
        serve(&self.0, request, create).await
    }

    async fn set_task_status(
        &self,
        request: Request<pb::SetTaskStatusRequest>,
    ) -> Reply<pb::SetTaskStatusResponse> {
        serve(&self.0, request, set_status).await
    }

    async fn delete_task(
        &self,
        request: Request<pb::DeleteTaskRequest>,
    ) -> Reply<pb::DeleteTaskResponse> {
        serve(&self.0, request, delete).await
    }

    async fn clear_tasks(
        &self,
        request: Request<pb::ClearTasksRequest>,
    ) -> Reply<pb::ClearTasksResponse> {
        serve(&self.0, request, clear).await
    }
}

fn list_tasks(
    Call {
        workspace, budget, ..
    }: Call<'_>,
    request: pb::ListTasksRequest,
) -> Result<pb::ListTasksResponse, Error> {
    let text = workspace.read_own(OwnFile::Tasks)?;
    let (lines, next_offset) =
        budget.page(text.as_str().lines(), request.offset, |line| line.len());
    let start = index(request.offset).min(text.line_count());
    let whole = &text.as_str()[text.span_of(start..start + lines.len())];
    let content = &whole[..whole.floor_char_boundary(budget.left())];
    let tasks = list::parse(content).into_iter().map(|task| {
        let status = match task.progress {
            Progress::Created => TaskStatus::Created,
            Progress::Begun => TaskStatus::InProgress,
            Progress::Completed => TaskStatus::Completed,
        };
        pb::Task {
            id: task.id.to_string(),
            status: status.into(),
            description: task.description.to_owned(),
        }
    });
    let line_cut = content.len() < whole.trim_end_matches('\n').len();
    Ok(pb::ListTasksResponse {
        content: content.to_owned(),
        tasks: tasks.collect(),
        next_offset,
        line_cut,
    })
}

fn create(
    Call { workspace, .. }: Call<'_>,
    request: pb::CreateTaskRequest,
) -> Result<pb::CreateTaskResponse, Error> {
    if request.description.trim().is_empty() || request.description.len() > MAX_DESCRIPTION_BYTES {
        return Err(Error::Argument(
            "description must say what the task is, in 16 KiB at most",
        ));
    }
    workspace.update_own(OwnFile::Tasks, |text| {
        let tasks = list::parse(text.as_str());
        let parent = if request.parent.trim().is_empty() {
            Id::default()
        } else {
            known(&tasks, &request.parent)?
        };
        let id = list::next_id(&tasks, &parent).ok_or(Error::Argument(
            "no higher ID is left; delete the last task",
        ))?;
        let at = list::place(text, &tasks, &id);
        let splice = text.replace_lines(at..at, &[&list::line(&id, &request.description)]);
        Ok((pb::CreateTaskResponse { id: id.to_string() }, vec![splice]))
    })
}

fn set_status(
    Call { workspace, .. }: Call<'_>,
    request: pb::SetTaskStatusRequest,
) -> Result<pb::SetTaskStatusResponse, Error> {
    let progress = match request.status() {
        TaskStatus::Created => Progress::Created,
        TaskStatus::InProgress => Progress::Begun,
        TaskStatus::Completed => Progress::Completed,
        TaskStatus::Unspecified => {
            return Err(Error::Argument(
                "status must be created, in_progress or completed",
            ));
        }
    };
    workspace.update_own(OwnFile::Tasks, |text| {
        let tasks = list::parse(text.as_str());
        let id = known(&tasks, &request.id)?;
        let stale = tasks
            .iter()
            .filter(|task| task.id == id && task.progress != progress);
        Ok((
            pb::SetTaskStatusResponse {},
            stale
                .map(|task| Splice::new(task.marker.clone(), progress.marker()))
                .collect(),
        ))
    })
}

fn delete(
    Call { workspace, .. }: Call<'_>,
    request: pb::DeleteTaskRequest,
) -> Result<pb::DeleteTaskResponse, Error> {
    workspace.update_own(OwnFile::Tasks, |text| {
        let tasks = list::parse(text.as_str());
        // An unknown ID is no error, and may still have tasks below it.
        if let Err(ambiguous @ Error::Argument(_)) = known(&tasks, &request.id) {
            return Err(ambiguous);
        }
        let id = Id::parse(&request.id);
        let doomed = tasks
            .iter()
            .filter(|task| id.as_ref().is_some_and(|id| task.id.is_within(id)));
        Ok((
            pb::DeleteTaskResponse {},
            removal(
                text,
                doomed.flat_map(|task| list::lines_with_notes(text, &tasks, task)),
            ),
        ))
    })
}

fn clear(
    Call { workspace, .. }: Call<'_>,
    _: pb::ClearTasksRequest,
) -> Result<pb::ClearTasksResponse, Error> {
    workspace.update_own(OwnFile::Tasks, |text| {
        let tasks = list::parse(text.as_str());
        Ok((
            pb::ClearTasksResponse {},
            removal(text, tasks.iter().map(|task| task.line)),
        ))
    })
}

/// The splices that remove some lines, which are in order.
fn removal(text: &Text, lines: impl Iterator<Item = usize>) -> Vec<Splice> {
    let lines: Vec<_> = lines.collect();
    let runs = lines.chunk_by(|line, next| line + 1 == *next);
    runs.map(|run| text.replace_lines(run[0]..run[0] + run.len(), &[]))
        .collect()
}

fn known(tasks: &[Task<'_>], id: &str) -> Result<Id, Error> {
    let wanted = Id::parse(id);
    match tasks
        .iter()
        .filter(|task| Some(&task.id) == wanted.as_ref())
        .collect::<Vec<_>>()[..]
    {
        [] => Err(Error::UnknownTask(id.to_owned())),
        [task] => Ok(task.id.clone()),
        _ => Err(Error::Argument(
            "several tasks have that ID; renumber them in .nixdevkit/tasks.txt, or use tasks_clear",
        )),
    }
}
