use std::ops::Range;

/// One edit: a range of a text and what takes its place. In a list, splices are in order and do not
/// overlap.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Splice {
    /// The offsets to replace.
    pub range: Range<usize>,
    /// The new text, with LF line ends.
    pub text: String,
}

impl Splice {
    /// Makes a splice.
    pub fn new(range: Range<usize>, text: impl Into<String>) -> Self {
        Self {
            range,
            text: text.into(),
        }
    }

    /// Applies splices to a string.
    pub fn apply(source: &str, splices: &[Self]) -> String {
        let added: usize = splices.iter().map(|splice| splice.text.len()).sum();
        let mut result = String::with_capacity(source.len() + added);
        let mut done = 0;
        for splice in splices {
            result.extend([&source[done..splice.range.start], &splice.text]);
            done = splice.range.end;
        }
        result + &source[done..]
    }
}
