use tonic::Status;

use crate::access::{Access, Denial};
use crate::grpc::Grpc;
use crate::peer::Peer;

pub(crate) fn layer(inner: Grpc, access: Access) -> Grpc {
    inner.behind(move |request| {
        let peer = request.extensions().get::<Option<Peer>>();
        access
            .check(request.headers(), peer.and_then(Option::as_ref))
            .map_err(refusal)
    })
}

fn refusal(denial: Denial) -> Status {
    match denial {
        Denial::NoToken => {
            Status::unauthenticated("send this service's token as `authorization: Bearer TOKEN`")
        }
        Denial::OtherUser => Status::permission_denied(
            "without a token, only the service's own user and root may call it",
        ),
    }
}
