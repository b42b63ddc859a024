//! What a chain can put in a pass's field at each run, apart from the results of other passes.

use glam::UVec2;
use uniform_glsl::shown;

#[cfg(feature = "image")]
use super::pictures::{PictureFile, Pictures};
use super::{clock::Clock, history::History};
use crate::{
    error::{Error, Result},
    uniform::{Fingerprint, Held, Reflect, Scalar, Setting, Type, Uniform, Uniforms, Values},
};

/// What a chain puts in a field of a pass for each run. See [`PassSlot::feed`](super::PassSlot::feed).
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Feed {
    /// The chain's [time](super::Chain::set_time) in seconds, for a `float`.
    Time,
    /// The seconds since the frame before, for a `float`. It is 0 in the first frame, and negative if time has gone back.
    TimeStep,
    /// How many frames the chain has drawn before this one, for an `int`, a `uint` or a `float`.
    FrameNumber,
    /// The chain's [date](super::Chain::set_date), for a `vec4`.
    Date,
    /// The size that the pass draws at, in pixels, for a vector of two numbers. A third component gets 1.
    Size,
    /// The chain's own [value](super::Chain::values) of this name, so that one slider can serve several passes.
    Value(String),
    /// The same for a `bool` that is true for one frame. Set the value, and the chain clears it once it has drawn.
    ///
    /// The field stays true until that frame ends, so drawing twice at one time gives the same picture.
    Event(String),
    /// The picture in a file, for a `sampler2D`.
    #[cfg(feature = "image")]
    Picture(PictureFile),
}

/// All that a chain gives its passes besides its input.
#[derive(Default)]
pub(super) struct State {
    pub clock: Clock,
    pub history: History,
    pub values: Values,
    #[cfg(feature = "image")]
    pub pictures: Pictures,
}

impl Feed {
    /// Checks that `values` has a field of this name that can take the feed.
    pub(crate) fn check(&self, values: &dyn Reflect, field: &str) -> Result<()> {
        values.get_by_name(field)?;
        let ty = values.type_by_name(field);
        let components = match ty {
            Some(Type::Numeric(numeric)) if numeric.columns() == 1 && numeric.scalar() != Scalar::Bool => {
                numeric.rows()
            }
            _ => 0,
        };
        let wanted = match self {
            Self::Time | Self::TimeStep if ty != Some(f32::TYPE) => "a `float` to take a time",
            Self::FrameNumber if components != 1 => "an `int`, a `uint` or a `float` to take the frame number",
            Self::Date if ty != Some(glam::Vec4::TYPE) => "a `vec4` to take the date",
            Self::Event(_) if ty != Some(bool::TYPE) => "a `bool` to take an event",
            Self::Size if !matches!(components, 2 | 3) => "a vector of two or three numbers to take the size",
            #[cfg(feature = "image")]
            Self::Picture(_) if ty != Some(crate::resource::Sampler2D::TYPE) => "a `sampler2D` to take a picture",
            _ => return Ok(()),
        };
        Err(Error::Value { field: format!("`{}`", shown(field)), reason: format!("must be {wanted}") })
    }

    /// What the field of this name among `values` gets, in a pass that draws at `size`.
    pub(super) fn value(&self, state: &State, size: UVec2, values: &dyn Reflect, field: &str) -> Result<Held> {
        let components: &[Setting] = match self {
            Self::Time => &[Setting::Float(state.clock.time())],
            Self::TimeStep => &[Setting::Float(state.clock.time_step())],
            Self::FrameNumber => &[Setting::Int(state.clock.frame_number().into())],
            Self::Date => &state.clock.date().to_array().map(Setting::Float),
            Self::Size => match values.type_by_name(field) {
                Some(Type::Numeric(ty)) if ty.rows() == 3 => &[size.x, size.y, 1].map(|side| Setting::Int(side.into())),
                _ => &[size.x, size.y].map(|side| Setting::Int(side.into())),
            },
            Self::Event(name) if state.clock.has_event(name) => &[Setting::Bool(true)],
            Self::Value(name) | Self::Event(name) => {
                let index = state.values.field_index(name).ok_or_else(|| no_such_value(name))?;
                return Ok(Held::copy_for(values.field_by_name(field), &state.values, index)?);
            }
            #[cfg(feature = "image")]
            Self::Picture(file) => return Ok(Held::Setting(state.pictures.sampler(file).into())),
        };
        Ok(Held::components_for(values.field_by_name(field), components))
    }

    /// Adds the feed, with all that its [`value`](Self::value) depends on but the size. It allocates nothing.
    pub(super) fn add_to(&self, state: &State, fingerprint: &mut Fingerprint) {
        fingerprint.add(self);
        match self {
            Self::Time => fingerprint.add_value(&state.clock.time()),
            Self::TimeStep => fingerprint.add_value(&state.clock.time_step()),
            Self::FrameNumber => fingerprint.add(state.clock.frame_number()),
            Self::Date => fingerprint.add_value(&state.clock.date()),
            Self::Size => {}
            Self::Event(name) if state.clock.has_event(name) => {}
            Self::Value(name) | Self::Event(name) => match state.values.field_index(name) {
                Some(index) => fingerprint.add_field(&state.values, index),
                None => fingerprint.add_unknown(),
            },
            #[cfg(feature = "image")]
            Self::Picture(file) => fingerprint.add_value(&state.pictures.sampler(file)),
        }
    }
}

pub(super) fn no_such_value(name: &str) -> Error {
    Error::Usage(format!("the chain has no value `{}`; add it through `Chain::values_mut`", shown(name)))
}
