//! What waits for a shader's next draw: values that remotes set, and tasks.

use std::{
    any::Any,
    collections::{HashMap, VecDeque},
    hash::Hash,
    sync::{
        Mutex,
        atomic::{AtomicBool, Ordering},
    },
};

use crate::{
    error::Result,
    gpu::Gpu,
    sync::lock,
    uniform::{FieldMask, Setting, Uniform, hash_of},
};

pub(super) type Task = Box<dyn FnOnce(&mut Gpu) -> Result<()> + Send>;

pub(super) struct Inbox<U> {
    /// Written only under the lock, and read without it: an idle remote costs this one load.
    has_mail: AtomicBool,
    mail: Mutex<Mail<U>>,
}

struct Mail<U> {
    values: Pending<U>,
    /// Empty slots for the next edit to fill.
    spare: Pending<U>,
    tasks: VecDeque<(Option<u128>, Task)>,
    /// The place of each keyed task, counting those that have run.
    places: HashMap<u128, usize>,
    tasks_run: usize,
    deliveries: u64,
}

impl<U> Default for Inbox<U> {
    fn default() -> Self {
        let (values, spare, tasks, places, tasks_run, deliveries) = Default::default();
        Self {
            has_mail: AtomicBool::new(false),
            mail: Mutex::new(Mail { values, spare, tasks, places, tasks_run, deliveries }),
        }
    }
}

impl<U> Inbox<U> {
    #[inline(always)]
    pub fn has_mail(&self) -> bool {
        self.has_mail.load(Ordering::Acquire)
    }

    /// Changes the waiting values, all of which one draw then sees together.
    pub fn post(&self, change: impl FnOnce(&mut Pending<U>)) {
        let mut mail = lock(&self.mail);
        self.has_mail.store(true, Ordering::Release);
        change(&mut mail.values);
    }

    /// Lets `fill` set values with no lock held, and then posts them together.
    pub fn post_together<R>(&self, fill: impl FnOnce(Pending<U>) -> (Pending<U>, R)) -> R {
        let spare = std::mem::take(&mut lock(&self.mail).spare);
        let (mut staged, result) = fill(spare);
        self.post(|values| staged.move_into(values));
        lock(&self.mail).spare = staged;
        result
    }

    /// How often mail was taken in, unless some waits now.
    pub fn deliveries(&self) -> Option<u64> {
        let mail = lock(&self.mail);
        (!self.has_mail()).then_some(mail.deliveries)
    }

    /// A copy of each value that waits, with the index of its field.
    pub fn waiting_values(&self) -> Vec<(usize, Setting)> {
        let mail = lock(&self.mail);
        mail.values.0.iter().enumerate().filter_map(|(index, slot)| Some((index, slot.as_ref()?.setting()?))).collect()
    }

    #[cold]
    pub fn deliver(&self, values: &mut U, queue: &mut FieldMask) {
        let mut mail = lock(&self.mail);
        mail.deliveries += 1;
        for (index, slot) in mail.values.0.iter_mut().enumerate() {
            if let Some(slot) = slot.as_mut().filter(|slot| slot.is_full()) {
                queue.insert(index);
                slot.deliver(values);
            }
        }
        self.has_mail.store(!mail.tasks.is_empty(), Ordering::Release);
    }

    pub fn push_task(&self, key: Option<impl Hash>, task: Task) {
        let key = key.map(hash_of);
        let mut guard = lock(&self.mail);
        let mail = &mut *guard;
        self.has_mail.store(true, Ordering::Release);
        let next = mail.tasks_run + mail.tasks.len();
        let place = key.map_or(next, |key| *mail.places.entry(key).or_insert(next));
        match mail.tasks.get_mut(place - mail.tasks_run) {
            Some((_, waiting)) => {
                let _replaced = std::mem::replace(waiting, task);
                // What the old task captured may post to this inbox as it is dropped.
                drop(guard);
            }
            None => mail.tasks.push_back((key, task)),
        }
    }

    /// Runs the tasks that wait now, one at a time and with no lock held, so a task may queue more or panic.
    pub fn run_tasks(&self, gpu: &mut Gpu) -> Result<()> {
        let count = lock(&self.mail).tasks.len();
        for _ in 0..count {
            let mut mail = lock(&self.mail);
            let Some((key, task)) = mail.tasks.pop_front() else { break };
            mail.tasks_run += 1;
            key.map(|key| mail.places.remove(&key));
            drop(mail);
            task(gpu)?;
        }
        Ok(())
    }
}

/// At most one value for each field. A slot is kept once it is made, so a steady stream of sets does not allocate.
pub(super) struct Pending<U>(Vec<Option<Box<dyn Slot<U>>>>);

impl<U> Default for Pending<U> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<U> Pending<U> {
    pub fn put<T: Uniform + Send + 'static>(&mut self, index: usize, field: fn(&mut U) -> &mut T, value: T)
    where
        U: 'static,
    {
        let slot = self.slot(index);
        match slot.as_mut().and_then(|slot| slot.as_any().downcast_mut::<Typed<U, T>>()) {
            Some(typed) => typed.value = Some(value),
            None => *slot = Some(Box::new(Typed { field, value: Some(value) })),
        }
    }

    fn move_into(&mut self, other: &mut Self) {
        for (index, slot) in self.0.iter_mut().enumerate() {
            if slot.as_ref().is_some_and(|slot| slot.is_full()) {
                std::mem::swap(slot, other.slot(index));
                slot.iter_mut().for_each(|replaced| replaced.clear());
            }
        }
    }

    fn slot(&mut self, index: usize) -> &mut Option<Box<dyn Slot<U>>> {
        self.0.resize_with(self.0.len().max(index + 1), || None);
        &mut self.0[index]
    }
}

trait Slot<U>: Send {
    fn is_full(&self) -> bool;
    fn setting(&self) -> Option<Setting>;
    fn deliver(&mut self, values: &mut U);
    fn clear(&mut self);
    fn as_any(&mut self) -> &mut dyn Any;
}

struct Typed<U, T> {
    field: fn(&mut U) -> &mut T,
    value: Option<T>,
}

impl<U: 'static, T: Uniform + Send + 'static> Slot<U> for Typed<U, T> {
    fn is_full(&self) -> bool {
        self.value.is_some()
    }

    fn setting(&self) -> Option<Setting> {
        self.value.as_ref().map(Setting::of)
    }

    fn deliver(&mut self, values: &mut U) {
        if let Some(value) = self.value.take() {
            *(self.field)(values) = value;
        }
    }

    fn clear(&mut self) {
        self.value = None;
    }

    fn as_any(&mut self) -> &mut dyn Any {
        self
    }
}
