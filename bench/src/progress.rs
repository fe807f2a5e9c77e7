//! Counts the steps of a run, and tells a listener of each.

use std::cell::{Cell, RefCell};

/// What a run is doing, and how far it has come.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Step<'a> {
    /// What is under way, in words.
    pub name: &'a str,
    /// The number of steps that are finished.
    pub done: usize,
    /// The number of all steps. It grows if something has to be measured again.
    pub total: usize,
}

/// The steps of one run.
pub(crate) struct Steps<'a> {
    listener: RefCell<&'a mut dyn FnMut(Step<'_>)>,
    begun: Cell<usize>,
    total: Cell<usize>,
}

impl<'a> Steps<'a> {
    pub fn new(listener: &'a mut dyn FnMut(Step<'_>), total: usize) -> Self {
        Self { listener: RefCell::new(listener), begun: Cell::new(0), total: Cell::new(total) }
    }

    /// Ends the current step, and begins the next.
    pub fn begin(&self, name: &str) {
        self.begun.set(self.begun.get() + 1);
        self.rename(name);
    }

    /// Says what is under way within the current step.
    pub fn rename(&self, name: &str) {
        let done = self.begun.get().saturating_sub(1);
        self.listener.borrow_mut()(Step { name, done, total: self.total.get() });
    }

    /// Adds so many steps to those that were planned.
    pub fn add(&self, steps: usize) {
        self.total.set(self.total.get() + steps);
    }
}
