//! Finding the spans of a buffer that changed. Arrays, blocks, batches and `Mirror` all upload by these.

use std::ops::Range;

/// Spans of a buffer, in order and apart from each other.
#[derive(Clone, Debug, Default)]
pub(crate) struct Spans {
    spans: Vec<Range<usize>>,
    /// Spans with at most this many elements between them are joined, since a second upload would cost more than those.
    gap: usize,
}

impl Spans {
    /// No spans yet. The default has a gap of zero, and so joins only spans that touch.
    pub fn with_gap(gap: usize) -> Self {
        Self { spans: Vec::new(), gap }
    }

    /// Adds a span that starts no earlier than the last one.
    #[inline]
    pub fn push(&mut self, span: Range<usize>) {
        let was_joined = self.spans.last_mut().is_some_and(|last| join(last, &span, self.gap));
        if !was_joined {
            self.spans.push(span);
        }
    }

    /// Adds spans that may lie anywhere, in any order.
    pub fn extend(&mut self, spans: impl IntoIterator<Item = Range<usize>>) {
        self.spans.extend(spans);
        self.spans.sort_unstable_by_key(|span| span.start);
        self.spans.dedup_by(|next, last| join(last, next, self.gap));
    }

    /// Replaces the spans by those in which `new` differs from `old`. If the lengths differ, that is all of `new`.
    pub fn compare<T: Eq>(&mut self, old: &[T], new: &[T]) {
        self.clear();
        let Some(changed) = changed_span(old, new) else { return };
        for index in changed {
            if old.len() != new.len() || old[index] != new[index] {
                self.push(index..index + 1);
            }
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = Range<usize>> {
        self.spans.iter().cloned()
    }

    pub fn clear(&mut self) {
        self.spans.clear();
    }
}

/// Lengthens `last` to cover `next` if at most `gap` elements lie between them, and returns whether it did.
#[inline]
fn join(last: &mut Range<usize>, next: &Range<usize>, gap: usize) -> bool {
    let is_near = next.start <= last.end.saturating_add(gap);
    if is_near {
        last.end = last.end.max(next.end);
    }
    is_near
}

/// Makes `copy` equal to `new`, and returns the one span that covers every change.
pub(crate) fn update_copy<T: Copy + Eq>(copy: &mut Vec<T>, new: &[T]) -> Option<Range<usize>> {
    let changed = changed_span(copy, new)?;
    if copy.len() == new.len() {
        copy[changed.clone()].copy_from_slice(&new[changed.clone()]);
    } else {
        new.clone_into(copy);
    }
    Some(changed)
}

/// The span from the first difference to the last. If the lengths differ, it is all of `new`.
///
/// It searches from both ends, so when everything has changed, it reads almost nothing.
fn changed_span<T: Eq>(old: &[T], new: &[T]) -> Option<Range<usize>> {
    if old.len() != new.len() {
        return Some(0..new.len());
    }
    // Whole chunks are compared first, since that compiles to `memcmp`.
    const CHUNK: usize = 64;
    let equal_at_front = CHUNK * old.chunks(CHUNK).zip(new.chunks(CHUNK)).position(|(old, new)| old != new)?;
    let equal_at_back = CHUNK * old.rchunks(CHUNK).zip(new.rchunks(CHUNK)).position(|(old, new)| old != new)?;
    let differs = |&index: &usize| old[index] != new[index];
    let first = (equal_at_front..new.len()).find(differs)?;
    let last = (0..new.len() - equal_at_back).rfind(differs)?;
    Some(first..last + 1)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_copys_span_runs_exactly_from_the_first_change_to_the_last() {
        const LENGTH: usize = 150;
        for last in 0..LENGTH {
            for first in 0..=last {
                let mut copy = vec![0u32; LENGTH];
                let mut new = [0; LENGTH];
                new[first] = 1;
                new[last] = 2;
                assert_eq!(update_copy(&mut copy, &new), Some(first..last + 1));
                assert_eq!(update_copy(&mut copy, &new), None);
            }
        }
    }

    #[test]
    fn changes_are_joined_across_a_gap_and_no_further() {
        let mut spans = Spans::with_gap(2);
        spans.compare(&[0; 10], &[0, 1, 0, 0, 1, 0, 0, 0, 1, 0]);
        assert_eq!(Vec::from_iter(spans.iter()), [1..5, 8..9]);
        spans.compare(&[0; 2], &[0; 9]);
        assert!(spans.iter().eq(Some(0..9)));
    }

    #[test]
    fn spans_in_any_order_are_sorted_and_joined_where_they_touch() {
        let mut spans = Spans::default();
        spans.extend([8..12, 20..usize::MAX]);
        spans.extend([30..34, 0..4, 9..10, 12..16]);
        assert_eq!(Vec::from_iter(spans.iter()), [0..4, 8..16, 20..usize::MAX]);
    }
}
