//! Each RPC, handed to its operation as a job that may block.

use std::sync::{Arc, Mutex};

use devkit_proto::markdown::v1 as pb;
use devkit_proto::markdown::v1::markdown_service_server::MarkdownService;
use devkit_workspace::Root;
use devkit_workspace_service::Documents;
use tonic::{Request, Response, Status};

use crate::documents::Call;
use crate::error::Error;
use crate::find::IndexCache;

pub(crate) struct Markdown {
    root: Root,
    documents: Arc<Documents>,
    indexes: Arc<Mutex<IndexCache>>,
}

impl Markdown {
    pub(crate) fn new(root: Root, documents: Documents) -> Self {
        Self {
            root,
            documents: Arc::new(documents),
            indexes: Arc::default(),
        }
    }

    async fn serve<Q: Send + 'static, R: Send + 'static>(
        &self,
        request: Request<Q>,
        handler: impl FnOnce(Call<'_>, Q) -> Result<R, Error> + Send + 'static,
    ) -> Result<Response<R>, Status> {
        let documents = Arc::clone(&self.documents);
        devkit_workspace_service::serve(&self.root, request, move |call, request| {
            Call::run(call.workspace, call.budget, &documents, |call| {
                handler(call, request)
            })
        })
        .await
    }
}

macro_rules! rpcs {
    ($($name:ident($request:ident) -> $response:ident;)*) => {
        #[tonic::async_trait]
        impl MarkdownService for Markdown {
            $(async fn $name(&self, request: Request<pb::$request>) -> Result<Response<pb::$response>, Status> {
                self.serve(request, |call, request| call.$name(request)).await
            })*

            async fn find(&self, request: Request<pb::FindRequest>) -> Result<Response<pb::FindResponse>, Status> {
                let indexes = Arc::clone(&self.indexes);
                self.serve(request, move |call, request| call.find(&indexes, request)).await
            }
        }
    };
}

rpcs! {
    get_outline(GetOutlineRequest) -> GetOutlineResponse;
    get_section(GetSectionRequest) -> GetSectionResponse;
    get_lines(GetLinesRequest) -> GetLinesResponse;
    get_front_matter(GetFrontMatterRequest) -> GetFrontMatterResponse;
    search(SearchRequest) -> SearchResponse;
    get_file_info(GetFileInfoRequest) -> GetFileInfoResponse;
    list_files(ListFilesRequest) -> ListFilesResponse;
    list_links(ListLinksRequest) -> ListLinksResponse;
    upsert_section(UpsertSectionRequest) -> UpsertSectionResponse;
    append_to_section(AppendToSectionRequest) -> AppendToSectionResponse;
    insert_at_line(InsertAtLineRequest) -> InsertAtLineResponse;
    replace_text(ReplaceTextRequest) -> ReplaceTextResponse;
    set_front_matter(SetFrontMatterRequest) -> SetFrontMatterResponse;
    delete_section(DeleteSectionRequest) -> DeleteSectionResponse;
    rename_heading(RenameHeadingRequest) -> RenameHeadingResponse;
    move_section(MoveSectionRequest) -> MoveSectionResponse;
}
