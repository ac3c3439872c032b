//! Grows trees on one set of training rows, for any subset of the columns.
//!
//! A column's best split at a node depends only on the cases there. So the trees for all subsets
//! are paths through one trie of nodes, which is built as it is needed.

mod partial;

use std::ops::Range;

use foldhash::HashMap;

use super::case::Case;
use super::encoded::Encoded;
use super::partition::Fork;
use super::prune::{Pruner, SubtreeId};
use super::split::{Split, SplitFinder};
use super::tree::{self, Branching};
use super::{Options, TOLERANCE};

pub(super) struct Grower<'a, C: Case> {
    table: &'a Encoded<'a>,
    training_rows: usize,
    /// For each column, whether a training row has each level. Empty until a test needs it.
    trained_levels: Vec<Vec<bool>>,
    finder: SplitFinder<'a, C>,
    pruner: Pruner<'a, C>,
    nodes: Vec<Node>,
    /// A run for each node that may split, with an index into `candidates` for each column.
    slots: Vec<u32>,
    candidates: Vec<Candidate>,
    /// What pruning made of a candidate with given children.
    joined: HashMap<u128, SubtreeId>,
    /// A stack of the columns in the running, with their candidates, at each node of a path.
    contenders: Vec<(u32, u32)>,
}

#[derive(Clone, Copy)]
struct Node {
    first_case: usize,
    cases: u32,
    leaf: SubtreeId,
    /// `NONE` if the node is a leaf whatever the columns, and `UNTRIED` until it has slots.
    first_slot: u32,
    training_errors: f64,
}

#[derive(Clone, Copy)]
struct Candidate {
    split: Split,
    /// `NONE` until some tree takes this split; `threshold` is set then too.
    first_child: u32,
    threshold: u32,
}

/// What holds for the whole of one tree.
#[derive(Clone, Copy)]
struct Growth {
    all_many_valued: bool,
    /// Nodes with at most this many training errors are taken as leaves without a look.
    hopeless_errors: f64,
}

const NONE: u32 = u32::MAX;
const UNTRIED: u32 = u32::MAX - 1;
/// A subtree must save this many training errors, and a test's gain may be this far below the mean.
const MARGIN: f64 = 1e-3;

impl<'a, C: Case> Grower<'a, C> {
    pub fn new(table: &'a Encoded<'a>, rows: impl Iterator<Item = usize>) -> Self {
        let weights = &table.data.weights;
        let mut pruner = Pruner::new(table);
        let cases = rows.filter(|&row| weights[row] > 0.0).map(|row| C::new(row, weights[row]));
        pruner.lists.cases.extend(cases);
        Self {
            table,
            training_rows: pruner.lists.cases.len(),
            trained_levels: vec![Vec::new(); table.columns.len()],
            finder: SplitFinder::new(table),
            pruner,
            nodes: Vec::new(),
            slots: Vec::new(),
            candidates: Vec::new(),
            joined: HashMap::default(),
            contenders: Vec::new(),
        }
    }

    /// Sets aside room in each store, which costs nothing until it is used. A store that has to
    /// move as it grows touches twice the memory, and page faults are much of a small search's time.
    pub fn reserve(&mut self, bytes: usize) {
        self.pruner.reserve(bytes);
        self.nodes.reserve(bytes / size_of::<Node>());
        self.slots.reserve(bytes / size_of::<u32>());
        self.candidates.reserve(bytes / size_of::<Candidate>());
    }

    /// The pruned tree on some columns, given in ascending order.
    pub fn grow(&mut self, columns: &[usize]) -> SubtreeId {
        let all_many_valued = self.start(columns);
        // At the default settings, a leaf with one error is estimated at under 2.6 errors and any
        // split of its cases at 2.75 or more. Pruning would undo whatever grew there.
        let hopeless_errors = f64::from(C::WHOLE && self.table.options == Options::default());
        self.grow_from(0, 0, Growth { all_many_valued, hopeless_errors }).0
    }

    /// The class for a row of a table with no missing values.
    #[inline]
    pub fn classify(&self, root: SubtreeId, row: usize) -> usize {
        let mut subtree = self.pruner.get(root);
        while let Some(fork) = subtree.fork {
            let column = &self.table.columns[fork.column as usize];
            let branch = fork.branch(column, column.cells[row] >> self.table.class_bits);
            let child = self.pruner.get(self.pruner.child(subtree, branch));
            if child.weight == 0.0 {
                break;
            }
            subtree = child;
        }
        subtree.class as usize
    }

    /// A tree's nodes, breadth first, with thresholds as the table's own values.
    pub fn export(&self, root: SubtreeId) -> Vec<tree::Node> {
        let (mut queue, mut nodes) = (vec![root], Vec::new());
        while let Some(&id) = queue.get(nodes.len()) {
            let subtree = self.pruner.get(id);
            let branching = subtree.fork.map(|fork| {
                let column = &self.table.columns[fork.column as usize];
                let children = queue.len()..queue.len() + column.branches();
                queue.extend((0..children.len()).map(|branch| self.pruner.child(subtree, branch)));
                let threshold = column.threshold_value(fork.threshold);
                Branching { column: fork.column as usize, threshold, children }
            });
            let class_weights = self.pruner.class_weights(subtree).to_vec();
            nodes.push(tree::Node { class_weights, branching });
        }
        nodes
    }

    /// Frees all nodes and trees if they take more than `limit` bytes.
    pub fn trim(&mut self, limit: usize) {
        let bytes = self.pruner.bytes()
            + size_of_val(&self.nodes[..])
            + size_of_val(&self.slots[..])
            + size_of_val(&self.candidates[..])
            + 2 * self.joined.len() * size_of::<(u128, SubtreeId)>();
        if bytes > limit {
            self.pruner.clear(self.training_rows);
            self.nodes = Vec::new();
            self.slots = Vec::new();
            self.candidates = Vec::new();
            self.joined = HashMap::default();
        }
    }

    /// Readies the root for a tree on some columns, and says whether all of them are many-valued.
    #[inline]
    fn start(&mut self, columns: &[usize]) -> bool {
        if self.nodes.is_empty() {
            self.add_node(0..self.training_rows);
        }
        self.contenders.clear();
        self.contenders.extend(columns.iter().map(|&column| (column as u32, NONE)));
        columns.iter().all(|&column| self.is_many_valued(column))
    }

    /// The pruned subtree, and the training errors that it made before pruning. The columns in the
    /// running are those in `contenders` from `first` on.
    #[inline(always)]
    fn grow_from(&mut self, index: usize, first: usize, growth: Growth) -> (SubtreeId, f64) {
        let node = &self.nodes[index];
        if node.first_slot == NONE || node.training_errors <= growth.hopeless_errors {
            return (node.leaf, node.training_errors);
        }
        let inherited = self.contenders.len();
        let grown = self.split_at(index, first, growth);
        self.contenders.truncate(inherited);
        grown
    }

    fn split_at(&mut self, index: usize, first: usize, growth: Growth) -> (SubtreeId, f64) {
        let (node, own) = (self.nodes[index], self.contenders.len());
        let Some((column, chosen)) = self.branch_out(index, first, growth.all_many_valued) else {
            return (node.leaf, node.training_errors);
        };
        let Candidate { first_child, threshold, .. } = self.candidates[chosen as usize];
        let first_child = first_child as usize;

        let waiting = self.pruner.pending.len();
        let (mut errors, mut key) = (0.0, u128::from(chosen) + 1);
        for child in first_child..first_child + self.table.columns[column as usize].branches() {
            let (subtree, child_errors) = self.grow_from(child, own, growth);
            self.pruner.pending.push(subtree);
            errors += child_errors;
            key = extend_key(key, subtree);
        }
        let collapses = errors >= node.training_errors - MARGIN;
        let is_pruned = self.pruner.is_plainly_pruned(node.leaf, waiting);
        if collapses && !is_pruned && growth.hopeless_errors > 0.0 {
            // The collapse decides here, and a skipped node might have saved an error.
            self.pruner.pending.truncate(waiting);
            self.contenders.truncate(own);
            return self.split_at(index, first, Growth { hopeless_errors: 0.0, ..growth });
        }
        let known = if collapses || is_pruned { Some(&node.leaf) } else { self.joined.get(&key) };
        if let Some(&subtree) = known {
            self.pruner.pending.truncate(waiting);
            return (subtree, errors);
        }
        let start = if C::WHOLE { self.nodes[first_child].first_case } else { node.first_case };
        let list = start..start + node.cases as usize;
        let subtree = self.pruner.join(Fork { column, threshold }, node.leaf, list);
        self.joined.insert(key, subtree);
        (subtree, errors)
    }

    /// Chooses a node's column and candidate, and sees that the candidate has its children.
    #[inline(always)]
    fn branch_out(&mut self, index: usize, first: usize, all_many: bool) -> Option<(u32, u32)> {
        if self.nodes[index].first_slot == UNTRIED {
            self.nodes[index].first_slot = self.slots.len() as u32;
            self.slots.resize(self.slots.len() + self.table.columns.len(), UNTRIED);
        }
        let node = self.nodes[index];
        let (column, chosen) = self.choose(&node, first, all_many)?;
        if self.candidates[chosen as usize].first_child == NONE {
            self.expand(&node, column, chosen as usize);
        }
        Some((column, chosen))
    }

    /// The column and candidate with the best gain ratio, among those of at least average gain.
    /// It adds to `contenders` the columns that the node's children may use. A nominal column is
    /// out for good once it has been tested, or has no valid split.
    #[inline(always)]
    fn choose(&mut self, node: &Node, first: usize, all_many_valued: bool) -> Option<(u32, u32)> {
        let own = self.contenders.len();
        let (mut gains, mut counted) = (0.0, 0.0);
        for index in first..own {
            let column = self.contenders[index].0 as usize;
            let slot = node.first_slot as usize + column;
            if self.slots[slot] == UNTRIED {
                self.slots[slot] = self.try_column(node, column);
            }
            let candidate = self.slots[slot];
            if candidate != NONE || !self.table.columns[column].nominal {
                self.contenders.push((column as u32, candidate));
            }
            if candidate != NONE && (all_many_valued || !self.is_many_valued(column)) {
                gains += self.candidates[candidate as usize].split.gain;
                counted += 1.0;
            }
        }
        if counted == 0.0 {
            return None;
        }
        let least_gain = gains / counted - MARGIN;
        let (mut best, mut best_ratio) = (None, 0.0);
        for (index, &(_, candidate)) in self.contenders[own..].iter().enumerate() {
            // `NONE` is past the end.
            let Some(Candidate { split, .. }) = self.candidates.get(candidate as usize) else {
                continue;
            };
            if split.gain >= least_gain && split.gain_ratio > best_ratio + TOLERANCE {
                (best, best_ratio) = (Some(own + index), split.gain_ratio);
            }
        }
        let chosen = self.contenders[best?];
        if self.table.columns[chosen.0 as usize].nominal {
            self.contenders.remove(best?);
        }
        Some(chosen)
    }

    /// Such a column, an id for one, has a gain that would put the mean out of the others' reach.
    #[inline]
    fn is_many_valued(&self, column: usize) -> bool {
        let column = &self.table.columns[column];
        column.nominal && 10 * column.levels >= 3 * self.training_rows
    }

    #[inline(never)]
    fn try_column(&mut self, node: &Node, column: usize) -> u32 {
        let classes = self.pruner.class_weights(self.pruner.get(node.leaf));
        let cases = &self.pruner.lists.cases[node.list()];
        let Some(split) = self.finder.find(column, cases, classes) else { return NONE };
        self.candidates.push(Candidate { split, first_child: NONE, threshold: 0 });
        (self.candidates.len() - 1) as u32
    }

    #[inline(never)]
    fn expand(&mut self, node: &Node, column: u32, candidate: usize) {
        let split = self.candidates[candidate].split;
        let threshold = self.threshold(column as usize, &split);
        let first_child = self.nodes.len() as u32;
        self.candidates[candidate] = Candidate { split, first_child, threshold };
        let fork = Fork { column, threshold };
        let partition = self.pruner.lists.partition(self.table, fork, node.list());
        for branch in 0..self.table.columns[column as usize].branches() {
            self.add_node(self.pruner.lists.branch(partition, branch));
        }
        self.pruner.lists.keep(partition);
    }

    /// The level of the largest training value that is not above the middle of the cut.
    fn threshold(&mut self, index: usize, split: &Split) -> u32 {
        let column = &self.table.columns[index];
        if split.above <= split.below + 1 {
            return split.below;
        }
        let trained = &mut self.trained_levels[index];
        if trained.is_empty() {
            trained.resize(column.levels + 1, false);
            for case in &self.pruner.lists.cases[..self.training_rows] {
                trained[(column.cells[case.row()] >> self.table.class_bits) as usize] = true;
            }
        }
        let (below, above) = (split.below as usize, split.above as usize);
        let middle = column.values[below].midpoint(column.values[above]);
        let lower = column.values[below..above].partition_point(|&value| value <= middle);
        (below..below + lower).rfind(|&level| trained[level]).unwrap_or(below) as u32
    }

    fn add_node(&mut self, list: Range<usize>) {
        let leaf = self.pruner.leaf(list.clone());
        let subtree = self.pruner.get(leaf);
        let training_errors =
            subtree.weight - self.pruner.class_weights(subtree)[subtree.class as usize];
        let enough = subtree.weight > 2.0 * self.table.options.min_leaf - TOLERANCE;
        let first_slot = if enough && training_errors >= TOLERANCE { UNTRIED } else { NONE };
        let (first_case, cases) = (list.start, list.len() as u32);
        self.nodes.push(Node { first_case, cases, leaf, first_slot, training_errors });
    }
}

impl Node {
    #[inline]
    fn list(&self) -> Range<usize> {
        self.first_case..self.first_case + self.cases as usize
    }
}

/// A 128-bit polynomial hash of a list of ids, wide enough that two lists never meet in practice.
#[inline]
fn extend_key(key: u128, id: SubtreeId) -> u128 {
    key.wrapping_mul(0x2360_ed05_1fc6_5da4_4385_df64_9fcc_f645).wrapping_add(id.into())
}
