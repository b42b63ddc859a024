//! The traits that the derive's setters are written against, so that one setter serves every holder.

/// A reference to something that holds a struct of uniforms: `&mut Shader`, `&Block`, `&Remote` and so on.
///
/// The setter traits are implemented for these, so that one method can need `&mut` on one holder and `&` on another.
pub trait Holder: Sized {
    /// The struct.
    type Values;
}

/// A [`Holder`] that can store a field of type `T`.
pub trait Store<T>: Holder {
    /// Stores `value` in the field at `index` of the schema, which `field` reaches.
    fn store(self, index: usize, field: fn(&mut Self::Values) -> &mut T, value: T);
}
