//! Which sRGB curves a joined draw applies, and where. Nothing here needs a GPU.
//!
//! Switching a filter off must not change the program. So a filter's input is converted for it even while it is off, and
//! each conversion is compiled with every curve that some choice of filters could need there.

use super::Route;
use crate::resource::Meaning;

/// A set of curves, as the bits that `joined.frag` tests. One conversion takes at most one of them.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Curves(pub i32);

impl Curves {
    pub fn between(from: Meaning, to: Meaning) -> Self {
        match (from, to) {
            (Meaning::Linear, Meaning::Encoded) => Self(1),
            (Meaning::Encoded, Meaning::Linear) => Self(2),
            _ => Self(0),
        }
    }

    fn add(&mut self, from: Meaning, to: Meaning) {
        self.0 |= Self::between(from, to).0;
    }
}

/// The meanings of a colour between two filters.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Meanings {
    /// What its numbers stand for.
    pub stored: Meaning,
    /// What a reader that expects no meaning in particular must get.
    pub result: Meaning,
}

impl Meanings {
    /// The meanings after a filter with this route.
    pub(super) fn after(self, route: Route, is_on: bool) -> Self {
        if is_on { Self { stored: route.written, result: route.result } } else { Self { stored: route.given, ..self } }
    }
}

/// What is compiled around one filter.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct PassVariant {
    pub input_curves: Curves,
    /// The curves that give the input the result's meaning, for `mix`.
    pub mix_curves: Curves,
    /// Whether its route may be a [copy](Route::is_copy).
    pub may_copy: bool,
}

/// All the conversions that one joined program has.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Variant {
    pub passes: Vec<PassVariant>,
    pub output_curves: Curves,
}

/// Works out a [`Variant`], one filter after the other. Its vectors are kept, so that a steady frame allocates nothing.
#[derive(Default)]
pub(crate) struct VariantFinder {
    variant: Variant,
    /// The meanings that the colour can have after the filters so far, whichever of them are on.
    possible: Vec<Meanings>,
    before: Vec<Meanings>,
}

impl VariantFinder {
    pub fn start(&mut self, input: Meanings) {
        self.variant.passes.clear();
        self.possible.clear();
        self.possible.push(input);
    }

    /// Adds a filter. `route_of` gives its route for an input of some meaning.
    pub fn add_pass(&mut self, route_of: impl Fn(Meaning) -> Route) {
        std::mem::swap(&mut self.possible, &mut self.before);
        self.possible.clear();
        let mut pass = PassVariant::default();
        for &meanings in &self.before {
            let route = route_of(meanings.result);
            pass.input_curves.add(meanings.stored, route.given);
            pass.mix_curves.add(route.given, route.written);
            pass.may_copy |= route.is_copy;
            for after in [meanings.after(route, true), meanings.after(route, false)] {
                if !self.possible.contains(&after) {
                    self.possible.push(after);
                }
            }
        }
        self.variant.passes.push(pass);
    }

    /// Ends the series. `written_for` gives the meaning that the target must get of a colour.
    pub fn finish(&mut self, written_for: impl Fn(Meanings) -> Meaning) {
        self.variant.output_curves = Curves::default();
        for &meanings in &self.possible {
            self.variant.output_curves.add(meanings.stored, written_for(meanings));
        }
    }

    pub(super) fn variant(&self) -> &Variant {
        &self.variant
    }
}
