//! `#[derive(Vertex)]`: describes a struct's fields, and writes them one after another.
//!
//! The fields are written one by one, so the struct's own layout and padding do not matter.

use std::collections::HashMap;

use proc_macro2::TokenStream;
use quote::quote;
use syn::{Data, DataStruct, DeriveInput, Fields, Ident, Type, ext::IdentExt};

use crate::{
    Errors,
    assertions::call,
    attributes::{Naming, VertexFieldAttributes},
    generics::{concrete_type, with_attribute_bounds},
    tokens::{name_token, place_of, private_module},
};

/// A field that is not marked `skip`.
struct Field<'a> {
    ident: &'a Ident,
    ty: &'a Type,
    /// The name of the attribute that the field feeds.
    name: String,
    attributes: VertexFieldAttributes,
}

pub fn expand(input: &DeriveInput) -> TokenStream {
    let mut errors = Errors::default();
    let mut fields = read_fields(input, &mut errors);
    let description = if errors.is_empty() {
        let fields = fields.iter().map(describe);
        quote!(&[#(#fields),*])
    } else {
        // A refused attribute may have meant `skip`, so nothing is asked of the fields' types. The compiler silently
        // skips each constant that reads a broken one, such as the check of a shader's attributes.
        fields.clear();
        let errors = errors.to_compile_errors();
        quote!({ #errors })
    };
    // The braces copy the field, since one of a packed struct cannot be borrowed.
    let writes = fields
        .iter()
        .map(|Field { ident, ty, .. }| quote!(<#ty as __private::Attribute>::write(&{ self.#ident }, __bytes);));
    // `cargo check` evaluates only free constants.
    let evaluation = concrete_type(input)
        .filter(|_| fields.iter().any(|field| field.attributes.normalized.is_some()))
        .map(|this| quote!(const _: &[__private::VertexField] = <#this as __private::Vertex>::FIELDS;));

    let ident = &input.ident;
    let name = ident.unraw().to_string();
    let generics = with_attribute_bounds(input, fields.iter().map(|field| field.ty));
    let (impl_generics, type_generics, where_clause) = generics.split_for_impl();
    let private = private_module();
    quote! {
        const _: () = {
            use #private;
            #[automatically_derived]
            impl #impl_generics __private::Vertex for #ident #type_generics #where_clause {
                const NAME: &'static ::core::primitive::str = #name;
                const FIELDS: &'static [__private::VertexField] = #description;

                #[inline]
                fn write(&self, __bytes: &mut __private::Bytes) {
                    #(#writes)*
                }
            }
            #evaluation
        };
    }
}

fn read_fields<'a>(input: &'a DeriveInput, errors: &mut Errors) -> Vec<Field<'a>> {
    let naming = Naming::of_vertex(&input.attrs, errors);
    let Data::Struct(DataStruct { fields: declared @ (Fields::Named(_) | Fields::Unit), .. }) = &input.data else {
        errors.at(&input.ident, "`Vertex` needs a struct with named fields");
        return Vec::new();
    };
    let mut fields = Vec::new();
    let mut idents_by_name = HashMap::new();
    for field in declared {
        let attributes = VertexFieldAttributes::parse(&field.attrs, errors);
        let Some(ident) = field.ident.as_ref().filter(|_| attributes.skip.is_none()) else { continue };
        let name = naming.glsl_name(ident, attributes.name.as_ref());
        if let Some(first) = idents_by_name.insert(name.clone(), ident) {
            let token = name_token(ident, attributes.name.as_ref());
            errors.at(token, format!("the field `{first}` already feeds the attribute `{name}`; rename one"));
        }
        fields.push(Field { ident, ty: &field.ty, name, attributes });
    }
    fields
}

/// The expression of a `VertexField`.
fn describe(Field { ident, ty, name, attributes }: &Field) -> TokenStream {
    let place = place_of(ident);
    let ident = ident.unraw().to_string();
    let mut format = quote!(<#ty as __private::Attribute>::FORMAT);
    if let Some(normalized) = &attributes.normalized {
        format = call(normalized, "normalized", &format);
    }
    quote!(__private::VertexField::new(#ident, #name, #place, #format))
}
