//! Writes the constant expressions that check what tokens cannot show. Each fails at the user's token.

use proc_macro2::TokenStream;
use quote::{ToTokens, format_ident, quote, quote_spanned};

use crate::{
    glsl::{Glsl, Pairing},
    model::{Field, Struct},
    tokens::leaves,
};

/// One expression a field, so that a field has one error at most, and hides no other field's.
pub fn expand(item: &Struct, glsl: Option<&Glsl>, schema: &TokenStream) -> Vec<TokenStream> {
    let mut assertions = Vec::new();
    for (index, Field { ident, attributes, .. }) in item.fields.iter().enumerate() {
        let field = quote!(#schema, #index);
        let calls = [
            attributes.range.as_ref().map(|range| call(range, "assert_range", &field)),
            attributes.color.as_ref().map(|color| call(color, "assert_color", &field)),
            attributes.treatment.as_ref().map(|treatment| call(&treatment.key, "assert_picture", &field)),
            attributes.flatten.as_ref().map(|flatten| call(flatten, "assert_flatten", &field)),
            glsl.and_then(|glsl| glsl.pairings[index].as_ref()).map(|pairing| match pairing {
                Pairing::BuiltIn(variable) => call(ident, "assert_type", &quote!(#field, #variable)),
                Pairing::Compound(variable) => call(ident, "assert_feeds", &quote!(#field, __TABLE, #variable)),
                Pairing::Flattened => call(ident, "assert_declared", &quote!(#field, __TABLE)),
            }),
        ];
        let calls: Vec<_> = calls.into_iter().flatten().collect();
        if !calls.is_empty() {
            assertions.push(quote!({ #(#calls);* }));
        }
    }
    if let Some((_, path)) = item.attributes.stages.last()
        && glsl.is_some_and(|glsl| glsl.coverage_unchecked)
    {
        assertions.push(call(path, "assert_fed", &quote!(#schema, __TABLE)));
    }
    // Without the attribute, a shader may still push through a field of a struct's type, which only the GLSL shows.
    let may_push = |pairing: &Option<Pairing>| matches!(pairing, Some(Pairing::Compound(_) | Pairing::Flattened));
    if let Some(push) = item.fields.iter().rev().find_map(|field| field.attributes.push.as_ref()) {
        assertions.push(call(push, "assert_push", schema));
    } else if glsl.is_some_and(|glsl| glsl.pairings.iter().any(may_push)) {
        assertions.push(call(&item.input.ident, "assert_push", schema));
    }
    assertions
}

/// A call that begins at the first token of `culprit` and ends at its last, since spans cannot be joined.
fn call(culprit: impl ToTokens, function: &str, arguments: &TokenStream) -> TokenStream {
    let tokens = leaves(culprit.into_token_stream());
    let (first, last) = (tokens[0].span(), tokens[tokens.len() - 1].span());
    let function = format_ident!("{function}", span = first);
    let (path, arguments) = (quote_spanned!(first=> __private::#function), quote_spanned!(last=> (#arguments)));
    quote!(#path #arguments)
}
