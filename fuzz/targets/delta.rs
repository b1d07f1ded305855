//! The input is three versions of a file, with `|` between them. The first is also read as a stored
//! delta.

#![no_main]

use std::time::{Duration, Instant};

use devkit_text::delta::{Delta, merge};

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let mut parts = input.splitn(3, |byte| *byte == b'|');
    let [old, new, current] = [(); 3].map(|()| parts.next().unwrap_or_default());
    let deadline = Instant::now() + Duration::from_secs(10);

    let delta = Delta::between(old, new, deadline);
    assert_eq!(Delta::decode(&delta.encode()).as_ref(), Some(&delta));
    assert_eq!(delta.revert(new).as_deref(), Some(old));
    assert!(merge(new, old, new, deadline).is_none_or(|merged| merged == old));
    merge(new, old, current, deadline);
    for delta in Delta::decode(old).into_iter().chain([delta]) {
        delta.revert(current);
        delta.revert_by_context(current);
    }
});
