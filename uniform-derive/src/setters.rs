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
    tokens::{located_at, private_module},
};

/// The setters that share one trait.
struct Group<'a> {
    visibility: &'a Visibility,
    reach: Reach,
    setters: Vec<TokenStream>,
}

/// How far a visibility reaches.
#[derive(PartialEq)]
struct Reach {
    /// It is greater for a wider visibility.
    rank: u8,
    /// Stands for the visibility in a trait's name.
    word: String,
}

pub fn expand(item: &Struct) -> TokenStream {
    let private = private_module();
    let groups = group_by_visibility(item, &private);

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

    let traits = groups.iter().enumerate().map(|(index, Group { visibility, reach, setters })| {
        // The most visible trait has the plain name, since that is the one which users import.
        let name = format_ident!("{ident}{}Setters", if index == 0 { "" } else { &reach.word });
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

/// The groups of the struct's setters, the most visible first.
fn group_by_visibility<'a>(item: &Struct<'a>, private: &TokenStream) -> Vec<Group<'a>> {
    let mut groups: Vec<Group> = Vec::new();
    for (index, field) in item.fields.iter().enumerate() {
        // A field cannot be reached from further away than its struct.
        let visibility = std::cmp::min_by_key(field.visibility, &item.input.vis, |visibility| reach(visibility).rank);
        let reach = reach(visibility);
        let setter = setter(index, field, item.input, private);
        match groups.iter_mut().find(|group| group.reach == reach) {
            Some(group) => group.setters.push(setter),
            None => groups.push(Group { visibility, reach, setters: vec![setter] }),
        }
    }
    groups.sort_by_key(|group| std::cmp::Reverse(group.reach.rank));
    groups
}

fn setter(index: usize, Field { ident, ty, .. }: &Field, input: &DeriveInput, private: &TokenStream) -> TokenStream {
    let ty = without_self(ty, input);
    let name = format_ident!("set_{}", ident.unraw(), span = located_at(ident.span()));
    let doc = format!("Stores `{}`, and marks it as dirty for the next draw.", ident.unraw());
    quote! {
        #[doc = #doc]
        #[inline(always)]
        fn #name(self, __value: #ty) where Self: #private::Store<#ty> {
            #private::Store::store(self, #index, |__values| &mut __values.#ident, __value)
        }
    }
}

fn reach(visibility: &Visibility) -> Reach {
    match visibility {
        Visibility::Public(_) => Reach { rank: 4, word: "Public".into() },
        Visibility::Restricted(restricted) if !restricted.path.is_ident("self") => {
            let path = &restricted.path;
            let rank = match path.get_ident() {
                Some(ident) if ident == "crate" => 3,
                Some(ident) if ident == "super" => 1,
                _ => 2,
            };
            Reach { rank, word: path.to_token_stream().to_string().to_upper_camel_case() }
        }
        _ => Reach { rank: 0, word: "Private".into() },
    }
}
