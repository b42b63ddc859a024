//! Arrays, `Vec` and `Option`.

use crate::uniform::{Change, Form, Refusal, Setting, Type, Uniform, Visitor, reflect::write_elements};

impl<T: Uniform, const N: usize> Uniform for [T; N] {
    const TYPE: Type = Type::Array(&T::TYPE, Some(N));
    const FORM: Form<'static> = Form::Array(&T::FORM);

    #[inline(always)]
    fn visit(&self, visitor: &mut impl Visitor) {
        visitor.elements(self);
    }

    fn assign(&mut self, words: &mut dyn Iterator<Item = u32>) -> Option<()> {
        self.iter_mut().try_for_each(|item| item.assign(words))
    }

    fn blank() -> Option<Self> {
        (0..N).map(|_| T::blank()).collect::<Option<Vec<_>>>()?.try_into().ok()
    }

    fn write(&mut self, change: Change) -> Result<(), Refusal> {
        write_elements(self, change, T::write)
    }
}

/// A `Vec` feeds any GLSL array that is at least as long. The elements past its end are zero.
impl<T: Uniform> Uniform for Vec<T> {
    const TYPE: Type = Type::Array(&T::TYPE, None);
    const FORM: Form<'static> = Form::Array(&T::FORM);

    #[inline(always)]
    fn visit(&self, visitor: &mut impl Visitor) {
        visitor.elements(self);
    }

    fn assign(&mut self, words: &mut dyn Iterator<Item = u32>) -> Option<()> {
        self.iter_mut().try_for_each(|item| item.assign(words))
    }

    fn blank() -> Option<Self> {
        T::blank().map(|_| Vec::new())
    }

    fn write(&mut self, change: Change) -> Result<(), Refusal> {
        let length = if change.name.is_empty() { change.setting.to_elements(None)?.len() } else { self.len() };
        if length != self.len() {
            require_blank::<T>()?;
            self.truncate(length);
            self.extend((self.len()..length).map_while(|_| T::blank()));
        }
        write_elements(self, change, T::write)
    }
}

/// `None` is the value that GLSL starts with: the uniform's initializer, or else zero, or no texture.
impl<T: Uniform> Uniform for Option<T> {
    const TYPE: Type = T::TYPE;
    const FORM: Form<'static> = Form::Option(&T::FORM);

    #[inline(always)]
    fn visit(&self, visitor: &mut impl Visitor) {
        match self {
            Some(value) => value.visit(visitor),
            None => visitor.absent(),
        }
    }

    fn assign(&mut self, words: &mut dyn Iterator<Item = u32>) -> Option<()> {
        self.as_mut().map_or(Some(()), |value| value.assign(words))
    }

    fn blank() -> Option<Self> {
        T::blank().map(|_| None)
    }

    fn visit_contents(&self, visitor: &mut impl Visitor) {
        match self {
            Some(value) => value.visit_contents(visitor),
            None => visitor.absent(),
        }
    }

    fn write(&mut self, change: Change) -> Result<(), Refusal> {
        let becomes_none = change.name.is_empty() && matches!(change.setting, Setting::None);
        if becomes_none {
            if self.is_some() {
                require_blank::<T>()?;
                *self = None;
            }
            return Ok(());
        }
        match self {
            Some(value) => value.write(change),
            None => self.insert(require_blank()?).write(change),
        }
    }
}

/// Makes a new `T`, or refuses a change that would add or drop one.
///
/// Dropping needs this too, because a refused change is undone by making the dropped value again. For the same reason,
/// `Vec<T>` and `Option<T>` have a [`Uniform::blank`] only if `T` has one.
fn require_blank<T: Uniform>() -> Result<T, Refusal> {
    let reason = "cannot gain or lose a value by name: it holds a block, a skipped field, or a type without `blank`";
    T::blank().ok_or_else(|| Refusal::new(reason))
}
