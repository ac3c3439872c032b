//! Pruning by pessimistic error, with subtree raising.

use std::ops::Range;

use statrs::distribution::{ContinuousCDF, Normal};

use super::case::Case;
use super::encoded::Encoded;
use super::partition::{CaseLists, Fork};
use super::{TOLERANCE, heaviest};

/// A pruned subtree. It never changes, so any number of trees can share it.
#[derive(Clone, Copy)]
pub(super) struct Subtree {
    /// None at a leaf.
    pub fork: Option<Fork>,
    pub class: u32,
    first_link: u32,
    first_class_weight: u32,
    pub weight: f64,
    estimated_errors: f64,
}

pub(super) type SubtreeId = u32;

/// Builds pruned subtrees from the leaves up, and owns them.
pub(super) struct Pruner<'a, C> {
    table: &'a Encoded<'a>,
    pub lists: CaseLists<C>,
    subtrees: Vec<Subtree>,
    links: Vec<SubtreeId>,
    class_weights: Vec<f64>,
    /// A stack of the children that wait to be joined.
    pub pending: Vec<SubtreeId>,
    scratch: Vec<f64>,
    /// Small leaves of whole cases, by their class counts packed into one number. They are shared.
    small_leaves: Vec<SubtreeId>,
}

/// The upper confidence limit of a leaf's errors.
pub(super) struct Pessimism {
    confidence: f64,
    deviations: f64,
    /// The estimates for small whole weights, which most leaves have.
    small: Vec<f64>,
}

/// A simpler tree wins unless it is estimated to make this many more errors.
const SLACK: f64 = 0.1 + TOLERANCE;

const SMALL_LEAF_BITS: usize = 12;
const NO_LEAF: SubtreeId = SubtreeId::MAX;

impl<'a, C: Case> Pruner<'a, C> {
    pub fn new(table: &'a Encoded<'a>) -> Self {
        Self {
            table,
            lists: CaseLists::default(),
            subtrees: Vec::new(),
            links: Vec::new(),
            class_weights: Vec::new(),
            pending: Vec::new(),
            small_leaves: vec![NO_LEAF; 1 << SMALL_LEAF_BITS],
            scratch: vec![0.0; table.num_classes()],
        }
    }

    #[inline]
    pub fn get(&self, id: SubtreeId) -> &Subtree {
        &self.subtrees[id as usize]
    }

    #[inline]
    pub fn child(&self, parent: &Subtree, branch: usize) -> SubtreeId {
        self.links[parent.first_link as usize + branch]
    }

    #[inline]
    pub fn class_weights(&self, subtree: &Subtree) -> &[f64] {
        &self.class_weights[subtree.first_class_weight as usize..][..self.scratch.len()]
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&self.lists.cases[..])
            + size_of_val(&self.subtrees[..])
            + size_of_val(&self.links[..])
            + size_of_val(&self.class_weights[..])
    }

    pub fn reserve(&mut self, bytes: usize) {
        self.lists.cases.reserve(bytes / size_of::<C>());
        self.subtrees.reserve(bytes / size_of::<Subtree>());
    }

    /// Frees every subtree, and all but the first `cases` cases.
    pub fn clear(&mut self, cases: usize) {
        self.lists.cases = self.lists.cases[..cases].to_vec();
        self.subtrees = Vec::new();
        self.links = Vec::new();
        self.small_leaves.fill(NO_LEAF);
        self.class_weights = Vec::new();
    }

    pub fn leaf(&mut self, list: Range<usize>) -> SubtreeId {
        let bits = SMALL_LEAF_BITS / self.scratch.len();
        if !C::WHOLE || list.len() >= 1 << bits {
            return self.new_leaf(list);
        }
        let labels = &self.table.data.labels;
        let cases = self.lists.cases[list.clone()].iter();
        let counts: usize = cases.map(|case| 1 << (bits * labels[case.row()])).sum();
        if self.small_leaves[counts] == NO_LEAF {
            self.small_leaves[counts] = self.new_leaf(list);
        }
        self.small_leaves[counts]
    }

    /// Takes a fork's children off `pending`, and returns the best of the fork over them, the
    /// leaf for the same cases, and the largest child in the fork's place. If the cases are whole,
    /// `list` must have them in the order of the branches.
    pub fn join(&mut self, fork: Fork, leaf: SubtreeId, list: Range<usize>) -> SubtreeId {
        let first = self.pending.len() - self.table.columns[fork.column as usize].branches();
        let as_tree = self.pending_errors(first);
        if self.table.options.prune {
            let as_leaf = self.get(leaf).estimated_errors;
            let (largest, before) = self.largest(&self.pending[first..]);
            let raised = match self.get(largest).fork {
                None => as_leaf,
                Some(_) => self.errors_if_raised(largest, before, list.clone(), as_tree),
            };
            if as_leaf < as_tree.min(raised) + SLACK {
                self.pending.truncate(first);
                return leaf;
            }
            if raised < as_tree + SLACK {
                self.pending.truncate(first);
                return self.refit(largest, list);
            }
        }
        let first_link = self.links.len() as u32;
        self.links.extend(self.pending.drain(first..));
        self.add(Subtree {
            fork: Some(fork),
            first_link,
            estimated_errors: as_tree,
            ..*self.get(leaf)
        })
    }

    /// Whether the children that are pending from `first` on are all leaves, and lose to `leaf`.
    #[inline]
    pub fn is_plainly_pruned(&self, leaf: SubtreeId, first: usize) -> bool {
        self.table.options.prune
            && self.pending[first..].iter().all(|&child| self.get(child).fork.is_none())
            && self.get(leaf).estimated_errors < self.pending_errors(first) + SLACK
    }

    fn new_leaf(&mut self, list: Range<usize>) -> SubtreeId {
        let first = self.class_weights.len();
        self.class_weights.resize(first + self.scratch.len(), 0.0);
        let weights = &mut self.class_weights[first..];
        self.lists.tally(&self.table.data.labels, list, weights);
        let leaf = Subtree {
            fork: None,
            class: heaviest(weights) as u32,
            first_link: 0,
            first_class_weight: first as u32,
            weight: weights.iter().sum(),
            estimated_errors: self.table.pessimism.errors::<C>(weights),
        };
        self.add(leaf)
    }

    fn pending_errors(&self, first: usize) -> f64 {
        self.pending[first..].iter().map(|&child| self.get(child).estimated_errors).sum()
    }

    fn add(&mut self, subtree: Subtree) -> SubtreeId {
        self.subtrees.push(subtree);
        (self.subtrees.len() - 1) as SubtreeId
    }

    /// The heaviest child (the last of equals), and the weight of the children before it.
    fn largest(&self, children: &[SubtreeId]) -> (SubtreeId, f64) {
        let (mut largest, mut most, mut passed) = ((children[0], 0.0), 0.0, 0.0);
        for &child in children {
            let weight = self.get(child).weight;
            if weight > most - TOLERANCE {
                (largest, most) = ((child, passed), weight);
            }
            passed += weight;
        }
        largest
    }

    /// The child's estimated errors if it took all its parent's cases, or some figure too high to
    /// matter once it is clear that raising loses.
    fn errors_if_raised(
        &mut self,
        child: SubtreeId,
        before: f64,
        list: Range<usize>,
        as_tree: f64,
    ) -> f64 {
        if !C::WHOLE {
            // Missing values are shared out afresh, so every case has to go down again.
            return self.errors_with(child, list, as_tree + SLACK);
        }
        // The child's own cases stay where they are, so only its siblings' have to go down.
        let Subtree { weight, estimated_errors, .. } = *self.get(child);
        let own_start = list.start + before as usize;
        let start = self.lists.cases.len();
        self.lists.cases.extend_from_within(list.start..own_start);
        self.lists.cases.extend_from_within(own_start + weight as usize..list.end);
        let allowance = as_tree + SLACK - estimated_errors;
        let added = self.errors_with(child, start..self.lists.cases.len(), allowance);
        self.lists.cases.truncate(start);
        estimated_errors + added
    }

    /// The errors that whole cases add to a subtree's estimate, or its estimate on weighted cases
    /// alone. More cases never lower an estimate, so this stops once it passes `allowance`.
    fn errors_with(&mut self, id: SubtreeId, list: Range<usize>, allowance: f64) -> f64 {
        if list.is_empty() {
            return 0.0;
        }
        let subtree = *self.get(id);
        let Some(fork) = subtree.fork else {
            let own = &self.class_weights[subtree.first_class_weight as usize..];
            for (weight, &own) in self.scratch.iter_mut().zip(own) {
                *weight = if C::WHOLE { own } else { 0.0 };
            }
            self.lists.tally(&self.table.data.labels, list, &mut self.scratch);
            let counted = if C::WHOLE { subtree.estimated_errors } else { 0.0 };
            return self.table.pessimism.errors::<C>(&self.scratch) - counted;
        };
        let partition = self.lists.partition(self.table, fork, list);
        let mut errors = 0.0;
        for branch in 0..self.table.columns[fork.column as usize].branches() {
            let list = self.lists.branch(partition, branch);
            errors += self.errors_with(self.child(&subtree, branch), list, allowance - errors);
            if errors > allowance + TOLERANCE {
                break;
            }
        }
        self.lists.discard(partition);
        errors
    }

    /// A subtree's tests on a list that holds its own cases and more, pruned again.
    fn refit(&mut self, id: SubtreeId, list: Range<usize>) -> SubtreeId {
        let subtree = *self.get(id);
        if C::WHOLE && subtree.weight as usize == list.len() {
            return id;
        }
        let leaf = self.leaf(list.clone());
        let Some(fork) = subtree.fork else { return leaf };
        let start = self.lists.cases.len();
        let partition = self.lists.partition(self.table, fork, list.clone());
        for branch in 0..self.table.columns[fork.column as usize].branches() {
            let list = self.lists.branch(partition, branch);
            let child = self.refit(self.child(&subtree, branch), list);
            self.pending.push(child);
        }
        let joined = self.join(fork, leaf, if C::WHOLE { start..start + list.len() } else { list });
        self.lists.discard(partition);
        joined
    }
}

impl Pessimism {
    const SMALL: usize = 32;

    pub fn new(confidence: f64) -> Self {
        let deviations = Normal::standard().inverse_cdf(1.0 - confidence);
        let mut pessimism = Self { confidence, deviations, small: Vec::new() };
        let pairs = (0..Self::SMALL).flat_map(|n| (0..=n).map(move |errors| (n, errors)));
        pessimism.small = pairs.map(|(n, e)| pessimism.upper_limit(n as f64, e as f64)).collect();
        pessimism
    }

    #[inline]
    fn errors<C: Case>(&self, class_weights: &[f64]) -> f64 {
        let (mut weight, mut most) = (0.0, 0.0);
        for &class_weight in class_weights {
            weight += class_weight;
            most = if class_weight > most { class_weight } else { most };
        }
        let whole = weight as u32 as usize;
        if C::WHOLE && whole < Self::SMALL {
            return self.small[whole * (whole + 1) / 2 + (weight - most) as u32 as usize];
        }
        self.upper_limit(weight, weight - most)
    }

    fn upper_limit(&self, weight: f64, errors: f64) -> f64 {
        if weight < TOLERANCE {
            return 0.0;
        }
        if errors < 1.0 {
            // The binomial limit is exact with no errors. Interpolate from there to one error.
            let at_none = weight * (1.0 - self.confidence.powf(1.0 / weight));
            let added_at_one = self.upper_limit(weight, 1.0) - 1.0;
            return errors + at_none + errors * (added_at_one - at_none);
        }
        if errors + 0.5 >= weight {
            return weight.max(errors);
        }
        // Wilson's limit, with a continuity correction.
        let (errors, square) = (errors + 0.5, self.deviations * self.deviations);
        let spread = self.deviations * (errors * (1.0 - errors / weight) + square / 4.0).sqrt();
        weight * (errors + square / 2.0 + spread) / (weight + square)
    }
}
