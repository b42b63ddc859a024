//! Putting a pass's inputs into its fields for one run, and taking them out again.

use crate::{
    error::Result,
    resource::{Sampler2D, Sampling},
    uniform::{Reflect, Setting},
};

/// The fields that hold inputs during a run.
#[derive(Default)]
pub(super) struct FedFields {
    /// Those past `count` are kept for the memory of their names.
    fields: Vec<FedField>,
    count: usize,
}

struct FedField {
    name: String,
    /// What the field held before.
    own: Setting,
}

impl FedFields {
    /// Notes the name of the next field to [`fill`](Self::fill). This is a step of its own, since the name may be
    /// borrowed from the pass.
    pub fn name_next(&mut self, name: &str) {
        if self.count == self.fields.len() {
            self.fields.push(FedField { name: String::new(), own: Setting::None });
        }
        name.clone_into(&mut self.fields[self.count].name);
    }

    pub fn fill(&mut self, values: &mut dyn Reflect, input: Sampler2D) -> Result<()> {
        let field = &mut self.fields[self.count];
        let own = values.get_by_name(&field.name)?;
        values.set_by_name(&field.name, as_the_field_reads(input, &own).into())?;
        field.own = own;
        self.count += 1;
        Ok(())
    }

    /// A pooled target that stayed in a field would be kept alive, and would make the pass look changed.
    pub fn restore(&mut self, values: &mut dyn Reflect) {
        for field in self.fields[..self.count].iter_mut().rev() {
            // If a `check` refuses what the field held, the input stays in it, which costs only the skipping.
            let _ = values.set_by_name(&field.name, std::mem::replace(&mut field.own, Setting::None));
        }
        self.count = 0;
    }
}

/// A field that asks for a way of reading keeps it, and one that has a texture stands in for an unset input.
fn as_the_field_reads(input: Sampler2D, own: &Setting) -> Sampler2D {
    let Setting::Sampler(..) = own else { return input };
    let own: Sampler2D = own.to().unwrap_or_default();
    if input.size().is_none() {
        own
    } else if own.sampling() != Sampling::default() {
        input.with(own.sampling())
    } else {
        input
    }
}
