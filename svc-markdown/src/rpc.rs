//! Each RPC, handed to its operation off the async threads.

use std::sync::Arc;

use devkit_proto::markdown::v1 as pb;
use devkit_proto::markdown::v1::markdown_service_server::MarkdownService;
use devkit_workspace::Root;
use tonic::{Request, Response, Status};

use crate::library::{Call, Library};

pub(crate) struct Markdown {
    root: Root,
    library: Arc<Library>,
}

impl Markdown {
    pub(crate) fn new(root: Root, library: Library) -> Self {
        Self { root, library: Arc::new(library) }
    }
}

macro_rules! rpcs {
    ($($name:ident($request:ident) -> $response:ident;)*) => {
        #[tonic::async_trait]
        impl MarkdownService for Markdown {
            $(async fn $name(&self, request: Request<pb::$request>) -> Result<Response<pb::$response>, Status> {
                let library = Arc::clone(&self.library);
                self.root.serve(request, move |workspace, request| Call::new(workspace, &library).$name(request)).await
            })*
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
    find(FindRequest) -> FindResponse;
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
