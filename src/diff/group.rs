//! Sorts changes into groups, each of which one change can stand for.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashMap};

use super::edits::{ByEdit, Edit, EditSet};

/// The distinct edits of one snapshot, each list sorted.
#[derive(Clone, Debug, Default)]
pub struct Profile {
    pub edits: Vec<Edit>,
    /// Those that a prompt for it shows whole.
    pub shown: Vec<Edit>,
}

#[derive(Clone, Debug)]
pub struct Group {
    pub representative: usize,
    /// In ascending order, the representative among them.
    pub members: Vec<usize>,
}

/// Changes that have the same edits left to approve.
struct Class {
    edits: Vec<Edit>,
    shown: Vec<Edit>,
    members: Vec<usize>,
    /// The classes made only of edits that this one shows, and itself.
    covers: Vec<usize>,
    is_taken: bool,
}

/// Groups the profiles at `indices`, biggest group first. Each member's edits are all either in
/// `approved` or shown by its representative.
pub fn partition(profiles: &[Profile], indices: &[usize], approved: &EditSet) -> Vec<Group> {
    let mut classes = classes(profiles, indices, approved);
    link_covers(&mut classes);
    let size = |classes: &[Class], index: usize| -> usize {
        classes[index]
            .covers
            .iter()
            .map(|&it| &classes[it])
            .filter(|it| !it.is_taken)
            .map(|it| it.members.len())
            .sum()
    };
    let mut heap: BinaryHeap<_> =
        (0..classes.len()).map(|index| (size(&classes, index), Reverse(index))).collect();
    let mut groups = Vec::new();
    while let Some((known_size, Reverse(index))) = heap.pop() {
        if classes[index].is_taken {
            continue;
        }
        // Groups only shrink. So if the size at the top of the heap is still right, that group is the biggest.
        let current_size = size(&classes, index);
        if current_size < known_size {
            heap.push((current_size, Reverse(index)));
            continue;
        }
        let plainer = classes[index]
            .covers
            .iter()
            .copied()
            .filter(|&it| it != index && !classes[it].is_taken);
        let rival = plainer.map(|it| (size(&classes, it), Reverse(it))).max();
        let chosen = match rival {
            Some((rival_size, Reverse(rival))) if is_outlier(current_size, rival_size) => {
                heap.push((current_size, Reverse(index)));
                rival
            }
            _ => index,
        };
        let mut members = Vec::new();
        for covered in classes[chosen].covers.clone() {
            if !std::mem::replace(&mut classes[covered].is_taken, true) {
                members.extend(&classes[covered].members);
            }
        }
        members.sort_unstable();
        groups.push(Group { representative: classes[chosen].members[0], members });
    }
    groups.sort_by_key(|group| Reverse(group.members.len()));
    groups
}

/// A snapshot with one edit more than hundreds of others could stand for them all. But that edit is
/// the one most likely to be a regression, and it must not ride on their approval.
fn is_outlier(size: usize, plainer_size: usize) -> bool {
    plainer_size >= 2 && (size - plainer_size == 1 || (size - plainer_size) * 20 <= size)
}

fn classes(profiles: &[Profile], indices: &[usize], approved: &EditSet) -> Vec<Class> {
    let left = |edits: &[Edit]| -> Vec<Edit> {
        edits.iter().copied().filter(|edit| !approved.contains(edit)).collect()
    };
    let (mut classes, mut by_edits) =
        (Vec::<Class>::new(), HashMap::<Vec<Edit>, usize, ByEdit>::default());
    for &index in indices {
        let (edits, shown) = (left(&profiles[index].edits), left(&profiles[index].shown));
        // A change that cannot be shown whole does not stand for another, even one with the same edits.
        let class = if edits == shown {
            *by_edits.entry(edits.clone()).or_insert(classes.len())
        } else {
            classes.len()
        };
        if class == classes.len() {
            classes.push(Class {
                edits,
                shown,
                members: Vec::new(),
                covers: vec![class],
                is_taken: false,
            });
        }
        classes[class].members.push(index);
    }
    classes
}

fn link_covers(classes: &mut [Class]) {
    let mut showers = HashMap::<Edit, Vec<usize>, ByEdit>::default();
    for (index, class) in classes.iter().enumerate() {
        class.shown.iter().for_each(|&edit| showers.entry(edit).or_default().push(index));
    }
    let everyone: Vec<usize> = (0..classes.len()).collect();
    for index in 0..classes.len() {
        // Only a class that shows this one's rarest edit can cover it.
        let lists = classes[index]
            .edits
            .iter()
            .map(|edit| showers.get(edit).map_or(&[][..], Vec::as_slice));
        for &other in lists.min_by_key(|list| list.len()).unwrap_or(&everyone) {
            if other != index
                && classes[index]
                    .edits
                    .iter()
                    .all(|edit| classes[other].shown.binary_search(edit).is_ok())
            {
                classes[other].covers.push(index);
            }
        }
    }
}
