use std::path::PathBuf;

use devkit_proto::markdown::v1 as pb;
use devkit_proto::markdown::v1::markdown_service_client::MarkdownServiceClient;
use devkit_service::Grpc;
use devkit_workspace::{Root, Settings};
use proptest::test_runner::{Config, RngSeed};
use tokio::runtime::Runtime;
use tonic::{Response, Status};

pub(crate) type Client = MarkdownServiceClient<Grpc>;

/// The service, on a temporary root.
pub(crate) struct Library {
    folder: tempfile::TempDir,
    client: Client,
    runtime: Runtime,
}

impl Library {
    pub(crate) fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let service = devkit_markdown::service(
            &Root::open(Some(folder.path()), &Settings::default()).unwrap(),
        )
        .unwrap();
        let runtime = tokio::runtime::Builder::new_current_thread()
            .enable_all()
            .build()
            .unwrap();
        Self {
            folder,
            client: Client::new(service.embed()),
            runtime,
        }
    }

    pub(crate) fn path(&self, file: &str) -> PathBuf {
        self.folder.path().join(file)
    }

    pub(crate) fn write(&self, file: &str, content: impl AsRef<[u8]>) {
        std::fs::create_dir_all(self.path(file).parent().unwrap()).unwrap();
        std::fs::write(self.path(file), content).unwrap();
    }

    pub(crate) fn read(&self, file: &str) -> String {
        std::fs::read_to_string(self.path(file)).unwrap()
    }

    pub(crate) fn rpc<T>(
        &self,
        call: impl AsyncFnOnce(&mut Client) -> Result<Response<T>, Status>,
    ) -> Result<T, Status> {
        self.runtime
            .block_on(call(&mut self.client.clone()))
            .map(Response::into_inner)
    }
}

pub(crate) fn target(file: &str) -> Option<pb::Target> {
    Some(pb::Target {
        file: file.to_owned(),
        ..Default::default()
    })
}

/// The same cases on every run.
pub(crate) fn seeded(cases: u32) -> Config {
    Config {
        cases,
        rng_seed: RngSeed::Fixed(2026),
        failure_persistence: None,
        ..Config::default()
    }
}
