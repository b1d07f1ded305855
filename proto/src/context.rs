//! A [`CallContext`] travels as gRPC metadata.

use prost::Message;
use tonic::Status;
use tonic::metadata::{MetadataMap, MetadataValue};

use crate::service::v1::{CallContext, Reason};

const KEY: &str = "devkit-context-bin";

impl CallContext {
    /// The context of a request. One that cannot be read is an error, since it may have narrowed
    /// the grants.
    pub fn of(metadata: &MetadataMap) -> Result<Self, Status> {
        let Some(value) = metadata.get_bin(KEY) else {
            return Ok(Self::default());
        };
        let decoded = value
            .to_bytes()
            .ok()
            .and_then(|bytes| Self::decode(bytes).ok());
        decoded.ok_or_else(|| {
            Reason::InvalidInput.status(format!("{KEY} is no CallContext in base64"))
        })
    }

    /// Adds it to a request.
    pub fn attach(&self, metadata: &mut MetadataMap) {
        metadata.insert_bin(KEY, MetadataValue::from_bytes(&self.encode_to_vec()));
    }
}
