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
use tonic::{Request, Response, Status};

pub(crate) use self::patch::{Misfit, SyntaxError};

type Reply<T> = Result<Response<T>, Status>;

pub(crate) struct Files(pub(crate) Root);

#[tonic::async_trait]
impl FileService for Files {
    async fn list(&self, request: Request<pb::ListRequest>) -> Reply<pb::ListResponse> {
        self.0.serve(request, browse::list).await
    }

    async fn find(&self, request: Request<pb::FindRequest>) -> Reply<pb::FindResponse> {
        self.0.serve(request, browse::find).await
    }

    async fn read(&self, request: Request<pb::ReadRequest>) -> Reply<pb::ReadResponse> {
        self.0.serve(request, read::read).await
    }

    async fn grep(&self, request: Request<pb::GrepRequest>) -> Reply<pb::GrepResponse> {
        self.0.serve(request, grep::grep).await
    }

    async fn diff(&self, request: Request<pb::DiffRequest>) -> Reply<pb::DiffResponse> {
        self.0.serve(request, diff::diff).await
    }

    async fn stat(&self, request: Request<pb::StatRequest>) -> Reply<pb::StatResponse> {
        self.0.serve(request, stat::stat).await
    }

    async fn list_changes(&self, request: Request<pb::ListChangesRequest>) -> Reply<pb::ListChangesResponse> {
        self.0.serve(request, undo::list_changes).await
    }

    async fn create(&self, request: Request<pb::CreateRequest>) -> Reply<pb::CreateResponse> {
        self.0.serve(request, entries::create).await
    }

    async fn edit(&self, request: Request<pb::EditRequest>) -> Reply<pb::EditResponse> {
        self.0.serve(request, edit::edit).await
    }

    async fn substitute(&self, request: Request<pb::SubstituteRequest>) -> Reply<pb::SubstituteResponse> {
        self.0.serve(request, substitute::substitute).await
    }

    async fn patch(&self, request: Request<pb::PatchRequest>) -> Reply<pb::PatchResponse> {
        self.0.serve(request, patch::patch).await
    }

    async fn remove(&self, request: Request<pb::RemoveRequest>) -> Reply<pb::RemoveResponse> {
        self.0.serve(request, entries::remove).await
    }

    async fn r#move(&self, request: Request<pb::MoveRequest>) -> Reply<pb::MoveResponse> {
        self.0.serve(request, entries::rename).await
    }

    async fn undo(&self, request: Request<pb::UndoRequest>) -> Reply<pb::UndoResponse> {
        self.0.serve(request, undo::undo).await
    }
}
