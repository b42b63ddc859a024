//! Adapts the struct's generic parameters to the impls and traits that the derive writes.

use proc_macro2::{Group, TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::{Data, DeriveInput, GenericParam, Generics, Type, parse_quote};

use crate::{
    model::{Field, Struct},
    tokens::flat_tokens,
};

/// The generics of the impls, in which each field whose type depends on a type parameter must be a uniform.
pub fn with_uniform_bounds(item: &Struct) -> Generics {
    let mut generics = item.input.generics.clone();
    for Field { ty, .. } in &item.fields {
        if mentioned(ty, &item.input.generics).iter().any(|parameter| matches!(parameter, GenericParam::Type(_))) {
            generics.make_where_clause().predicates.push(parse_quote!(#ty: __private::Uniform));
        }
    }
    generics
}

/// The generics of the impl of `Vertex`, in which each of `field_types` must be an attribute.
pub fn with_attribute_bounds<'a>(input: &DeriveInput, field_types: impl Iterator<Item = &'a Type>) -> Generics {
    let mut generics = input.generics.clone();
    if !generics.params.is_empty() {
        let predicates = &mut generics.make_where_clause().predicates;
        predicates.push(parse_quote!(Self: ::core::marker::Copy + 'static));
        for ty in field_types {
            predicates.push(parse_quote!(#ty: __private::Attribute + ::core::marker::Copy));
        }
    }
    generics
}

/// The generics of the setter traits. A struct infers `T: 'a` from a field such as `&'a T`, and a trait must say it.
pub fn with_outlives_bounds(input: &DeriveInput) -> Generics {
    let mut generics = input.generics.clone();
    let Data::Struct(data) = &input.data else { return generics };
    for field in &data.fields {
        let mut lifetimes = Vec::new();
        for parameter in mentioned(&field.ty, &input.generics) {
            let name = match parameter {
                GenericParam::Lifetime(parameter) => parameter.lifetime.to_token_stream(),
                GenericParam::Type(parameter) => parameter.ident.to_token_stream(),
                GenericParam::Const(_) => continue,
            };
            if !lifetimes.is_empty() {
                generics.make_where_clause().predicates.push(parse_quote!(#name: #(#lifetimes)+*));
            }
            if matches!(parameter, GenericParam::Lifetime(_)) {
                lifetimes.push(name);
            }
        }
    }
    generics
}

/// The struct's type as a free constant can name it, unless it has type or const parameters.
pub fn concrete_type(DeriveInput { ident, generics, .. }: &DeriveInput) -> Option<TokenStream> {
    let lifetimes: Vec<_> = generics.lifetimes().map(|_| quote!('static)).collect();
    (lifetimes.len() == generics.params.len()).then(|| quote!(#ident<#(#lifetimes),*>))
}

/// Replaces `Self` with the struct's name, for use where `Self` is another type.
pub fn without_self(tokens: impl ToTokens, input: &DeriveInput) -> TokenStream {
    let replace = |token| match token {
        TokenTree::Ident(ident) if ident == "Self" => {
            let name = &input.ident;
            let arguments = input.generics.split_for_impl().1;
            let turbofish = arguments.as_turbofish();
            quote!(#name #turbofish)
        }
        TokenTree::Group(group) => {
            let mut replaced = Group::new(group.delimiter(), without_self(group.stream(), input));
            replaced.set_span(group.span());
            replaced.into_token_stream()
        }
        other => other.into(),
    };
    tokens.into_token_stream().into_iter().map(replace).collect()
}

/// The parameters that `ty` names, in the order in which it does.
fn mentioned<'a>(ty: &Type, generics: &'a Generics) -> Vec<&'a GenericParam> {
    let mut found = Vec::new();
    if generics.params.is_empty() {
        return found;
    }
    let mut after_quote = false;
    for token in flat_tokens(ty.to_token_stream()) {
        if let TokenTree::Ident(ident) = &token {
            found.extend(generics.params.iter().find(|parameter| match parameter {
                GenericParam::Lifetime(parameter) => after_quote && parameter.lifetime.ident == *ident,
                GenericParam::Type(parameter) => !after_quote && parameter.ident == *ident,
                GenericParam::Const(_) => false,
            }));
        }
        after_quote = matches!(token, TokenTree::Punct(punct) if punct.as_char() == '\'');
    }
    found
}
