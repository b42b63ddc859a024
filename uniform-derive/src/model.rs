//! The struct as the later stages see it.

use std::collections::HashMap;

use proc_macro2::TokenStream;
use quote::ToTokens;
use syn::{Data, DataStruct, DeriveInput, Fields, Ident, Type, Visibility, ext::IdentExt};

use crate::{
    Errors,
    attributes::{FieldAttributes, StructAttributes},
};

pub struct Struct<'a> {
    pub input: &'a DeriveInput,
    pub attributes: StructAttributes,
    /// Without the skipped ones.
    pub fields: Vec<Field<'a>>,
}

pub struct Field<'a> {
    pub ident: &'a Ident,
    pub visibility: &'a Visibility,
    pub ty: &'a Type,
    /// In GLSL.
    pub name: String,
    pub attributes: FieldAttributes,
    /// False if an attribute was refused. It may have meant `skip`, so nothing more is asked of the field's type.
    pub understood: bool,
}

impl<'a> Struct<'a> {
    pub fn read(input: &'a DeriveInput, errors: &mut Errors) -> Self {
        let attributes = StructAttributes::parse(&input.attrs, errors);
        let mut this = Self { input, attributes, fields: Vec::new() };
        match &input.data {
            Data::Struct(DataStruct { fields: Fields::Named(fields), .. }) => {
                this.fields = fields.named.iter().filter_map(|field| this.field(field, errors)).collect();
            }
            Data::Struct(DataStruct { fields: Fields::Unit, .. }) => {}
            _ => errors.at(&input.ident, "`Uniforms` needs a struct with named fields, or an enum without fields"),
        }
        let mut names = HashMap::new();
        for field in this.fields.iter().filter(|field| field.attributes.flatten.is_none()) {
            if let Some(first) = names.insert(&field.name, field.ident) {
                errors.at(field.name_token(), format!("`{first}` already feeds the uniform `{}`", field.name));
            }
        }
        this
    }

    fn field(&self, field: &'a syn::Field, errors: &mut Errors) -> Option<Field<'a>> {
        let mut own_errors = Errors::default();
        let attributes = FieldAttributes::parse(&field.attrs, &mut own_errors);
        let understood = own_errors.is_empty();
        errors.0.extend(own_errors.0);
        let ident = field.ident.as_ref().filter(|_| attributes.skip.is_none())?;
        let name = attributes.name.as_ref().map(syn::LitStr::value).unwrap_or_else(|| {
            let StructAttributes { prefix, rename, .. } = &self.attributes;
            let plain = ident.unraw().to_string();
            format!("{prefix}{}", rename.map_or(plain.clone(), |rename| rename(&plain)))
        });
        Some(Field { ident, visibility: &field.vis, ty: &field.ty, name, attributes, understood })
    }
}

impl Field<'_> {
    /// The token that its GLSL name comes from.
    pub fn name_token(&self) -> TokenStream {
        self.attributes.name.as_ref().map_or_else(|| self.ident.to_token_stream(), ToTokens::to_token_stream)
    }
}
