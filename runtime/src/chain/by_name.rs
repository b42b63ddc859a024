//! Finding a pass by its name, and setting its fields from text, as a command line needs to.

use uniform_glsl::shown;

use super::{Chain, Feed, PassId, PassSlot};
use crate::{
    error::{Error, Result},
    uniform::{Reflect, Uniforms, reflect::one_of},
};

impl Chain {
    /// The pass that has this [name](PassSlot::name). The passes of a nested chain are not searched.
    ///
    /// # Errors
    ///
    /// Fails if no pass has the name, or if several have it.
    pub fn find_by_name(&self, name: &str) -> Result<PassId> {
        let mut named = self.slots().iter().enumerate().filter(|(_, slot)| slot.name == name);
        let fault = match (named.next(), named.next()) {
            (Some((_, only)), None) => return Ok(only.id()),
            (Some((first, _)), Some((second, _))) => {
                let (first, second) = (first + 1, second + 1);
                format!("passes {first} and {second} are both called `{}`; give each a `name` of its own", shown(name))
            }
            (None, _) => {
                let known = one_of(self.slots().iter().map(|slot| slot.name.as_str()));
                format!("`{}` is not a pass of the chain, which has {known}", shown(name))
            }
        };
        Err(Error::Usage(fault))
    }
}

/// The settings of a slot that text can set.
#[derive(Uniforms)]
struct Switches {
    bypass: bool,
    #[uniform(range = 0.0..=1.0)]
    mix: f32,
}

impl PassSlot {
    /// Does [`Reflect::set_from_text`] to a field of the pass. Unless the pass has fields of those names, `bypass` and `mix`
    /// are the slot's.
    ///
    /// # Errors
    ///
    /// It also refuses a field that the chain [feeds](Self::feed), since the value would have no effect.
    pub fn set_from_text(&mut self, field: &str, text: &str) -> Result<()> {
        if let Some((_, feed)) = self.feeds().find(|(fed, _)| is_within(field, fed) || is_within(fed, field)) {
            let reason = match feed {
                Feed::Value(name) | Feed::Event(name) => {
                    format!("is fed the chain's value `{}`; set that", shown(name))
                }
                _ => format!("is fed `{feed:?}`, so its own value has no effect; take the feed away first"),
            };
            return Err(Error::Value { field: format!("`{}` of `{}`", shown(field), shown(&self.name)), reason });
        }
        let mut switches = Switches { bypass: self.bypass, mix: self.mix };
        if switches.type_by_name(field).is_some() && self.pass().values().type_by_name(field).is_none() {
            switches.set_from_text(field, text)?;
            Switches { bypass: self.bypass, mix: self.mix } = switches;
            return Ok(());
        }
        Ok(self.pass_mut().values_mut().set_from_text(field, text)?)
    }
}

/// Whether the name `part` is `whole`, or leads to a part of it.
fn is_within(part: &str, whole: &str) -> bool {
    let rest = part.trim_start_matches('.').strip_prefix(whole.trim_start_matches('.'));
    rest.is_some_and(|rest| rest.is_empty() || rest.starts_with(['.', '[']))
}
