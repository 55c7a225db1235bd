//! Where each snapshot of a review stands, and the way back to any earlier state.

use std::fmt;

use tintype_core::text::count;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Fate {
    /// This many of its rules, and its remainder, have yet to be accepted.
    Waiting(usize),
    /// All of it is accepted, but another file of its directory is not yet.
    Accepted,
    Approved,
    Rejected,
    Ignored,
    /// It could not be applied.
    Failed,
}

pub struct Ledger {
    fates: Vec<Fate>,
    /// Each snapshot whose fate changed, with the fate that it had.
    log: Vec<(usize, Fate)>,
}

/// What came of a review. It displays as the review's last line.
pub struct Tally {
    /// The index of a change of each approved snapshot.
    pub approved: Vec<usize>,
    pub rejected: Vec<usize>,
    /// The title of each rule that was rejected, with the changes that were rejected by it.
    pub rejected_rules: Vec<(String, Vec<usize>)>,
    ignored: usize,
    unasked: usize,
    /// How many could not be applied.
    pub failed: usize,
}

impl Ledger {
    pub fn new(fates: Vec<Fate>) -> Ledger {
        Ledger { fates, log: Vec::new() }
    }

    pub fn fate(&self, snapshot: usize) -> Fate {
        self.fates[snapshot]
    }

    pub fn is_waiting(&self, snapshot: usize) -> bool {
        matches!(self.fates[snapshot], Fate::Waiting(_))
    }

    pub fn set(&mut self, snapshot: usize, fate: Fate) {
        self.log.push((snapshot, std::mem::replace(&mut self.fates[snapshot], fate)));
    }

    /// Changes how many acceptances a snapshot waits for, if it does. Returns whether it has just got its last.
    pub fn adjust(&mut self, snapshot: usize, by: isize) -> bool {
        let Fate::Waiting(open) = self.fates[snapshot] else { return false };
        self.set(snapshot, Fate::Waiting(open.strict_add_signed(by)));
        self.fates[snapshot] == Fate::Waiting(0)
    }

    /// A point that [`Ledger::rewind`] can go back to.
    pub fn position(&self) -> usize {
        self.log.len()
    }

    pub fn rewind(&mut self, position: usize) {
        for (snapshot, fate) in self.log.drain(position..).rev() {
            self.fates[snapshot] = fate;
        }
    }

    /// `snapshots` has one change of each.
    pub fn tally(&self, snapshots: &[usize]) -> Tally {
        let with = |fate: Fate| snapshots.iter().copied().filter(move |&it| self.fates[it] == fate);
        Tally {
            approved: with(Fate::Approved).collect(),
            rejected: with(Fate::Rejected).collect(),
            rejected_rules: Vec::new(),
            ignored: with(Fate::Ignored).count(),
            unasked: snapshots.iter().filter(|&&it| self.is_waiting(it)).count()
                + with(Fate::Accepted).count(),
            failed: with(Fate::Failed).count(),
        }
    }
}

impl fmt::Display for Tally {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Tally { approved, rejected, ignored, unasked, failed, .. } = self;
        let rejected = rejected.len();
        write!(
            formatter,
            "{} approved, {rejected} rejected, {ignored} ignored",
            count(approved.len(), "snapshot")
        )?;
        let mut others =
            [(unasked, "not reviewed"), (failed, "not applied")].into_iter().filter(|it| *it.0 > 0);
        others.try_for_each(|(number, what)| write!(formatter, ", {number} {what}"))
    }
}
