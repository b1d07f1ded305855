/// The note on a file that can be read but not changed.
pub(super) const LOSSY: &str =
    "this text does not encode back to the file's bytes, so it cannot be changed; see --encoding";
