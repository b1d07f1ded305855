//! The size limit of a reply. A service counts its payload, and its caller has said what rendering
//! adds to that.

use devkit_proto::service::v1::Framing;

/// However much framing takes, this much is left.
const MIN_BYTES: usize = 256;
/// Items on lines of their own, and entries with a comma and a space between them.
const PLAIN: Framing = Framing {
    reply_bytes: 0,
    item_bytes: 1,
    entry_bytes: 2,
    json: false,
};

/// The room that is left in a reply.
#[derive(Clone, Copy, Debug)]
pub struct Budget {
    left: usize,
    framing: Framing,
    has_item: bool,
}

impl Budget {
    /// For a reply of `limit` bytes.
    pub fn new(limit: usize, framing: Option<Framing>) -> Self {
        let framing = framing.unwrap_or(PLAIN);
        Self {
            left: limit
                .saturating_sub(framing.reply_bytes as usize)
                .max(MIN_BYTES),
            framing,
            has_item: false,
        }
    }

    /// A budget of so many bytes that counts as this one does.
    pub fn of(self, bytes: usize) -> Self {
        Self {
            left: bytes,
            has_item: false,
            ..self
        }
    }

    /// A budget of so many bytes for plain lines, whatever this one's framing is.
    pub fn plain(bytes: usize) -> Self {
        Self {
            left: bytes,
            framing: PLAIN,
            has_item: false,
        }
    }

    /// Moves up to `bytes` to a budget of their own.
    pub fn split_off(&mut self, bytes: usize) -> Self {
        let share = bytes.min(self.left);
        self.left -= share;
        self.of(share)
    }

    /// How many bytes are left.
    pub fn left(self) -> usize {
        self.left
    }

    /// What a text takes once it is rendered.
    pub fn cost(self, text: &str) -> usize {
        if self.framing.json {
            text.bytes().map(escaped_len).sum()
        } else {
            text.len()
        }
    }

    /// What a text takes as an entry of a list.
    pub fn entry_cost(self, text: &str) -> usize {
        self.cost(text) + self.framing.entry_bytes as usize
    }

    /// What an item of the main list takes, given the cost of its texts.
    pub fn item_cost(self, payload: usize) -> usize {
        payload + self.framing.item_bytes as usize
    }

    /// Spends `bytes`, if there are that many.
    pub fn take(&mut self, bytes: usize) -> bool {
        let fits = bytes <= self.left;
        if fits {
            self.left -= bytes;
        }
        fits
    }

    /// Spends the room for an item, if there is any. There always is for the first, so that a
    /// caller who continues a list gets ahead.
    pub fn admit(&mut self, payload: usize) -> bool {
        let cost = self.item_cost(payload);
        let is_admitted = cost <= self.left || !self.has_item;
        if is_admitted {
            self.left = self.left.saturating_sub(cost);
            self.has_item = true;
        }
        is_admitted
    }

    /// The items after `offset` that fit, and the offset of the next one if there are more.
    pub fn page<T>(
        mut self,
        items: impl IntoIterator<Item = T>,
        offset: u64,
        payload: impl Fn(&T) -> usize,
    ) -> (Vec<T>, Option<u64>) {
        let mut page = Vec::new();
        for item in items
            .into_iter()
            .skip(offset.try_into().unwrap_or(usize::MAX))
        {
            if !self.admit(payload(&item)) {
                let next = offset + page.len() as u64;
                return (page, Some(next));
            }
            page.push(item);
        }
        (page, None)
    }

    /// The first of some things that fit in a quarter of what is left, and how many do not.
    pub fn list<T>(
        &mut self,
        things: impl IntoIterator<Item = T>,
        cost: impl Fn(Self, &T) -> usize,
    ) -> (Vec<T>, u32) {
        let mut share = self.split_off(self.left / 4);
        let mut things = things.into_iter().peekable();
        let listed =
            std::iter::from_fn(|| things.next_if(|thing| share.take(cost(share, thing)))).collect();
        self.left += share.left;
        (listed, things.count().try_into().unwrap_or(u32::MAX))
    }

    /// [`Budget::list`] for texts.
    pub fn texts(&mut self, texts: impl IntoIterator<Item: AsRef<str>>) -> (Vec<String>, u32) {
        let (listed, omitted) = self.list(texts, |budget, text| budget.entry_cost(text.as_ref()));
        (
            listed.iter().map(|text| text.as_ref().to_owned()).collect(),
            omitted,
        )
    }

    /// As much of a name as fits in a quarter of what is left.
    pub fn label(&mut self, text: &str) -> String {
        let kept = self.of(self.left / 4).start_of(text);
        self.left -= self.cost(kept);
        if kept.len() < text.len() {
            format!("{kept}…")
        } else {
            kept.to_owned()
        }
    }

    /// The longest start of a text that fits.
    pub fn start_of(self, text: &str) -> &str {
        &text[..text.floor_char_boundary(self.fitting(text.bytes()))]
    }

    /// The longest end of a text that fits.
    pub fn end_of(self, text: &str) -> &str {
        &text[text.ceil_char_boundary(text.len() - self.fitting(text.bytes().rev()))..]
    }

    fn fitting(mut self, bytes: impl Iterator<Item = u8>) -> usize {
        bytes
            .take_while(|&byte| {
                self.take(if self.framing.json {
                    escaped_len(byte)
                } else {
                    1
                })
            })
            .count()
    }
}

fn escaped_len(byte: u8) -> usize {
    match byte {
        b'"' | b'\\' | b'\n' | b'\r' | b'\t' => 2,
        ..b' ' => 6,
        _ => 1,
    }
}
