//! Giving a pass its inputs for one run.

use super::{Chain, ChainContext};
use crate::{
    Gpu, Result, Sampler2D, Sampling, Setting,
    shader::color::{Route, Workspace},
};

/// A field that holds an input during a run. The name is kept between runs for its memory.
#[derive(Default)]
pub(super) struct FedField {
    name: String,
    /// What the field held, for as long as the input is in it.
    own: Option<Setting>,
}

impl Chain {
    /// Puts each input of the pass at `index` into its field, converted as the pass needs it. Returns the main one.
    pub(super) fn feed(&mut self, gpu: &mut Gpu, context: &mut ChainContext, index: usize) -> Result<Sampler2D> {
        let count = self.links[index].fields.len() + 1;
        self.states[index].fed.resize_with(count, FedField::default);
        let main = self.feed_link(gpu, context.workspace, context.input, index, 0)?;
        for link in 1..count {
            self.feed_link(gpu, context.workspace, context.input, index, link)?;
        }
        Ok(main)
    }

    fn feed_link(
        &mut self,
        gpu: &mut Gpu,
        workspace: &mut Workspace,
        chain_input: &Sampler2D,
        index: usize,
        link: usize,
    ) -> Result<Sampler2D> {
        let source = self.source(index, link).flatten();
        let picture = self.picture(source, chain_input);
        let meaning = self.meaning_of(source, chain_input.meaning());

        let pass = self.slots[index].pass_mut();
        let field = if link == 0 { pass.input_field() } else { Some(&*self.links[index].fields[link - 1].0) };
        let picture = workspace.converted(gpu, picture, Route::through(pass.values(), field, meaning).given)?;
        let Some(field) = field else { return Ok(picture) };

        let fed = &mut self.states[index].fed[link];
        field.clone_into(&mut fed.name);
        let own = pass.values().get_by_name(&fed.name)?;
        pass.values_mut().set_by_name(&fed.name, as_the_field_reads(picture.clone(), &own).into())?;
        fed.own = Some(own);
        Ok(picture)
    }

    /// A pooled target that stayed in a field would be kept alive, and would make the pass look changed.
    pub(super) fn unfeed(&mut self, index: usize) {
        for fed in self.states[index].fed.iter_mut().rev() {
            // If a `check` refuses what the field held, the input stays in it, which costs only the skipping.
            if let Some(own) = fed.own.take() {
                let _ = self.slots[index].pass_mut().values_mut().set_by_name(&fed.name, own);
            }
        }
    }
}

/// A field that asks for a way of reading keeps it, and one that has a texture stands in for an unset input.
fn as_the_field_reads(input: Sampler2D, own: &Setting) -> Sampler2D {
    let Some(own) = matches!(own, Setting::Sampler(..)).then(|| own.to::<Sampler2D>()).flatten() else { return input };
    if input.size().is_none() {
        own
    } else if own.sampling() != Sampling::default() {
        input.with(own.sampling())
    } else {
        input
    }
}
