//! Writes the traits of typed setters.
//!
//! A trait's methods are all as visible as the trait, so there is one trait for each visibility that fields have.

use heck::ToUpperCamelCase;
use proc_macro2::TokenStream;
use quote::{ToTokens, format_ident, quote};
use syn::{DeriveInput, Visibility, ext::IdentExt, parse_quote};

use crate::{
    generics::{with_outlives_bounds, without_self},
    model::{Field, Struct},
    tokens::{at, private_module},
};

pub fn expand(item: &Struct) -> TokenStream {
    let private = private_module();
    let mut groups: Vec<(&Visibility, Vec<TokenStream>)> = Vec::new();
    for (index, field) in item.fields.iter().enumerate() {
        let visibility = std::cmp::min_by_key(field.visibility, &item.input.vis, |visibility| reach(visibility).0);
        match groups.iter_mut().find(|(known, _)| reach(known) == reach(visibility)) {
            Some((_, setters)) => setters.push(setter(index, field, item.input, &private)),
            None => groups.push((visibility, vec![setter(index, field, item.input, &private)])),
        }
    }
    groups.sort_by_key(|(visibility, _)| std::cmp::Reverse(reach(visibility).0));

    let ident = &item.input.ident;
    let generics = with_outlives_bounds(item.input);
    let (trait_generics, type_generics, where_clause) = generics.split_for_impl();
    let holder = quote!(#private::Holder<Values = #ident #type_generics>);
    let mut with_holder = generics.clone();
    with_holder.params.push(parse_quote!(__Holder: #holder));
    let [trait_generics, impl_generics] =
        [trait_generics, with_holder.split_for_impl().0].map(|generics| without_self(generics, item.input));
    let where_clause = without_self(where_clause, item.input);
    let doc = format!("The setters of `{ident}`, for a `Shader`, `Pass`, `Block` or `Remote` that holds one.");

    let traits = groups.iter().enumerate().map(|(rank, (visibility, setters))| {
        let name = format_ident!("{ident}{}Setters", if rank == 0 { String::new() } else { reach(visibility).1 });
        quote! {
            #[doc = #doc]
            #[allow(dead_code, non_camel_case_types, non_snake_case)]
            #visibility trait #name #trait_generics: #holder #where_clause { #(#setters)* }

            #[automatically_derived]
            impl #impl_generics #name #type_generics for __Holder #where_clause {}
        }
    });
    traits.collect()
}

fn setter(index: usize, Field { ident, ty, .. }: &Field, input: &DeriveInput, private: &TokenStream) -> TokenStream {
    let ty = without_self(ty, input);
    let name = format_ident!("set_{}", ident.unraw(), span = at(ident.span()));
    let doc = format!("Stores `{}`, and queues it for the next draw.", ident.unraw());
    quote! {
        #[doc = #doc]
        #[inline(always)]
        fn #name(self, __value: #ty) where Self: #private::Store<#ty> {
            #private::Store::store(self, #index, |__values| &mut __values.#ident, __value)
        }
    }
}

/// How far a visibility reaches, as a rank and as a word for a trait's name.
fn reach(visibility: &Visibility) -> (u8, String) {
    match visibility {
        Visibility::Public(_) => (4, "Public".into()),
        Visibility::Restricted(to) if !to.path.is_ident("self") => {
            let rank = if to.path.is_ident("super") { 1 } else { 2 + u8::from(to.path.is_ident("crate")) };
            (rank, to.path.to_token_stream().to_string().to_upper_camel_case())
        }
        _ => (0, "Private".into()),
    }
}
