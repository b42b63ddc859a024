//! What waits for a shader's next draw: values that remotes set, and tasks.

use std::{
    any::Any,
    collections::{HashMap, VecDeque},
    sync::{
        Mutex,
        atomic::{AtomicBool, Ordering},
    },
};

use crate::{
    error::Result,
    gpu::Gpu,
    sync::lock,
    uniform::{FieldMask, Setting, Uniform},
};

pub(super) type Task = Box<dyn FnOnce(&mut Gpu) -> Result<()> + Send>;

/// The hash of the key that the user gave to a task.
type TaskKey = u128;

pub(super) struct Inbox<U> {
    /// It is written only under the lock, and read without it. So an idle remote costs a draw only this one load.
    has_mail: AtomicBool,
    mail: Mutex<Mail<U>>,
}

struct Mail<U> {
    values: WaitingValues<U>,
    /// Empty cells for the next `edit` to fill, so that it need not allocate.
    spare: WaitingValues<U>,
    tasks: VecDeque<QueuedTask>,
    /// The number of each keyed task that waits. Tasks are numbered from 0, in the order in which they are queued.
    task_numbers: HashMap<TaskKey, usize>,
    /// How many tasks have been run, which is also the number of the first one in `tasks`.
    tasks_run: usize,
    /// How often the shader has taken in its mail.
    deliveries: u64,
}

struct QueuedTask {
    key: Option<TaskKey>,
    task: Task,
}

impl<U> Default for Inbox<U> {
    fn default() -> Self {
        let mail = Mail {
            values: WaitingValues::default(),
            spare: WaitingValues::default(),
            tasks: VecDeque::new(),
            task_numbers: HashMap::new(),
            tasks_run: 0,
            deliveries: 0,
        };
        Self { has_mail: AtomicBool::new(false), mail: Mutex::new(mail) }
    }
}

impl<U> Inbox<U> {
    #[inline(always)]
    pub fn has_mail(&self) -> bool {
        self.has_mail.load(Ordering::Acquire)
    }

    /// Changes the waiting values, all of which one draw then sees together.
    pub fn post(&self, change: impl FnOnce(&mut WaitingValues<U>)) {
        let mut mail = lock(&self.mail);
        self.has_mail.store(true, Ordering::Release);
        change(&mut mail.values);
    }

    /// Lets `fill` set values with no lock held, and then posts them together.
    pub fn post_together<R>(&self, fill: impl FnOnce(WaitingValues<U>) -> (WaitingValues<U>, R)) -> R {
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
        mail.values.0.iter().enumerate().filter_map(|(index, cell)| Some((index, cell.as_ref()?.setting()?))).collect()
    }

    /// Moves the waiting values into the struct, and marks their fields as dirty. It returns the mask as it then is.
    #[cold]
    pub fn deliver(&self, values: &mut U, dirty: &mut FieldMask) -> FieldMask {
        let mut mail = lock(&self.mail);
        mail.deliveries += 1;
        for (index, cell) in mail.values.0.iter_mut().enumerate() {
            if let Some(cell) = cell.as_mut().filter(|cell| cell.is_full()) {
                dirty.insert(index);
                cell.deliver(values);
            }
        }
        self.has_mail.store(!mail.tasks.is_empty(), Ordering::Release);
        *dirty
    }

    /// Queues a task. If one with the same key waits, the new task takes its place.
    pub fn push_task(&self, key: Option<TaskKey>, task: Task) {
        let mut mail = lock(&self.mail);
        self.has_mail.store(true, Ordering::Release);
        if let Some(&number) = key.and_then(|key| mail.task_numbers.get(&key)) {
            let index = number - mail.tasks_run;
            let replaced = std::mem::replace(&mut mail.tasks[index].task, task);
            // What the old task captured may post to this inbox as it is dropped, so the lock goes first.
            drop(mail);
            drop(replaced);
            return;
        }
        if let Some(key) = key {
            let number = mail.tasks_run + mail.tasks.len();
            mail.task_numbers.insert(key, number);
        }
        mail.tasks.push_back(QueuedTask { key, task });
    }

    /// Runs the tasks that wait now, one at a time and with no lock held, so a task may queue more or panic.
    pub fn run_tasks(&self, gpu: &mut Gpu) -> Result<()> {
        let count = lock(&self.mail).tasks.len();
        for _ in 0..count {
            let mut mail = lock(&self.mail);
            let Some(QueuedTask { key, task }) = mail.tasks.pop_front() else { break };
            mail.tasks_run += 1;
            if let Some(key) = key {
                mail.task_numbers.remove(&key);
            }
            drop(mail);
            task(gpu)?;
        }
        Ok(())
    }
}

/// At most one value for each field. A cell is kept once it is made, so a steady stream of sets does not allocate.
pub(super) struct WaitingValues<U>(Vec<Option<Box<dyn FieldCell<U>>>>);

impl<U> Default for WaitingValues<U> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<U> WaitingValues<U> {
    pub fn put<T: Uniform + Send + 'static>(&mut self, index: usize, field: fn(&mut U) -> &mut T, value: T)
    where
        U: 'static,
    {
        let cell = self.cell(index);
        match cell.as_mut().and_then(|cell| cell.as_any().downcast_mut::<TypedCell<U, T>>()) {
            Some(typed) => typed.value = Some(value),
            None => *cell = Some(Box::new(TypedCell { field, value: Some(value) })),
        }
    }

    /// Moves each value to `other`, where it replaces any that waits. The emptied cells are kept.
    fn move_into(&mut self, other: &mut Self) {
        for (index, cell) in self.0.iter_mut().enumerate() {
            if cell.as_ref().is_some_and(|cell| cell.is_full()) {
                std::mem::swap(cell, other.cell(index));
                if let Some(replaced) = cell {
                    replaced.clear();
                }
            }
        }
    }

    fn cell(&mut self, index: usize) -> &mut Option<Box<dyn FieldCell<U>>> {
        self.0.resize_with(self.0.len().max(index + 1), || None);
        &mut self.0[index]
    }
}

/// Holds at most one value for a field of `U`, whatever that field's type is.
trait FieldCell<U>: Send {
    fn is_full(&self) -> bool;
    fn setting(&self) -> Option<Setting>;
    fn deliver(&mut self, values: &mut U);
    fn clear(&mut self);
    fn as_any(&mut self) -> &mut dyn Any;
}

struct TypedCell<U, T> {
    field: fn(&mut U) -> &mut T,
    value: Option<T>,
}

impl<U: 'static, T: Uniform + Send + 'static> FieldCell<U> for TypedCell<U, T> {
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
