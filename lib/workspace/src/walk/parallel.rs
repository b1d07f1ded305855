use std::ops::ControlFlow;

use rayon::iter::{IndexedParallelIterator, IntoParallelIterator, ParallelIterator};

/// Batches start small, so that little is wasted if the first few results are enough.
const BATCH_SIZES: std::ops::RangeInclusive<usize> = 8..=256;
/// Large files tend to be neighbours. In longer runs one thread would get them all while the others
/// wait.
const RUN: usize = 4;

/// Does `work` on the items in parallel, and hands the results to `take` in the items' order until
/// it breaks. At most 256 results are held at a time.
pub fn in_order<I: Iterator<Item: Send> + Send, T: Send, B>(
    items: &mut I,
    work: impl Fn(I::Item) -> T + Sync,
    mut take: impl FnMut(T) -> ControlFlow<B>,
) -> ControlFlow<B> {
    let mut size = *BATCH_SIZES.start();
    let mut batch: Vec<_> = items.take(size).collect();
    if batch.len() < 2 {
        return batch.into_iter().map(work).try_for_each(take);
    }
    let trace = opentelemetry::Context::current();
    while !batch.is_empty() {
        size = (size * 2).min(*BATCH_SIZES.end());
        let results: Vec<T>;
        (batch, results) = rayon::join(
            || items.take(size).collect(),
            || {
                batch
                    .into_par_iter()
                    .with_max_len(RUN)
                    .map_init(|| trace.clone().attach(), |_, item| work(item))
                    .collect()
            },
        );
        results.into_iter().try_for_each(&mut take)?;
    }
    ControlFlow::Continue(())
}
