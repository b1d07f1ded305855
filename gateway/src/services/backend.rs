/// One of the service programs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Backend {
    Markdown,
    Files,
    Web,
}

impl Backend {
    pub(crate) const ALL: [Self; 3] = [Self::Markdown, Self::Files, Self::Web];

    /// Its health is asked for by this name, so that a URL which leads to another service does not
    /// count as up.
    pub(super) fn grpc_name(self) -> &'static str {
        match self {
            Self::Markdown => devkit_proto::markdown::v1::markdown_service_server::SERVICE_NAME,
            Self::Files => devkit_proto::files::v1::file_service_server::SERVICE_NAME,
            Self::Web => devkit_proto::web::v1::web_service_server::SERVICE_NAME,
        }
    }

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Markdown => "markdown",
            Self::Files => "files",
            Self::Web => "web",
        }
    }
}
