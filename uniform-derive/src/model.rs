//! The struct as the later stages see it.

use std::collections::HashMap;

use proc_macro2::TokenStream;
use syn::{Data, DataStruct, DeriveInput, Fields, Ident, Type, Visibility};

use crate::{
    Errors,
    attributes::{FieldAttributes, StructAttributes, doc},
    tokens::name_token,
};

pub struct Struct<'a> {
    pub input: &'a DeriveInput,
    pub attributes: StructAttributes,
    /// The fields that are not marked `skip`.
    pub fields: Vec<Field<'a>>,
    /// The mistakes in the attributes and the names. After any, what the user meant is in doubt, and nothing more is checked.
    pub errors: Errors,
}

pub struct Field<'a> {
    pub ident: &'a Ident,
    pub visibility: &'a Visibility,
    pub ty: &'a Type,
    /// The name of the uniform that the field feeds.
    pub name: String,
    pub doc: String,
    pub attributes: FieldAttributes,
}

impl<'a> Struct<'a> {
    pub fn read(input: &'a DeriveInput) -> Self {
        let mut errors = Errors::default();
        let attributes = StructAttributes::parse(&input.attrs, &mut errors);
        let mut fields = Vec::new();
        match &input.data {
            Data::Struct(DataStruct { fields: Fields::Named(named), .. }) => {
                fields.extend(named.named.iter().filter_map(|field| Field::read(field, &attributes, &mut errors)));
            }
            Data::Struct(DataStruct { fields: Fields::Unit, .. }) => {}
            _ => errors.at(&input.ident, "`Uniforms` needs a struct with named fields, or an enum without fields"),
        }
        let mut names = HashMap::new();
        for field in fields.iter().filter(|field| field.attributes.flatten.is_none()) {
            if let Some(first) = names.insert(&field.name, field.ident) {
                let message = format!("the field `{first}` already feeds the uniform `{}`; rename one", field.name);
                errors.at(field.name_token(), message);
            }
        }
        Self { input, attributes, fields, errors }
    }

    pub fn skips_a_field(&self) -> bool {
        !matches!(&self.input.data, Data::Struct(data) if data.fields.len() == self.fields.len())
    }
}

impl<'a> Field<'a> {
    /// It is `None` for a field that is marked `skip`.
    fn read(field: &'a syn::Field, owner: &StructAttributes, errors: &mut Errors) -> Option<Self> {
        let attributes = FieldAttributes::parse(&field.attrs, errors);
        let ident = field.ident.as_ref().filter(|_| attributes.skip.is_none())?;
        let name = owner.naming.glsl_name(ident, attributes.name.as_ref());
        Some(Self { ident, visibility: &field.vis, ty: &field.ty, name, doc: doc(&field.attrs), attributes })
    }

    /// The token that its GLSL name comes from.
    pub fn name_token(&self) -> TokenStream {
        name_token(self.ident, self.attributes.name.as_ref())
    }
}
