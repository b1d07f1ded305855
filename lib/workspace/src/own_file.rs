/// One of Devkit's own files, which no path can name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OwnFile {
    /// `.nixdevkit/config.ini`.
    Config,
    /// `.nixdevkit/tasks.txt`.
    Tasks,
}

impl OwnFile {
    pub(crate) fn path(self) -> &'static str {
        match self {
            Self::Config => ".nixdevkit/config.ini",
            Self::Tasks => ".nixdevkit/tasks.txt",
        }
    }
}
