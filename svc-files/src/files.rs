//! The file service. Each RPC is a blocking function from a workspace and a request to a response.

mod browse;
mod diff;
mod edit;
mod entries;
mod grep;
mod omissions;
mod patch;
mod pattern;
mod read;
mod stat;
mod substitute;
mod undo;

use devkit_proto::files::v1 as pb;
use devkit_proto::files::v1::file_service_server::FileService;
use devkit_workspace::Root;
use devkit_workspace_service::serve;
use tonic::{Request, Response, Status};

type Reply<T> = Result<Response<T>, Status>;

pub(crate) struct Files(pub(crate) Root);

#[tonic::async_trait]
impl FileService for Files {
    async fn list(&self, request: Request<pb::ListRequest>) -> Reply<pb::ListResponse> {
        serve(&self.0, request, browse::list).await
    }

    async fn find(&self, request: Request<pb::FindRequest>) -> Reply<pb::FindResponse> {
        serve(&self.0, request, browse::find).await
    }

    async fn read(&self, request: Request<pb::ReadRequest>) -> Reply<pb::ReadResponse> {
        serve(&self.0, request, read::read).await
    }

    async fn grep(&self, request: Request<pb::GrepRequest>) -> Reply<pb::GrepResponse> {
        serve(&self.0, request, grep::grep).await
    }

    async fn diff(&self, request: Request<pb::DiffRequest>) -> Reply<pb::DiffResponse> {
        serve(&self.0, request, diff::diff).await
    }

    async fn stat(&self, request: Request<pb::StatRequest>) -> Reply<pb::StatResponse> {
        serve(&self.0, request, stat::stat).await
    }

    async fn list_changes(
        &self,
        request: Request<pb::ListChangesRequest>,
    ) -> Reply<pb::ListChangesResponse> {
        serve(&self.0, request, undo::list_changes).await
    }

    async fn create(&self, request: Request<pb::CreateRequest>) -> Reply<pb::CreateResponse> {
        serve(&self.0, request, entries::create).await
    }

    async fn edit(&self, request: Request<pb::EditRequest>) -> Reply<pb::EditResponse> {
        serve(&self.0, request, edit::edit).await
    }

    async fn substitute(
        &self,
        request: Request<pb::SubstituteRequest>,
    ) -> Reply<pb::SubstituteResponse> {
        serve(&self.0, request, substitute::substitute).await
    }

    async fn patch(&self, request: Request<pb::PatchRequest>) -> Reply<pb::PatchResponse> {
        serve(&self.0, request, patch::patch).await
    }

    async fn remove(&self, request: Request<pb::RemoveRequest>) -> Reply<pb::RemoveResponse> {
        serve(&self.0, request, entries::remove).await
    }

    async fn r#move(&self, request: Request<pb::MoveRequest>) -> Reply<pb::MoveResponse> {
        serve(&self.0, request, entries::rename).await
    }

    async fn undo(&self, request: Request<pb::UndoRequest>) -> Reply<pb::UndoResponse> {
        serve(&self.0, request, undo::undo).await
    }
}
