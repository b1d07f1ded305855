/// How a client is connected.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Transport {
    Stdio,
    Sse,
    Sessionless,
}
