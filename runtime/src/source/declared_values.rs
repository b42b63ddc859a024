//! Makes the [`Values`] that a source's own declarations call for.

use std::collections::HashMap;

use uniform_glsl::{Kind, Length, Table, Variable, limits::ELEMENTS};

use super::{Source, comments::Comments};
use crate::{
    error::{Error, Result},
    uniform::{
        Declaration, Layout, Type, Values, element_count,
        interned::{Member, array_of, record_of},
    },
};

impl Values {
    /// One value for each uniform and block that the GLSL declares, in the order of the declarations. It needs no context.
    ///
    /// A value starts at its initializer, or else at zero, and a sampler starts unset. Its tooltip is the comment beside its
    /// declaration. A uniform of a type that no field can have is left out, and the first draw names it if it is used.
    ///
    /// ```
    /// use uniformly::{Reflect, Setting, Source, Values};
    ///
    /// let source = Source::from("struct Light { float power; }; uniform Light lights[2]; uniform float gain = 0.5;");
    /// let mut values = Values::declared_in(&source)?;
    /// assert_eq!(values.get_by_name("gain")?, Setting::Float(0.5));
    /// values.set_by_name("lights[1].power", 60.0.into())?;
    /// # Ok::<(), uniformly::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// An include is missing, or the GLSL passes a limit of the reader. Syntax errors show at the first draw.
    pub fn declared_in(source: &Source) -> Result<Self> {
        let program = source.program();
        let initializers = uniform_glsl::initializers(&program)?;
        let comments = Comments::of(source);
        uniform_glsl::declarations(&program)?.with_table(|table| {
            let mut types = Types { table, records: HashMap::new() };
            let mut values = Self::new();
            let mut elements = 0usize;
            for variable in table.top_level() {
                let Variable { name, place, .. } = *variable;
                let fault = |fault: String| Error::Glsl(format!("{place}: {fault}"));
                let Some(ty) = types.of(variable).map_err(fault)? else { continue };
                elements = elements.saturating_add(element_count(&ty));
                if elements > ELEMENTS {
                    return Err(fault(format!(
                        "with `{name}`, the uniforms have over {ELEMENTS} numbers, vectors and matrices"
                    )));
                }
                // A driver may leave out what the reader is not certain of.
                let declaration = Declaration::new(ty).optional(!variable.certain).declared_at(place);
                let declaration = declaration.doc(comments.beside(name, place).unwrap_or_default());
                values.declare(name, declaration).map_err(|refusal| fault(refusal.to_string()))?;
                match variable.kind {
                    Kind::Initialized => values.initialize(name, initializers.get(name).map(Vec::as_slice)),
                    _ => values.zero(name),
                }
            }
            Ok(values)
        })
    }
}

/// Turns the reader's declarations into types.
struct Types<'a> {
    table: &'a Table<'a>,
    /// The type of each struct so far, by the index of its first member. Many variables may share one.
    records: HashMap<usize, Option<Type>>,
}

impl Types<'_> {
    /// The variable's type, or `None` if no value can have it.
    fn of(&mut self, variable: &Variable) -> Result<Option<Type>, String> {
        let element = match (variable.kind, variable.members) {
            (Kind::UniformBlock(_), _) => self.record(variable, Some(Layout::Std140))?,
            (Kind::StorageBlock(_), _) => self.record(variable, Some(Layout::Std430))?,
            (_, (_, 0)) => Type::numbers_and_samplers().iter().find(|ty| ty.glsl() == variable.ty).copied(),
            (_, (first, _)) => match self.records.get(&first) {
                Some(&known) => known,
                None => {
                    let ty = self.record(variable, None)?;
                    self.records.insert(first, ty);
                    ty
                }
            },
        };
        let Some(mut ty) = element else { return Ok(None) };
        for length in variable.lengths.iter().rev() {
            ty = array_of(ty, if let Length::Known(length) = *length { Some(length) } else { None })?;
        }
        Ok(Some(ty))
    }

    fn record(&mut self, variable: &Variable, layout: Option<Layout>) -> Result<Option<Type>, String> {
        let mut members = Vec::new();
        for member in self.table.members(variable) {
            // Without the type of one member, the places of those after it in a block are not known.
            let Some(ty) = self.of(member)? else { return Ok(None) };
            members.push(Member { name: member.name, ty });
        }
        record_of(variable.ty, &members, layout).map(Some)
    }
}
